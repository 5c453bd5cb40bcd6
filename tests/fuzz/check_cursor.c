/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "check_cursor.h"

#include <glib.h>
#include <string.h>

#include "libtrace/include/marks.h"

#define MAX_BATCHES 20

static struct tr_batch_insn insns[TR_MIN_CAPACITY];
static struct tr_batch_access accesses[TR_MIN_CAPACITY];
static struct tr_batch_mark marks[TR_MIN_CAPACITY];
static struct tr_batch_step steps[TR_MIN_CAPACITY];

static void check_batch(const struct tr_tables *t, const struct tr_batch *batch, uint64_t first,
                        uint64_t count)
{
    const struct tr_batch_access *access = accesses;
    size_t nlogged = 0;
    for (const struct tr_batch_insn *insn = insns; insn < insns + batch->insns.count; insn++) {
        g_assert(insn->number - first < count && insn->thread < t->threads->len);
        g_assert(insn->insn < t->insns->len && insn->address == tr_insn_at(t, insn->insn)->vaddr);
        for (unsigned i = 0; i < insn->naccesses; i++, access++)
            g_assert(access->number == insn->number && access->insn == insn->insn && access->count);
    }
    g_assert(access == accesses + batch->accesses.count);
    for (const struct tr_batch_mark *mark = marks; mark < marks + batch->marks.count; mark++) {
        g_assert(mark->mark < t->marks->len && mark->number - first < count);
        g_assert(!mark->text || strlen(mark->text) <= TR_MARK_MAX_TEXT_NBYTES);
    }
    for (const struct tr_batch_step *step = steps; step < steps + batch->steps.count; step++) {
        if (step->kind > TR_STEP_BLOCK_RETURN)
            continue;
        g_assert(step->offset + step->count <= tr_block_at(t, step->operand)->length);
        nlogged += step->count;
    }
    g_assert(nlogged == batch->insns.count);
}

static void check_window(const struct tr_tables *t, struct tr_cursor *cursor,
                         struct tr_batch *batch, uint64_t first, uint64_t count)
{
    struct tr_error err = { 0 };
    int status = tr_cursor_seek(cursor, first, count, &err) ? 1 : -1;
    for (int i = 0; i < MAX_BATCHES && status > 0; i++)
        if ((status = tr_cursor_read(cursor, batch, sizeof *batch, &err)) > 0)
            check_batch(t, batch, first, count);
    g_assert(status >= 0 || err.code == TR_ERROR_DAMAGE || err.code == TR_ERROR_MEMORY);
}

void check_cursor(struct tr_trace *trace, size_t choice)
{
    const struct tr_tables *t = tr_trace_tables(trace);
    struct tr_batch batch = { TR_BUFFER(insns), TR_BUFFER(accesses), TR_BUFFER(marks),
                              TR_BUFFER(steps) };
    uint32_t process = choice % 7 < t->processes->len ? choice % 7 : TR_NONE;
    enum tr_mode mode = TR_MODE_USER + choice / 7 % 3;
    struct tr_cursor *cursor = tr_cursor_new(trace, process, mode, TR_CURSOR_ACCESSES, NULL);
    if (!cursor) {
        batch.accesses.rows = NULL;
        cursor = tr_cursor_new(trace, process, mode, 0, NULL);
    }
    if (!cursor)
        return;
    check_window(t, cursor, &batch, (choice & 1) << 28 | choice % 61, 1 + choice % 97);
    check_window(t, cursor, &batch, 0, UINT64_MAX);
    tr_cursor_free(cursor);
}
