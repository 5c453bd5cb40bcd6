// SPDX-License-Identifier: LGPL-2.1-or-later

#include "textflag.h"

#define MARK(form) BYTE $0x0f; BYTE $0x1f; BYTE $0x84; BYTE $form; LONG $0

TEXT ·push(SB), NOSPLIT, $0-16
	MOVQ name_base+0(FP), CX
	MOVQ name_len+8(FP), DI
	MARK(0xe6)
	RET

TEXT ·pop(SB), NOSPLIT, $0-0
	MARK(0xe7)
	RET

TEXT ·Event(SB), NOSPLIT, $0-16
	MOVQ text_base+0(FP), CX
	MOVQ text_len+8(FP), DI
	MARK(0xe8)
	RET

TEXT ·Value(SB), NOSPLIT, $0-24
	MOVQ name_base+0(FP), CX
	MOVQ name_len+8(FP), DI
	MOVQ number+16(FP), AX
	MARK(0xe9)
	RET

TEXT ·UnsignedValue(SB), NOSPLIT, $0-24
	MOVQ name_base+0(FP), CX
	MOVQ name_len+8(FP), DI
	MOVQ number+16(FP), AX
	MARK(0xea)
	RET
