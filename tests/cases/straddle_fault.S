# An instruction that has run before faults once its second page may no longer be executed.
# bits: 64
# instructions: 16
# exit: 139
# Derivation: two calls 2*(1 + 3) + mprotect 5 + nop 1 + call 1 + nop 1 = 16; the straddling move counts 0 the third time.
	.globl _start
	.text
_start:	call	split
	call	split
	mov	$10, %eax		# mprotect(second, 4096, read)
	lea	second(%rip), %rdi
	mov	$4096, %esi
	mov	$1, %edx
	syscall
	nop
	call	split
	ud2
	.balign	4096
	.skip	4093
split:	nop
	.byte	0xb8, 0
second:	.byte	5, 0, 0
	ret
	.section .note.GNU-stack,"",@progbits
