# SPDX-License-Identifier: LGPL-2.1-or-later
# A hot loop that keeps leaving translated code, for a handler that GCC ends in no tail call.
    .globl _start
_start:
    mov $300000, %ecx
1:  .rept 12
    add %ecx, %edx
    .endr
    vpcmpb $4, %ymm16, %ymm17, %k1
    .rept 12
    add %ecx, %edx
    .endr
    dec %ecx
    jnz 1b
    mov $60, %eax
    syscall
