/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Keeps the page map that the writer reads, so that it is right for each step. */
#ifndef BOCHS_INSTR_RECORDER_PAGES_H
#define BOCHS_INSTR_RECORDER_PAGES_H

#include "bochs-instr/ring/events.h"
#include "step_buffer.h"

/* Where a superblock was decoded from. One at another physical address has other slots. */
struct tb_code_pages {
    uint64_t vaddr;     /* of its page */
    uint64_t paddrs[2]; /* the second is TR_NO_PADDR unless it straddles */
};

struct tb_pages {
    struct tb_step_buffer *out;
    struct tr_page_map map;
    uint64_t told_vaddr;
    struct tb_code_pages told_code;
    GArray *resumed; /* NULL, or the pages of an instruction that goes on after an interruption */
    struct tb_code_pages code[TB_SLOT_COUNT];
};

/* Borrows `out`. */
struct tb_pages *tb_pages_new(struct tb_step_buffer *out);
void tb_pages_free(struct tb_pages *pages);

void tb_pages_take(struct tb_pages *pages, enum tb_number_kind kind, unsigned index,
                   uint64_t value);
void tb_pages_define(struct tb_pages *pages, uint64_t vaddr, const struct tb_superblock_insn *insns,
                     unsigned length);
/* Before the instructions of this slot's superblock retire. */
void tb_pages_enter_code(struct tb_pages *pages, uint32_t slot);

/*
 * A REP or gather retires long after it used its first pages, which may have gone by then. The
 * first function returns them as it is interrupted, and the second takes them back, before the
 * staged accesses are joined to its earlier ones.
 */
GArray *tb_pages_interrupt(struct tb_pages *pages, const struct tr_access *accesses,
                           size_t naccesses);
void tb_pages_resume(struct tb_pages *pages, GArray *used);
/* While `resumed` is set, these go before and after the superblock's steps. */
void tb_pages_recall(struct tb_pages *pages);
void tb_pages_finish_resumed(struct tb_pages *pages);

/* Whether tb_pages_enter_code() would do nothing. */
static inline bool tb_pages_have_code(const struct tb_pages *pages, uint32_t slot)
{
    const struct tb_code_pages *code = &pages->code[slot];
    return tr_page_map_paddr(&pages->map, code->vaddr) == code->paddrs[0] &&
           (code->paddrs[1] == TR_NO_PADDR ||
            tr_page_map_paddr(&pages->map, code->vaddr + TR_PAGE_NBYTES) == code->paddrs[1]);
}

#endif
