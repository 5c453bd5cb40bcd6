# SPDX-License-Identifier: LGPL-2.1-or-later
# spin(n) runs 2n + 1 instructions.
	.text
	.globl	spin
	.type	spin, @function
spin:
1:	dec	%edi
	jnz	1b
	ret
	.size	spin, .-spin
	.section .note.GNU-stack,"",@progbits
