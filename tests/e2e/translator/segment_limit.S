# SPDX-License-Identifier: LGPL-2.1-or-later
# The last pass of a hot loop reads across the 4 GiB limit of GS, whose base is not 0, and faults.
    .globl _start
_start:
    mov $243, %eax # set_thread_area
    mov $descriptor, %ebx
    int $0x80
    mov descriptor, %eax
    lea 3(,%eax,8), %eax
    mov %eax, %gs
    mov $5000, %ecx
    mov $-8, %ebx
    mov $-2, %esi
1:  cmp $1, %ecx
    cmove %esi, %ebx
    mov %gs:(%ebx), %eax
    dec %ecx
    jnz 1b
    mov $1, %eax
    xor %ebx, %ebx
    int $0x80

    .data
descriptor:
    .long -1, area + 64, 0xfffff, 0x51
area:
    .space 256
