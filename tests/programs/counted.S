# SPDX-License-Identifier: LGPL-2.1-or-later
# Runs 2*PASSES + 4 instructions and exits with 7. Every build has the same entry code.
	.globl _start
	.text
_start:	mov	passes(%rip), %ecx
spin:	dec	%ecx
	jnz	spin
	mov	$7, %edi
	mov	$231, %eax
	syscall
passes:	.long	PASSES
	.section .note.GNU-stack,"",@progbits
