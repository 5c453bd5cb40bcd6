# SPDX-License-Identifier: LGPL-2.1-or-later
# The program of each manifest. It prints the file "link" and exits with 5, in 4 + 5 + 5 + 3 instructions.
        .globl _start
_start: mov $2, %eax            # open
        mov $name, %edi
        xor %esi, %esi
        syscall

        mov %eax, %edi          # read
        xor %eax, %eax
        lea -64(%rsp), %rsi
        mov $64, %edx
        syscall

        mov %eax, %edx          # write
        mov $1, %eax
        mov $1, %edi
        lea -64(%rsp), %rsi
        syscall

        mov $60, %eax           # exit
        mov $5, %edi
        syscall

name:   .asciz "link"
