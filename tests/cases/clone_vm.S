# A child made with CLONE_VM runs beside its parent on the same CR3, through many timer ticks, and is another process.
# bits: 64
# instructions: 20000016
# exit: 9
# Derivation: clone 4 + branch 2 + loop (1 + 10,000,000*2) + wait4 6 + exit 3 = 20,000,016.
# The child runs 2 + (1 + 15,000,000*2) + 1 + 3 = 30,000,007, excluded.
	.globl _start
	.text
_start:	mov	$56, %eax		# clone(CLONE_VM | SIGCHLD, 0)
	mov	$0x111, %edi
	xor	%esi, %esi
	syscall
	test	%eax, %eax
	jz	child
	mov	$10000000, %ecx
1:	dec	%ecx
	jnz	1b
	mov	$61, %eax
	mov	$-1, %edi
	xor	%esi, %esi
	xor	%edx, %edx
	xor	%r10d, %r10d
	syscall
	mov	mark(%rip), %edi
	mov	$60, %eax
	syscall
child:	mov	$15000000, %ecx
2:	dec	%ecx
	jnz	2b
	movl	$9, mark(%rip)
	xor	%edi, %edi
	mov	$60, %eax
	syscall
	.data
mark:	.long	1
	.section .note.GNU-stack,"",@progbits
