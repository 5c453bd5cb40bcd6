# Two pages of code take turns at one address, with no store to either after they have run.
# bits: 64
# instructions: 285
# exit: 60
# Derivation: memfd 5 + write 5 + 2 + 10*(2*(offset 1 + call 1 + map 7 + call 1 + ret 1) + first 1 + second 2 + loop 2) + exit 3
#   = 12 + 10*27 + 3 = 285.
	.globl _start
	.text
_start:	mov	$319, %eax
	lea	name(%rip), %rdi
	xor	%esi, %esi
	syscall
	mov	%eax, %r8d
	mov	%eax, %edi		# write(fd, pages, 8192)
	lea	pages(%rip), %rsi
	mov	$8192, %edx
	mov	$1, %eax
	syscall
	xor	%ebx, %ebx
	mov	$10, %ebp
1:	xor	%r9d, %r9d
	call	map
	call	area
	mov	$4096, %r9d
	call	map
	call	area
	dec	%ebp
	jnz	1b
	mov	%ebx, %edi
	mov	$60, %eax
	syscall
map:	mov	$area, %edi		# mmap(area, 4096, RX, MAP_SHARED | MAP_FIXED, fd, r9)
	mov	$4096, %esi
	mov	$5, %edx
	mov	$0x11, %r10d
	mov	$9, %eax
	syscall
	ret
name:	.asciz	"code"
	.data
	.balign	4096
pages:	add	$1, %ebx
	ret
	.balign	4096
	add	$2, %ebx
	add	$3, %ebx
	ret
	.balign	4096
area:	.skip	4096
	.section .note.GNU-stack,"",@progbits
