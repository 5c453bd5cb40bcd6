# SPDX-License-Identifier: LGPL-2.1-or-later
# A hot loop that prefetches in each way, mostly where nothing is mapped, and loads one word.
#ifdef __x86_64__
#define CX %rcx
#define SI %rsi
#else
#define CX %ecx
#define SI %esi
#endif
        .globl  _start
_start: mov     $0x30000000, %esi
        mov     $1000, %ecx
1:      prefetcht0 (SI,CX,8)
        prefetchw 0x10000040
        mov     0x10000000, %eax
        dec     %ecx
        prefetchnta -64(SI)
        jnz     1b
        mov     $1, %eax
        xor     %ebx, %ebx
        int     $0x80

        .bss
        .skip   128
