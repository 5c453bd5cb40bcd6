# With the trap flag set, a handler runs after each instruction, and after each iteration of a REP.
# bits: 64
# instructions: 60
# exit: 9
# Derivation: sigaction 6 + 2 + set flag 3 + stepped (nop 2 + rep 1 + clear flag 3) + 9 traps*(2 + 2) + nop 4 + exit 3 = 60.
# Traps: 2 nops + 4 iterations + 3 = 9.
	.globl _start
	.text
_start:	mov	$13, %eax
	mov	$5, %edi
	lea	act(%rip), %rsi
	xor	%edx, %edx
	mov	$8, %r10d
	syscall
	lea	area(%rip), %rdi
	mov	$4, %ecx
	pushf
	orl	$0x100, (%rsp)
	popf
	nop
	nop
	rep stosw
	pushf
	andl	$~0x100, (%rsp)
	popf
	.rept	4
	nop
	.endr
	mov	hits(%rip), %edi
	mov	$60, %eax
	syscall
handler:
	incl	hits(%rip)
	ret
restorer:
	mov	$15, %eax
	syscall
	.data
act:	.quad	handler, 0x04000000, restorer, 0
hits:	.long	0
area:	.skip	8
	.section .note.GNU-stack,"",@progbits
