/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The extensions that trrecord's models offer to user mode. */
#ifndef CPU_EXTENSIONS_H
#define CPU_EXTENSIONS_H

#include <Zydis/Zydis.h>
#include <stdbool.h>
#include <stdint.h>

/* False for an instruction that no model offers. */
bool features_needed(const ZydisDecodedInstruction *insn, uint64_t *features);
uint64_t feature_named(const char *name);
/* Those of the processor that runs this. */
uint64_t features_present(void);
/* Such as "avx512f+avx512vl". The caller frees it. */
char *features_text(uint64_t features);

#endif
