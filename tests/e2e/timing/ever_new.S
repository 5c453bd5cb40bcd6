# SPDX-License-Identifier: LGPL-2.1-or-later
# 10,000,000 steps, which fill more than two chunks, with new code after every 500.
        .globl _start
_start:
        .rept 20000
        mov $500, %ecx
1:      loop 1b
        .endr
        mov $60, %eax
        xor %edi, %edi
        syscall
