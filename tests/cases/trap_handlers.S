# int3 retires and its handler resumes; ud2 never retires and its handler skips it; a division by zero exits in its handler.
# bits: 64
# instructions: 209
# exit: 20
# Derivation: 3*(2 + call 1 + install 5) + 1 + 10*(int3 1 + resume 2 + restorer 2 + skip 3 + restorer 2 + nops 5 + loop 3)
#   + 1 + quit 3 = 24 + 1 + 180 + 1 + 3 = 209.
	.globl _start
	.text
_start:	mov	$5, %edi		# SIGTRAP
	lea	on_trap(%rip), %rsi
	call	install
	mov	$4, %edi		# SIGILL
	lea	on_ill(%rip), %rsi
	call	install
	mov	$8, %edi		# SIGFPE
	lea	on_fpe(%rip), %rsi
	call	install
	mov	$10, %ebx
1:	int3
	nop
	nop
	ud2
	nop
	nop
	nop
	dec	%ebx
	test	%ebx, %ebx
	jnz	1b
	xor	%edx, %edx
	div	%ebx
install:
	mov	$13, %eax		# rt_sigaction(edi, rsi, 0, 8)
	xor	%edx, %edx
	mov	$8, %r10d
	syscall
	ret
resume:	incl	hits(%rip)
	ret
skip:	addq	$2, 168(%rdx)		# the saved rip
	incl	hits(%rip)
	ret
quit:	mov	hits(%rip), %edi
	mov	$60, %eax
	syscall
restorer:
	mov	$15, %eax
	syscall
	.data
on_trap: .quad	resume, 0x04000004, restorer, 0
on_ill:	.quad	skip, 0x04000004, restorer, 0
on_fpe:	.quad	quit, 0x04000004, restorer, 0
hits:	.long	0
	.section .note.GNU-stack,"",@progbits
