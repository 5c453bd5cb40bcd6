/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "outline.h"

#include "columns.h"
#include "libtrace/include/regions.h"
#include "rows.h"

enum outline_column { KIND, BLOCK, OPERAND, MARK_THREAD, MARK, TAG, COLUMNS };

void tr_outline_init(struct tr_outline *outline)
{
    outline->steps = g_array_new(FALSE, FALSE, sizeof(tr_step));
    outline->marks = g_array_new(FALSE, FALSE, sizeof(struct tr_outline_mark));
}

void tr_outline_clear(struct tr_outline *outline)
{
    g_array_unref(outline->steps);
    g_array_unref(outline->marks);
}

static bool names_block(enum tr_step_kind kind)
{
    return kind == TR_STEP_BLOCK || kind == TR_STEP_BLOCK_CALL || kind == TR_STEP_AMONG;
}

GString *tr_outline_encode(const struct tr_outline *outline)
{
    struct tr_columns_out out = { 0 };
    for (guint i = 0; i < outline->steps->len; i++) {
        tr_step step = g_array_index(outline->steps, tr_step, i);
        tr_put_number(&out, KIND, tr_step_kind(step));
        if (names_block(tr_step_kind(step)))
            tr_put_delta(&out, BLOCK, tr_step_operand(step));
        else
            tr_put_number(&out, OPERAND, tr_step_operand(step));
    }
    for (guint i = 0; i < outline->marks->len; i++) {
        const struct tr_outline_mark *mark =
            &g_array_index(outline->marks, struct tr_outline_mark, i);
        tr_put_number(&out, MARK_THREAD, mark->thread);
        tr_put_number(&out, MARK, mark->step);
        tr_put_number(&out, TAG, mark->tag);
    }
    return tr_columns_join(&out, COLUMNS);
}

/* `process` is the current thread's, or TR_NONE before the first. */
static bool is_valid_step(const struct tr_tables *tables, tr_step step, uint32_t process)
{
    enum tr_step_kind kind = tr_step_kind(step);
    uint32_t operand = tr_step_operand(step);
    if (kind == TR_STEP_THREAD)
        return operand < tables->threads->len;
    if (names_block(kind))
        return operand < tables->blocks->len &&
               tr_block_summary(tables, operand).process == process;
    return process != TR_NONE &&
           (kind == TR_STEP_GAP || (kind >= TR_STEP_ENTER && kind <= TR_STEP_EXEC));
}

static bool get_steps(struct tr_columns_in *in, const struct tr_tables *tables, GArray *steps)
{
    for (uint32_t process = TR_NONE; tr_columns_more(in, KIND);) {
        enum tr_step_kind kind = tr_get_number(in, KIND, TR_STEP_AMONG);
        tr_step step =
            tr_step_make(kind, names_block(kind) ? tr_get_delta(in, BLOCK, TR_STEP_MAX_OPERAND)
                                                 : tr_get_number(in, OPERAND, TR_STEP_MAX_OPERAND));
        if (!is_valid_step(tables, step, process))
            return false;
        if (kind == TR_STEP_THREAD)
            process = tr_thread_at(tables, tr_step_operand(step))->process;
        g_array_append_val(steps, step);
    }
    return true;
}

static bool is_valid_mark(const struct tr_tables *tables, const struct tr_outline_mark *mark)
{
    uint32_t number = tr_step_operand(mark->step);
    if (mark->thread >= tables->threads->len)
        return false;
    if (tr_step_kind(mark->step) != TR_STEP_MARK)
        return mark->step == tr_step_make(TR_STEP_EXEC, 0);
    return number < tables->marks->len &&
           tr_mark_effect(tr_mark_at(tables, number)->type, TR_SSC_START).action &&
           tr_mark_at(tables, number)->process == tr_thread_at(tables, mark->thread)->process;
}

static bool get_marks(struct tr_columns_in *in, const struct tr_tables *tables, GArray *marks)
{
    while (tr_columns_more(in, MARK_THREAD)) {
        struct tr_outline_mark mark = { tr_get_number(in, MARK_THREAD, UINT32_MAX),
                                        tr_get_number(in, MARK, UINT32_MAX),
                                        tr_get_number(in, TAG, UINT32_MAX) };
        if (!is_valid_mark(tables, &mark))
            return false;
        g_array_append_val(marks, mark);
    }
    return true;
}

bool tr_outline_decode(struct tr_outline *outline, const struct tr_tables *tables,
                       const GString *payload)
{
    struct tr_columns_in in;
    tr_columns_split(&in, payload, COLUMNS);
    return get_steps(&in, tables, g_array_set_size(outline->steps, 0)) &&
           get_marks(&in, tables, g_array_set_size(outline->marks, 0)) && tr_columns_done(&in);
}
