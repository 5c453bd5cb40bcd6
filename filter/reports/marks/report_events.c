/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include <inttypes.h>

#include "common/text.h"
#include "filter/base/warning.h"
#include "filter/print/table.h"
#include "filter/profile/mode.h"
#include "reports.h"
#include "selector.h"

static const struct tf_column columns[] = {
    { "at", TF_COLUMN_COUNT },  { "space", TF_COLUMN_PROCESS }, { "thread", TF_COLUMN_NUMBER },
    { "name", TF_COLUMN_TEXT }, { "value", TF_COLUMN_TEXT },    { 0 },
};

/* Below this a probed value is no address. */
#define LEAST_POINTER 0x10000
#define LEAST_ERROR (-4095)

struct event_rows {
    struct tf_table *table;
    bool is_for_people, has_32_bit_code;
    uint64_t nrows, ncut;
};

/* A JSON integer has 63 bits here, so a larger one goes as its digits. */
static json_t *value_cell(const struct tf_mark_hit *hit)
{
    const struct tr_mark_operand *operand = &hit->operand;
    if (hit->mark->type == TR_MARK_EVENT)
        return tf_cell_text(operand->text_status == TR_TEXT_NULL ? NULL : operand->text);
    if (hit->mark->type == TR_MARK_UNSIGNED_VALUE && operand->number > INT64_MAX)
        return tf_cell_take(g_strdup_printf("%" PRIu64, operand->number));
    return json_integer((int64_t)operand->number);
}

/* A register has no type, so what may be either a number or a pointer is shown as both. */
static json_t *register_cell(const struct event_rows *rows, int64_t value)
{
    if (value > UINT32_MAX || value < INT32_MIN)
        return tf_cell_address((uint64_t)value);
    if (value >= LEAST_POINTER || (value < LEAST_ERROR && rows->has_32_bit_code))
        return json_sprintf("%" PRId64 " (0x%" PRIx32 ")", value, (uint32_t)value);
    return json_integer(value);
}

static bool has_32_bit_code(const struct tr_tables *tables)
{
    for (uint32_t i = 0; i < tables->insns->len; i++)
        if (tr_insn_at(tables, i)->bits == 32)
            return true;
    return false;
}

static void add_row(const struct tf_mark_hit *hit, void *data)
{
    struct event_rows *rows = data;
    const struct tr_mark *mark = hit->mark;
    if (!tf_mark_is_event(mark))
        return;
    rows->nrows++;
    if (!tf_table_has_room(rows->table))
        return;
    rows->ncut += hit->operand.text_status == TR_TEXT_CUT || mark->text_status == TR_TEXT_CUT;
    tf_table_add(rows->table, tf_cell_count(hit->at));
    tf_table_add(rows->table, tf_cell_ordinal(mark->process));
    tf_table_add(rows->table, tf_cell_ordinal(hit->thread));
    tf_table_add(rows->table, tf_cell_text(mark->type == TR_MARK_EVENT ? "event" : mark->name));
    tf_table_add(rows->table, rows->is_for_people && mark->type == TR_MARK_PROBE
                                  ? register_cell(rows, (int64_t)hit->operand.number)
                                  : value_cell(hit));
}

static bool has_events(const struct tr_tables *tables)
{
    for (uint32_t i = 0; i < tables->marks->len; i++)
        if (tf_mark_is_event(tr_mark_at(tables, i)))
            return true;
    return false;
}

bool tf_report_events(const tf_profile *profile, const struct tf_output *output, GError **error)
{
    struct event_rows rows = { .table = tf_table_begin(output, columns),
                               .is_for_people = tf_format_is_for_people(output->format),
                               .has_32_bit_code = has_32_bit_code(profile->tables) };
    bool done = tf_walk_marks(profile, add_row, &rows, error);
    tf_table_end(rows.table, rows.nrows);
    if (rows.ncut)
        tf_warn("strings cut at 1 MiB: %" PRIu64, rows.ncut);
    if (done && !rows.nrows && has_events(profile->tables))
        tr_say("the selection holds none of the trace's events%s",
               profile->selection.without_user ? tf_mode_advice(profile) : "");
    else if (done && !rows.nrows)
        tr_say("no event was logged; TR_EVENT and TR_VALUE of trmark.h log one, as does trrecord "
               "--probe");
    return done;
}
