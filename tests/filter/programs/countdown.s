# SPDX-License-Identifier: LGPL-2.1-or-later
	.globl _start
	.type _start, @function
_start:
	mov $10, %ecx
again:
	dec %ecx
	jnz again
	js broken
	mov $60, %eax
	syscall
broken:
	jz again
	ud2
	.size _start, . - _start
	.type spare, @function
spare:
	ret
	.size spare, . - spare
