# A thread that is not the first calls execve, and the process goes on under the first one's number.
# bits: 64
# instructions: 225
# exit: 6
# Derivation: main = branch 2 + clone 4 = 6, and it sleeps in clone until it is killed; thread = execve 11;
#   second image = branch 2 + nop 2 + loop (1 + 100*2) + exit 3 = 208. Sum 225.
	.globl _start
	.text
_start:	cmpq	$1, (%rsp)
	jne	second
	mov	$56, %eax		# VM FS FILES SIGHAND THREAD VFORK
	mov	$0x14f00, %edi
	xor	%esi, %esi
	syscall
	nop
	nop
	mov	8(%rsp), %rdi
	push	$0
	mov	%rsp, %rdx
	push	%rdi
	push	%rdi
	mov	%rsp, %rsi
	xor	%ebx, %ebx
	mov	$59, %eax
	syscall
	ud2
second:	nop
	nop
	mov	$100, %ecx
1:	dec	%ecx
	jnz	1b
	mov	$6, %edi
	mov	$60, %eax
	syscall
	.section .note.GNU-stack,"",@progbits
