/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What probes ask of a file's own DWARF. */
#ifndef BOCHS_INSTR_SYMBOLS_PROBE_DWARF_H
#define BOCHS_INSTR_SYMBOLS_PROBE_DWARF_H

#include <elfutils/libdw.h>

#include "elf/symbols.h"

/*
 * A new array of uint64_t: where each copy of the line's code starts. Sets `next_line` to the first
 * later line of that file that has code, if any does.
 */
GArray *tb_dwarf_line_starts(Dwarf *dwarf, const struct tr_elf_symbols *symbols, const char *file,
                             uint32_t line, uint32_t *next_line);
/* Whether a function that answers to the name was inlined anywhere. */
bool tb_dwarf_inlines(Dwarf *dwarf, const char *name);

#endif
