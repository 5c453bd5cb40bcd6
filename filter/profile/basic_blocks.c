/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "basic_blocks.h"

static bool shares_basic_block(const struct tf_counts *counts, uint32_t insn,
                               const struct tf_follower *follower)
{
    const struct tr_insn *a = tr_insn_at(counts->tables, insn);
    const struct tr_insn *b = tr_insn_at(counts->tables, follower->insn);
    return follower->count > 0 && a->kind < TR_INSN_BRANCH && b->vaddr == a->vaddr + a->nbytes &&
           follower->count == counts->insns[insn] &&
           follower->count == counts->insns[follower->insn];
}

/* Fills `next`. Returns, by instruction, whether it continues a basic block. */
static bool *link_insns(const struct tf_counts *counts, uint32_t *next)
{
    bool *continues = g_new0(bool, counts->tables->insns->len);
    for (guint i = 0; i < counts->ran->len; i++) {
        uint32_t insn = tf_counts_ran_at(counts, i);
        const struct tf_follower *follower = &counts->followers[insn];
        /* Only forged sums give an instruction two predecessors, but it must not count twice. */
        bool linked = shares_basic_block(counts, insn, follower) && !continues[follower->insn];
        next[insn] = linked ? follower->insn : TR_NONE;
        continues[follower->insn] |= linked;
    }
    return continues;
}

static struct tf_basic_block basic_block_from(const uint32_t *next, uint32_t first)
{
    struct tf_basic_block basic_block = { .first = first, .last = first, .length = 1 };
    for (; next[basic_block.last] != TR_NONE; basic_block.length++)
        basic_block.last = next[basic_block.last];
    return basic_block;
}

tf_basic_blocks *tf_basic_blocks_new(const struct tf_counts *counts)
{
    uint32_t ninsns = counts->tables->insns->len;
    tf_basic_blocks *basic_blocks = g_new(tf_basic_blocks, 1);
    basic_blocks->list = g_array_new(FALSE, FALSE, sizeof(struct tf_basic_block));
    basic_blocks->next = g_new(uint32_t, ninsns);
    g_autofree bool *continues = link_insns(counts, basic_blocks->next);
    for (guint i = 0; i < counts->ran->len; i++) {
        uint32_t insn = tf_counts_ran_at(counts, i);
        if (!continues[insn]) {
            struct tf_basic_block basic_block = basic_block_from(basic_blocks->next, insn);
            g_array_append_val(basic_blocks->list, basic_block);
        }
    }
    return basic_blocks;
}

void tf_basic_blocks_free(tf_basic_blocks *basic_blocks)
{
    if (!basic_blocks)
        return;
    g_array_unref(basic_blocks->list);
    g_free(basic_blocks->next);
    g_free(basic_blocks);
}
