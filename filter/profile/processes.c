/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "processes.h"

/* The Nth item with that key is for row N. */
static const char **titles_by_row(const struct tr_tables *tables, const char *key, uint32_t nrows)
{
    const char **titles = g_new0(const char *, nrows);
    for (uint32_t i = 0, row = 0; i < tables->metadata->len && row < nrows; i++) {
        const struct tr_metadata *item = tr_metadata_at(tables, i);
        if (g_str_equal(item->key, key))
            titles[row++] = *item->value ? item->value : NULL;
    }
    return titles;
}

const char **tf_thread_names_new(const struct tr_tables *tables)
{
    return titles_by_row(tables, "thread_name", tables->threads->len);
}

struct tf_process_info *tf_processes_new(const struct tr_trace *trace, enum tr_mode mode)
{
    const struct tr_tables *tables = tr_trace_tables(trace);
    struct tf_process_info *processes = g_new0(struct tf_process_info, tables->processes->len);
    g_autofree const char **commands =
        titles_by_row(tables, "process_command", tables->processes->len);
    for (uint32_t i = 0; i < tables->processes->len; i++)
        processes[i].command = commands[i];
    for (uint32_t i = 0; i < tables->execs->len; i++)
        processes[tr_exec_at(tables, i)->process].exec = tr_exec_at(tables, i);
    for (uint32_t i = 0; i < tables->threads->len; i++) {
        struct tr_totals user = tr_tally_thread(tr_trace_tally(trace), i);
        enum tr_mode usual = user.logged || user.unlogged ? TR_MODE_USER : TR_MODE_KERNEL;
        struct tr_totals totals = tr_tally_in_mode(tr_trace_tally(trace), i, mode ? mode : usual);
        processes[tr_thread_at(tables, i)->process].logged += totals.logged;
        processes[tr_thread_at(tables, i)->process].has_run |= totals.logged || totals.unlogged;
    }
    return processes;
}
