# SPDX-License-Identifier: LGPL-2.1-or-later
# Each comment that starts with = is what the instruction accesses. The data is at 0x10000000, and
# each page of it faults when first touched.
        .set    D, 0x10000000
        .globl  _start
_start: mov     $D + 0x1000, %rsp
        push    %rax                    # = w 8 10000ff8
        call    1f                      # = w 8 10000ff0; r 8 10000ff0
        pop     D + 8                   # = r 8 10000ff8; w 8 10000008
        addw    $1, D                   # = m 2 10000000
        lock cmpxchg16b D + 16          # = m 16 10000010
        fldt    D + 32                  # = r 10 10000020
        mov     D + 0x1ffd, %rax        # = r 8 10001ffd
        incl    D + 0x2fff              # = m 4 10002fff
        movups  %xmm0, D + 0x3ff8       # = w 16 10003ff8
        push    D + 0x1000              # = r 8 10001000; w 8 10000ff8
        enter   $16, $0                 # = w 8 10000ff0
        lea     D, %rax
        prefetcht0 D + 1                # = p 1 10000001
        prefetchw 2(%rax,%rax)          # = p 1 20000002
        prefetchnta -8                  # = p 1 fffffffffffffff8
        nopl    (%rax)
        .byte   0x0f, 0x18, 0x20        # a no-op among the prefetches' opcodes
        mov     %ss, %eax
        mov     %eax, %es
        mov     $20, %eax
        int     $0x80
        .byte   0x0f, 0x1f, 0x84, 0xe0
        .long   name - . - 4

        # The read succeeds and the write faults.
        mov     $D, %esi
        mov     $D + 0x5000, %edi
        movsq                           # = r 8 10000000; w 8 10005000
        mov     $D + 0x5ffc, %esi
        mov     $D + 0x6000, %edi
        cmpsl                           # = r 4 10005ffc; r 4 10006000
        xor     %ecx, %ecx
        rep stosb
        mov     $D + 0x6ffe, %edi
        mov     $3000, %ecx
        rep stosl                       # = w 4 10006ffe x3000
        mov     $D + 0xcffe, %edi
        mov     $D + 0xfffe, %esi
        mov     $5000, %ecx
        std
        rep movsw                       # = r 2 1000fffe x5000 down; w 2 1000cffe x5000 down
        cld
        mov     $D + 0x20000, %edi
        mov     $40000000, %ecx
        rep stosb                       # = w 1 10020000 x40000000
        rep stosb
        movb    $7, D + 0x10005         # = w 1 10010005
        mov     $D + 0x10000, %edi
        mov     $7, %al
        dec     %rcx
        repne scasb                     # = r 1 10010000 x6

        mov     $D + 0x11000, %edi
        vmovdqu indices, %xmm1          # = r 16 20000000
        vpcmpeqd %xmm2, %xmm2, %xmm2
        vpgatherdd %xmm2, (%rdi,%xmm1), %xmm0 # = r 4 10011000; r 4 10011004; r 4 10011ffe; r 4 10013000
        mov     $D + 0x14000, %edi
        mov     $0xb, %eax
        kmovw   %eax, %k1
        vpscatterdd %xmm0, (%rdi,%xmm1){%k1} # = w 4 10014000; w 4 10014004; w 4 10016000
        kmovw   %eax, %k1
        vmovdqu32 %zmm0, D + 0x16ffa{%k1} # = w 8 10016ffa; w 4 10017006
        vmovdqu32 D + 0x17ffa, %zmm0{%k1} # = r 4 10018006; r 8 10017ffa
        vmovdqu8 D + 0x17f00, %ymm0{%k1} # = r 1 10017f03; r 2 10017f00
        kxnorq  %k0, %k0, %k2
        vmovdqu8 D + 0x17f00, %zmm0{%k2} # = r 64 10017f00
        vmovdqu8 D + 0x17f00, %xmm0{%k2} # = r 16 10017f00
        vmovdqu8 D + 0x17ff0, %ymm0{%k2} # = r 32 10017ff0
        pcmpeqb %xmm2, %xmm2
        maskmovdqu %xmm2, %xmm0         # = w 16 10014000
        mov     $60, %eax
        xor     %edi, %edi
        syscall
1:      ret

        .section .constants, "a"
indices: .long  0, 4, 0xffe, 0x2000
name:   .asciz  "name"
        .bss
        .skip   0x20000 + 40000000
