// SPDX-License-Identifier: LGPL-2.1-or-later

#include "textflag.h"

#define MARK(form) BYTE $0x0f; BYTE $0x1f; BYTE $0x84; BYTE $form; LONG $0

TEXT ·push(SB), NOSPLIT, $0-8
	MOVL name_base+0(FP), CX
	MOVL name_len+4(FP), DI
	MARK(0xe6)
	RET

TEXT ·pop(SB), NOSPLIT, $0-0
	MARK(0xe7)
	RET

TEXT ·Event(SB), NOSPLIT, $0-8
	MOVL text_base+0(FP), CX
	MOVL text_len+4(FP), DI
	MARK(0xe8)
	RET

TEXT ·Value(SB), NOSPLIT, $0-16
	MOVL name_base+0(FP), CX
	MOVL name_len+4(FP), DI
	MOVL number_lo+8(FP), AX
	MOVL number_hi+12(FP), DX
	MARK(0xe9)
	RET

TEXT ·UnsignedValue(SB), NOSPLIT, $0-16
	MOVL name_base+0(FP), CX
	MOVL name_len+4(FP), DI
	MOVL number_lo+8(FP), AX
	MOVL number_hi+12(FP), DX
	MARK(0xea)
	RET
