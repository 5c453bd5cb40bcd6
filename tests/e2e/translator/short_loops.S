# SPDX-License-Identifier: LGPL-2.1-or-later
# One loop has an instruction that straddles two pages, and a system call follows the other closely.
    .globl _start
_start:
    mov $5000000, %ecx
    jmp 2f
1:  add %ecx, %edx
    dec %ecx
    jnz 1b
    mov $60, %eax
    syscall

    .balign 4096
    .skip 4096 - 8
2:  mov %ecx, %ebx
3:  add $0x12345678, %r9
    dec %ebx
    jnz 3b
    jmp 1b
