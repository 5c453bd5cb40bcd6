# SPDX-License-Identifier: LGPL-2.1-or-later
# The program of format-1-ifunc.gz. It calls an IFUNC's resolver, the routine that that returns, and
# a function with the name of one that switches stacks.
    .globl _start
    .type _start, @function
_start:
    call .Lresolver
    call *%rax
    call swapcontext
    mov $60, %eax
    xor %edi, %edi
    syscall
    .size _start, . - _start

    .type work, @gnu_indirect_function
work:
.Lresolver:
    lea __work_fast(%rip), %rax
    ret
    .size work, . - work

    .type __work_fast, @function
__work_fast:
    .fill 10, 1, 0x90
    ret
    .size __work_fast, . - __work_fast

    .type swapcontext, @function
swapcontext:
    ret
    .size swapcontext, . - swapcontext
