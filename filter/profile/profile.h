/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* One trace, opened, narrowed and counted: all that a report needs. */
#ifndef FILTER_PROFILE_PROFILE_H
#define FILTER_PROFILE_PROFILE_H

#include "counts.h"
#include "filter/names/names.h"
#include "options.h"
#include "processes.h"

typedef struct tr_profile {
    const struct tr_options *options;
    const char *path;
    int fd;
    struct tr_trace *trace;
    const struct tr_tables *tables; /* those of `counts`, once there are any */
    struct tr_process_info *processes;   /* by space */
    struct tr_selection selection;
    char *pick_note;    /* which of several processes was picked and why, or NULL */
    char *stopped;      /* why the trace is incomplete, or NULL */
    GPtrArray *warnings; /* char *: what whoever reads the counts must be told */
    struct tr_counts *counts;
    struct tr_names *names;
    struct tr_functions *functions;
    struct tr_disassembler *disassembler;
    const struct tr_diff *diff; /* with --diff, while a view is written; else NULL */
} tr_profile;

/* Borrows both. `path` may be "-". NULL on failure. */
tr_profile *tr_profile_open(const char *path, const struct tr_options *options, GError **error);
/* The same, but takes `fd`, as tr_open_input() gave it. */
tr_profile *tr_profile_read(int fd, const char *path, const struct tr_options *options,
                            GError **error);
void tr_profile_free(tr_profile *profile);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(tr_profile, tr_profile_free)

/* A fact as a number; 0 when it is missing. */
uint64_t tr_profile_number(const tr_profile *profile, const char *key);
/* For a view that has no counts, once it knows how much was selected. */
void tr_profile_warn_if_empty(const tr_profile *profile, uint64_t total);

/* Both take "-" for standard input. The first is -1, with errno set, on failure. */
int tr_open_input(const char *path);
const char *tr_input_name(const char *path);

#endif
