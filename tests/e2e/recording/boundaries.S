# SPDX-License-Identifier: LGPL-2.1-or-later
# Other tools' marks, with the end of a page at each of their bytes, and code that only starts alike.
        .macro  before_page_end nbytes
        jmp     1f
        .balign 4096
        .skip   4096 - \nbytes
1:
        .endm

        .globl  _start
_start: lea     toggle(%rip), %rax
        .set    n, 0
        .rept   19
        .set    n, n + 1
        before_page_end n
        .byte   0x48, 0xc1, 0xc7, 3, 0x48, 0xc1, 0xc7, 13, 0x48, 0xc1, 0xc7, 61
        .byte   0x48, 0xc1, 0xc7, 51, 0x48, 0x87, 0xdb
        .endr

        .set    n, 0
        .rept   8
        .set    n, n + 1
        before_page_end n
        mov     $0x111, %ebx
        .byte   0x64, 0x67, 0x90
        .endr

        before_page_end 4
        rol     $3, %rdi
        before_page_end 5
        mov     $5, %ebx
        before_page_end 0
        .byte   0x48, 0x87, 0xdb
        mov     $60, %eax
        xor     %edi, %edi
        syscall

        .section .rodata
toggle: .quad   0x43540002
