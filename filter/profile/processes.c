/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "processes.h"

struct tr_process *tr_processes_new(const struct tr_trace *trace)
{
    const struct tr_tables *tables = tr_trace_tables(trace);
    struct tr_process *processes = g_new0(struct tr_process, tables->spaces->len);
    for (uint32_t i = 0; i < tables->images->len; i++)
        processes[tr_image_at(tables, i)->space].image = tr_image_at(tables, i);
    for (uint32_t i = 0; i < tables->threads->len; i++)
        processes[tr_thread_at(tables, i)->space].logged +=
            tr_tally_thread(tr_trace_tally(trace), i).logged;
    return processes;
}
