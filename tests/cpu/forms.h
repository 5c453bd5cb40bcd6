/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A form is an opcode with one choice of prefixes, operand size, vector length, register or
 * memory, masking, and broadcast or rounding. Its registers and immediates are still open. */
#ifndef CPU_FORMS_H
#define CPU_FORMS_H

#include <glib.h>

#include "encoding.h"

/* Equal for the encodings of one form, and for no others. */
uint64_t form_key(const struct fields *fields, const ZydisDecodedInstruction *insn);
/* A `struct fields` for each form that is compared, found by trying every opcode on Zydis. */
GArray *forms_find(void);

#endif
