/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Keeps the marks that bound regions, less those that a later one undoes. */
#include "libtrace/include/regions.h"
#include "outliner.h"

/* Keeping a mark is never wrong, so the search for what another undoes may give up. */
#define MAX_LOOKBACK 64

static const struct tr_mark *row_of(const struct tr_tables *tables, struct tr_outline_mark mark)
{
    return tr_mark_at(tables, tr_step_operand(mark.step));
}

static struct tr_region_effect effect_of(const struct tr_tables *tables,
                                         struct tr_outline_mark mark)
{
    return tr_mark_effect(row_of(tables, mark)->type, mark.tag);
}

static bool in_same_region(const struct tr_tables *tables, struct tr_outline_mark earlier,
                           struct tr_outline_mark later)
{
    const struct tr_mark *a = row_of(tables, earlier), *b = row_of(tables, later);
    enum tr_region_kind kind = effect_of(tables, later).kind;
    return effect_of(tables, earlier).kind == kind &&
           (kind == TR_REGION_STARTED ? a->process == b->process
                                      : earlier.thread == later.thread) &&
           (kind != TR_REGION_NAMED || g_str_equal(a->name, b->name));
}

/* The index of the latest mark of the same region since any execve, or TR_NONE. */
static uint32_t find_previous(const struct tr_tables *tables, const GArray *marks,
                              struct tr_outline_mark mark)
{
    for (guint i = marks->len; i > 0 && marks->len - i < MAX_LOOKBACK; i--) {
        struct tr_outline_mark earlier = g_array_index(marks, struct tr_outline_mark, i - 1);
        if (tr_step_kind(earlier.step) == TR_STEP_EXEC)
            break;
        if (in_same_region(tables, earlier, mark))
            return i - 1;
    }
    return TR_NONE;
}

static void add(const struct tr_tables *tables, GArray *marks, struct tr_outline_mark mark)
{
    enum tr_mark_type type = row_of(tables, mark)->type;
    uint32_t index;
    while (type != TR_MARK_BEGIN && (index = find_previous(tables, marks, mark)) != TR_NONE) {
        enum tr_mark_type previous =
            row_of(tables, g_array_index(marks, struct tr_outline_mark, index))->type;
        bool cancels = type == TR_MARK_TOGGLE || previous == TR_MARK_BEGIN;
        bool replaces = type == TR_MARK_SSC || type == TR_MARK_STOP ||
                        (type == TR_MARK_ZERO && previous == TR_MARK_ZERO);
        if (cancels || replaces)
            g_array_remove_index(marks, index);
        if (cancels || (type == TR_MARK_START && previous == TR_MARK_START))
            return;
        if (!replaces)
            break;
    }
    g_array_append_val(marks, mark);
}

void tr_outline_marks(const struct tr_chunk_steps *chunk, GArray *marks)
{
    const uint64_t *tags = chunk->tags;
    uint32_t thread = chunk->first_thread;
    g_array_set_size(marks, 0);
    for (uint32_t i = 0; chunk->tables->marks->len && i < chunk->nsteps; i++) {
        struct tr_outline_mark mark = { thread, chunk->steps[i], 0 };
        enum tr_step_kind kind = tr_step_kind(mark.step);
        if (kind == TR_STEP_THREAD) {
            thread = tr_step_operand(mark.step);
        } else if (kind == TR_STEP_EXEC) {
            mark.step = tr_step_make(TR_STEP_EXEC, 0);
            g_array_append_val(marks, mark);
        } else if (kind == TR_STEP_MARK) {
            enum tr_mark_type type = row_of(chunk->tables, mark)->type;
            uint64_t tag = type == TR_MARK_SSC ? *tags++ : 0;
            mark.tag = (uint32_t)tag;
            if (tr_mark_effect(type, tag).action)
                add(chunk->tables, marks, mark);
        }
    }
}
