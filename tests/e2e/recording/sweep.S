# SPDX-License-Identifier: LGPL-2.1-or-later
# 5,000,000 passes of a load and a store, which is more than two chunks hold.
        .globl  _start
_start: xor     %ecx, %ecx
1:      mov     0x10000000(,%rcx,2), %ax
        mov     %al, 0x11000000(%rcx)
        inc     %ecx
        cmp     $5000000, %ecx
        jne     1b
        mov     $60, %eax
        xor     %edi, %edi
        syscall

        .bss
        .skip   0x2000000
