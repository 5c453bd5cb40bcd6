/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "basic_blocks.h"

/*
 * The first instruction seen to follow another, and how often it did. One is enough: where a
 * second exists, neither follows every time.
 */
struct follower {
    uint32_t insn;
    uint64_t count;
};

static void follow(struct follower *follower, uint32_t insn, uint64_t count)
{
    if (follower->count == 0)
        follower->insn = insn;
    if (follower->insn == insn)
        follower->count += count;
}

static struct follower *find_followers(const struct tr_counts *counts)
{
    const struct tr_tables *tables = counts->tables;
    struct follower *followers = g_new0(struct follower, tables->insns->len);
    for (uint32_t number = 0; number < tables->runs->len; number++) {
        const struct tr_run *run = tr_run_at(tables, number);
        const uint32_t *insns = tr_run_insns(tables, run);
        for (uint32_t i = 1; i < run->length; i++)
            follow(&followers[insns[i - 1]], insns[i], counts->runs[number].executions);
    }
    for (guint i = 0; i < counts->joins->len; i++) {
        const struct tr_join *join = &g_array_index(counts->joins, struct tr_join, i);
        const struct tr_run *from = tr_run_at(tables, join->from);
        uint32_t last = tr_run_insns(tables, from)[from->length - 1];
        follow(&followers[last], tr_run_insns(tables, tr_run_at(tables, join->to))[0], join->count);
    }
    return followers;
}

static bool shares_block(const struct tr_counts *counts, uint32_t insn,
                         const struct follower *follower)
{
    const struct tr_insn *a = tr_insn_at(counts->tables, insn);
    const struct tr_insn *b = tr_insn_at(counts->tables, follower->insn);
    return follower->count > 0 && a->kind < TR_INSN_BRANCH && b->vaddr == a->vaddr + a->nbytes &&
           follower->count == counts->insns[insn] &&
           follower->count == counts->insns[follower->insn];
}

/* Fills `next`. Returns, by instruction, whether it continues a block. */
static bool *link_insns(const struct tr_counts *counts, uint32_t *next)
{
    uint32_t ninsns = counts->tables->insns->len;
    g_autofree struct follower *followers = find_followers(counts);
    bool *continues = g_new0(bool, ninsns);
    for (uint32_t insn = 0; insn < ninsns; insn++) {
        const struct follower *follower = &followers[insn];
        /* Only made-up sums offer an instruction two predecessors, but it must not count twice. */
        bool linked = shares_block(counts, insn, follower) && !continues[follower->insn];
        next[insn] = linked ? follower->insn : TR_NONE;
        continues[follower->insn] |= linked;
    }
    return continues;
}

static struct tr_block block_from(const uint32_t *next, uint32_t first)
{
    struct tr_block block = { .first = first, .last = first, .length = 1 };
    for (; next[block.last] != TR_NONE; block.length++)
        block.last = next[block.last];
    return block;
}

tr_blocks *tr_blocks_new(const struct tr_counts *counts)
{
    uint32_t ninsns = counts->tables->insns->len;
    tr_blocks *blocks = g_new(tr_blocks, 1);
    blocks->list = g_array_new(FALSE, FALSE, sizeof(struct tr_block));
    blocks->next = g_new(uint32_t, ninsns);
    g_autofree bool *continues = link_insns(counts, blocks->next);
    for (uint32_t insn = 0; insn < ninsns; insn++) {
        if (counts->insns[insn] && !continues[insn]) {
            struct tr_block block = block_from(blocks->next, insn);
            g_array_append_val(blocks->list, block);
        }
    }
    return blocks;
}

void tr_blocks_free(tr_blocks *blocks)
{
    if (!blocks)
        return;
    g_array_unref(blocks->list);
    g_free(blocks->next);
    g_free(blocks);
}
