/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Reads what a mark points to. The reads may fault, and the mark then starts again. They touch the
 * same pages whether or not the process is recorded, so the guest cannot tell.
 */
#ifndef BOCHS_INSTR_MODULE_MARK_OPERANDS_H
#define BOCHS_INSTR_MODULE_MARK_OPERANDS_H

#include "bochs-instr/ring/events.h"

/* A string in the guest. It ends at a NUL, or after `max_nbytes`. */
struct tb_mark_text {
    uint64_t vaddr, max_nbytes;
};

/* False, at once, for an address that no program can own. */
bool tb_mark_read_word(uint64_t vaddr, unsigned nbytes, uint64_t *word);
/* The text lasts until the next call. */
struct tr_mark_operand tb_mark_read_text(struct tb_mark_text where);
struct tb_mark_name *tb_mark_read_name(struct tb_mark_text where);
struct tb_mark_name *tb_mark_no_name(void);

#endif
