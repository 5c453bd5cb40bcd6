# SPDX-License-Identifier: LGPL-2.1-or-later
# Tail calls, a cold part, plain labels, a fall into the next function, and deep recursion.
#define FUNCTION(name) .type name, @function; name:
#define END(name) .size name, . - name

    .globl _start
_start:                     # 1 + 10 * 3 + 8 = 39, and `untyped` is part of it
    mov $10, %ebx
untyped:
    call first
    dec %ebx
    jnz untyped
    mov $1000, %ecx
    call ping
    mov $100000, %ecx
    call deep
    call falls
    mov $60, %eax
    xor %edi, %edi
    syscall

FUNCTION(first)             # 2, and 2 in its cold part
    jmp first.cold
.Lback:
    jmp second
END(first)

FUNCTION(second)            # 3
    call 1f
1:  pop %rax
    ret
END(second)

FUNCTION(ping)              # 2, entered 1,000 times
    dec %ecx
    jmp pong
END(ping)

FUNCTION(pong)              # 1, entered 1,000 times, and a last ret
    jnz ping
    ret
END(pong)

FUNCTION(deep)              # 4, but 3 at the bottom
    dec %ecx
    jz 1f
    call deep
1:  ret
END(deep)

FUNCTION(falls)             # 1
    nop
END(falls)

FUNCTION(lands)             # 2
    nop
    ret
END(lands)

FUNCTION(first.cold)
    nop
    jmp .Lback
END(first.cold)

    .section .note.GNU-stack, "", @progbits
