/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What probes must know of Go's code, which has its own conventions for calls. */
#ifndef BOCHS_INSTR_SYMBOLS_PROBE_GO_H
#define BOCHS_INSTR_SYMBOLS_PROBE_GO_H

#include "elf/symbols.h"

/* All that Go's compiler made of a file. C that is linked with it lies outside. */
struct tb_go_text {
    uint64_t address, nbytes;
};

/* Empty for any other file, and for a stripped one. */
struct tb_go_text tb_go_text_find(Elf *elf);

static inline bool tb_go_text_holds(struct tb_go_text text, uint64_t address)
{
    return address - text.address < text.nbytes;
}

/*
 * A function that finds its stack too small, or that is preempted, starts again. Returns the first
 * address that a call reaches only once, at which the arguments are still in their places.
 */
uint64_t tb_go_past_stack_check(Elf *elf, const struct tr_symbol *function);

#endif
