/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What a trace says of each process as a whole, whatever is selected. */
#ifndef FILTER_PROFILE_PROCESSES_H
#define FILTER_PROFILE_PROCESSES_H

#include <glib.h>

#include "libtrace/include/model.h"

struct tf_process_info {
    const struct tr_exec *exec; /* its last, or NULL */
    const char *command;        /* its last command line, or NULL */
    uint64_t logged;            /* in the mode */
    bool has_run;               /* likewise */
};

/* Indexed by process, for the caller to free. `mode` may be 0: see mode.h. */
struct tf_process_info *tf_processes_new(const struct tr_trace *trace, enum tr_mode mode);

/* Indexed by thread, for the caller to free: each one's last name, or NULL. */
const char **tf_thread_names_new(const struct tr_tables *tables);

/* The path of the program that it ran last. NULL when unknown. */
static inline const char *tf_process_program(const struct tf_process_info *process)
{
    return process->exec && *process->exec->program ? process->exec->program : NULL;
}

#endif
