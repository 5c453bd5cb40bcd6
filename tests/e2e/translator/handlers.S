# SPDX-License-Identifier: LGPL-2.1-or-later
# A hot loop that keeps leaving translated code, for handlers that GCC may end in no tail call.
    .globl _start
_start:
    mov $300000, %ecx
1:  .irp insn, "vpcmpeqb %ymm16, %ymm17, %k1", "dpps $255, %xmm0, %xmm1", "ftst"
    .rept 12
    add %ecx, %edx
    .endr
    \insn
    .endr
    .rept 12
    add %ecx, %edx
    .endr
    dec %ecx
    jnz 1b
    mov $60, %eax
    syscall
