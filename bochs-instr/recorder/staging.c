/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Turns the accesses that the emulator makes into those that the instruction stands for. */
#include <string.h>

#include "internal.h"

/* The first staged access of this instruction, which is the latest to have made any. */
static struct tr_access *first_of(struct tb_step_buffer *out, unsigned insn)
{
    uint32_t i = out->nstaged;
    while (i > 0 && out->staged[i - 1].insn == insn)
        i--;
    return &out->staged[i];
}

static struct tr_access *staged_end(struct tb_step_buffer *out)
{
    return &out->staged[out->nstaged];
}

/* A read-modify-write after another kind only tests the page: see tb_write_replaces(). */
static void add_merged(struct tb_step_buffer *out, struct tr_access access)
{
    struct tr_access *first = first_of(out, access.insn), *last = staged_end(out);
    if (first < last && access.kind == TR_ACCESS_MODIFY && first->kind != TR_ACCESS_MODIFY)
        return;
    if (first < last && tb_write_replaces(last[-1].kind, access.kind))
        last = first;
    for (*last = access; last > first && tb_merge_access(last - 1, *last);)
        last--;
    out->nstaged = last + 1 - out->staged;
}

static void add_rep(struct tb_step_buffer *out, struct tr_access access, bool descends)
{
    const struct tr_access *first = first_of(out, access.insn);
    access.count = 0;
    access.descends = descends;
    if (first == staged_end(out) || !first->count)
        out->staged[out->nstaged++] = access;
}

void tb_staging_add(struct tb_recorder *r, uint32_t detail, uint64_t vaddr)
{
    struct tb_step_buffer *out = &r->out;
    struct tr_access access =
        tr_access_of_descriptor(detail & ~(TB_DETAIL_STYLE_MASK | TB_DETAIL_DESCENDS), vaddr);
    enum tb_access_style style = (detail & TB_DETAIL_STYLE_MASK) >> TB_DETAIL_STYLE_SHIFT;
    if (style == TB_STYLE_REP || style == TB_STYLE_ELEMENTS) {
        r->style = style;
        r->styled_insn = access.insn + 1;
    }
    if (style == TB_STYLE_MERGED) {
        add_merged(out, access);
    } else if (style == TB_STYLE_REP) {
        add_rep(out, access, detail & TB_DETAIL_DESCENDS);
    } else if (style != TB_STYLE_BYTE_MASKED) {
        out->staged[out->nstaged++] = access;
    } else if (access.kind == TR_ACCESS_MODIFY) {
        access.kind = TR_ACCESS_WRITE;
        add_merged(out, access);
    }
}

void tb_staging_iterate(struct tb_recorder *r, unsigned insn, uint64_t iterations)
{
    for (struct tr_access *access = first_of(&r->out, insn); access < staged_end(&r->out); access++)
        access->count += iterations;
}

/* A REP's earlier accesses replace those of its restart, and a gather's go before them. */
static void restore(struct tb_step_buffer *out, const struct tb_unfinished *unfinished)
{
    struct tr_access *staged = out->staged;
    uint64_t more_iterations = 0;
    if (unfinished->style == TB_STYLE_REP && staged < staged_end(out) && staged->insn == 0) {
        more_iterations = staged->count;
        tb_step_buffer_unstage(out, 1);
    }
    memmove(staged + unfinished->naccesses, staged, (staged_end(out) - staged) * sizeof *staged);
    out->nstaged += unfinished->naccesses;
    for (unsigned i = 0; i < unfinished->naccesses; i++) {
        staged[i] = unfinished->accesses[i];
        staged[i].insn = 0;
        staged[i].count += more_iterations;
    }
}

/* Whatever runs deeper than an unfinished instruction has interrupted it. */
static unsigned depth_of(const struct tb_task *task)
{
    const struct tb_stack *stack = task->stack;
    return tr_lane_is_kernel(task->number) ? stack->top - stack->bottom : stack->nhandlers;
}

void tb_staging_resume(struct tb_recorder *r, uint64_t vaddr)
{
    GArray *all = r->task->unfinished;
    unsigned depth = depth_of(r->task);
    for (; all->len; g_array_set_size(all, all->len - 1)) {
        struct tb_unfinished *unfinished = &g_array_index(all, struct tb_unfinished, all->len - 1);
        if (unfinished->depth < depth)
            return;
        if (unfinished->depth > depth || unfinished->vaddr != vaddr)
            continue;
        if (r->pages)
            tb_pages_resume(r->pages, g_steal_pointer(&unfinished->pages));
        restore(&r->out, unfinished);
        if (r->styled_insn <= 1) {
            r->style = unfinished->style;
            r->styled_insn = 1;
        }
    }
}

void tb_staging_cut(struct tb_recorder *r, unsigned insn, uint64_t vaddr)
{
    struct tb_step_buffer *out = &r->out;
    struct tr_access *first = first_of(out, insn);
    size_t naccesses = MIN(staged_end(out) - first, TB_UNFINISHED_MAX_ACCESSES);
    if (r->styled_insn == insn + 1 && naccesses && first->count) {
        struct tb_unfinished unfinished = { vaddr, depth_of(r->task), naccesses,
                                            .style = r->style };
        memcpy(unfinished.accesses, first, naccesses * sizeof *first);
        if (r->pages)
            unfinished.pages = tb_pages_interrupt(r->pages, first, naccesses);
        g_array_append_val(r->task->unfinished, unfinished);
    }
    out->nstaged = 0;
    r->styled_insn = 0;
}
