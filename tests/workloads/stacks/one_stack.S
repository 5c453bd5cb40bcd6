# SPDX-License-Identifier: LGPL-2.1-or-later
# What compilers and interpreters do to one stack, and might pass for a switch. Each calls work.
        .macro  function name
        .type   \name, @function
\name:
        .endm

        .globl  _start
function _start
        call    allocates
        call    extends
        call    passes_more
        call    returns_elsewhere
        call    work
        mov     $60, %eax
        xor     %edi, %edi
        syscall

function work
        nop
        ret

# As alloca, with a branch before the new stack pointer is used.
function allocates
        push    %rbp
        mov     %rsp, %rbp
        lea     -20000(%rsp), %rax
        jmp     1f
1:      mov     %rax, %rsp
        call    work
        call    work
        leave
        ret

# As Java's interpreter, which loads a lower stack pointer and dispatches.
function extends
        push    %rbp
        mov     %rsp, %rbp
        lea     -48(%rsp), %rax
        push    %rax
        lea     1f(%rip), %rax
        mov     -8(%rbp), %rsp
        jmp     *%rax
1:      call    work
        leave
        ret

# As V8, which takes the return address off the stack to put arguments above it.
function passes_more
        call    1f
        call    work
        ret
1:      pop     %rcx
        jmp     2f
2:      push    %rax
        push    %rcx
        call    3f
        ret     $8
3:      pop     %rcx
        jmp     *%rcx

# A retpoline.
function returns_elsewhere
        lea     work(%rip), %rax
        call    1f
        ud2
1:      mov     %rax, (%rsp)
        ret
