# One routine runs as 64-bit code and as 32-bit code, where its prefix is an instruction.
# bits: 64
# instructions: 96
# exit: 10
# Derivation: 3 + 10*(far call 1 + 64-bit routine 2 + far call 1 + 32-bit routine 3 + loop 2) + exit 3 = 96.
	.globl _start
	.text
_start:	mov	$stack, %esp
	xor	%eax, %eax
	mov	$10, %ebx
1:	lcall	*as_64(%rip)
	lcall	*as_32(%rip)
	dec	%ebx
	jnz	1b
	mov	%eax, %edi
	mov	$60, %eax
	syscall
routine:
	.byte	0x40, 0x90		# rex nop, or inc %eax; nop
	lret
	.data
as_64:	.long	routine
	.word	0x33
as_32:	.long	routine
	.word	0x23
	.bss
	.skip	4096
stack:
	.section .note.GNU-stack,"",@progbits
