# SPDX-License-Identifier: LGPL-2.1-or-later
# Runs part a or part b for each letter of its argument. digest.py knows these labels.
        .globl  _start
_start: mov     16(%rsp), %rbx
next:   movzbl  (%rbx), %eax
        test    %eax, %eax
        jz      finish
choose: cmp     $'a', %eax
        jne     b

a:      .byte   0x0f, 0x1f, 0x84, 0xe0  # begins a region
        .long   name - . - 4
        movabs  $0x1122334455667788, %rax
        lock addq $0x12345678, %ds:buffer(, %r8, 8)
        mov     $buffer, %edi
        mov     $20000, %ecx
        rep stosb                       # faults on each new page
        .byte   0x0f, 0x1f, 0x84, 0xe1  # ends it
        .long   name - . - 4
        jmp     back

b:      mov     $1000, %ecx
b_loop: dec     %ecx
        jnz     b_loop
b_end:  nop

back:   inc     %rbx
        jmp     next

finish: mov     $60, %eax
        xor     %edi, %edi
        syscall

        .section .rodata
name:   .asciz  "a"
        .lcomm  buffer, 20000
