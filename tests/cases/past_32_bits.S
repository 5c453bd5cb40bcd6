# The total passes 2^32.
# bits: 64
# instructions: 4340000004
# exit: 0
# Derivation: 1 + 140,000,000*(29 + 2) + exit 3 = 4,340,000,004.
	.globl _start
	.text
_start:	mov	$140000000, %ecx
1:	.rept	29
	nop
	.endr
	dec	%ecx
	jnz	1b
	xor	%edi, %edi
	mov	$60, %eax
	syscall
	.section .note.GNU-stack,"",@progbits
