# SPDX-License-Identifier: LGPL-2.1-or-later
# 4 + 3 * 1000 + 17 instructions. It writes how many ticks it took.
        .macro  mark type, name
        .byte   0x0f, 0x1f, 0x84, \type
        .long   \name - . - 4
        .endm

        .globl  _start
_start: rdtsc
        mov     $1000, %ecx
        mark    0xe1, outer
        mark    0xe0, outer
1:      nop
        dec     %ecx
        jnz     1b
        mark    0xe0, inner
        mark    0xe1, outer
        nop
        mark    0xe1, inner
        mov     $201, %eax
        xor     %edi, %edi
        syscall
        rdtsc
        push    %rax
        mov     %rsp, %rsi
        mov     $8, %edx
        mov     $1, %edi
        mov     $1, %eax
        syscall
        mov     $60, %eax
        xor     %edi, %edi
        syscall

        .section .rodata
outer:  .asciz  "outer"
inner:  .asciz  "inner"
