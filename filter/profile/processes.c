/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "processes.h"

struct tf_process_info *tf_processes_new(const struct tr_trace *trace)
{
    const struct tr_tables *tables = tr_trace_tables(trace);
    struct tf_process_info *processes = g_new0(struct tf_process_info, tables->processes->len);
    for (uint32_t i = 0; i < tables->execs->len; i++)
        processes[tr_exec_at(tables, i)->process].exec = tr_exec_at(tables, i);
    for (uint32_t i = 0; i < tables->threads->len; i++)
        processes[tr_thread_at(tables, i)->process].logged +=
            tr_tally_thread(tr_trace_tally(trace), i).logged;
    return processes;
}
