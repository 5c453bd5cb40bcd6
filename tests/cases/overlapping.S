# The same bytes run as one instruction and, entered in the middle, as four others.
# bits: 64
# instructions: 105
# exit: 20
# Derivation: 2 + 10*(call 1 + outer 2 + call 1 + inner 4 + loop 2) + exit 3 = 105.
	.globl _start
	.text
_start:	xor	%ebx, %ebx
	mov	$10, %ecx
1:	call	outer
	call	outer+1
	dec	%ecx
	jnz	1b
	mov	%ebx, %edi
	mov	$60, %eax
	syscall
outer:	.byte	0x48, 0xb8		# movabs $..., %rax, or from here mov $..., %eax
	.long	0
	inc	%ebx
	inc	%ebx
	ret
	.section .note.GNU-stack,"",@progbits
