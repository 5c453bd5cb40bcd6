# Two REP instructions that each last through several timer interrupts count once.
# bits: 64
# instructions: 11
# exit: 0
# Derivation: fill 4 + scan 4 + exit 3 = 11. Iterations: 2 * 20,000,000.
	.globl _start
	.text
_start:	lea	area(%rip), %rdi
	mov	$20000000, %ecx
	mov	$1, %al
	rep stosb
	lea	area(%rip), %rdi
	mov	$20000000, %ecx
	mov	$2, %al
	repne scasb
	mov	%ecx, %edi
	mov	$60, %eax
	syscall
	.bss
area:	.skip	20000000
	.section .note.GNU-stack,"",@progbits
