# A process sleeps while its child spins, then uses the stack in 32-bit code. The interrupt that
# wakes it leaves SS null, so SYSRET must load a flat 32-bit stack segment, as Intel's does.
# bits: 64
# instructions: 19
# exit: 0
# Derivation: fork 4 + 2 + nanosleep 4 + far jump 1 + push and pop 2 + kill 3 + exit 3 = 19.
	.globl _start
	.text
_start:	mov	$57, %eax		# fork
	syscall
	test	%eax, %eax
	jz	spin
	mov	%eax, %ebp
	mov	$stack, %esp
	mov	$35, %eax		# nanosleep(&nap, 0)
	mov	$nap, %edi
	xor	%esi, %esi
	syscall
	ljmpl	*target(%rip)
spin:	jmp	spin
	.code32
narrow:	push	%ebp
	pop	%ebx
	mov	$37, %eax		# kill(child, SIGKILL)
	mov	$9, %ecx
	int	$0x80
	mov	$1, %eax		# exit(0)
	xor	%ebx, %ebx
	int	$0x80
	.data
nap:	.quad	0, 10000000
target:	.long	narrow, 0x23
	.bss
	.skip	4096
stack:
	.section .note.GNU-stack,"",@progbits
