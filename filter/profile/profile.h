/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* One trace, opened, narrowed and counted: all that a report needs. */
#ifndef FILTER_PROFILE_PROFILE_H
#define FILTER_PROFILE_PROFILE_H

#include "counts.h"
#include "filter/names/debug_names.h"
#include "filter/names/names.h"
#include "options.h"
#include "processes.h"

/* See blind_spots.h. The numbers are of instructions. */
struct tf_blind_spots {
    uint64_t other_threads, other_processes, spinning;
    uint64_t fast_clock_total;
    bool has_clock_check, clock_steered, has_lost_frames;
};

typedef struct tf_profile {
    const struct tf_options *options;
    const char *path;
    int fd;
    struct tr_trace *trace; /* NULL for a folder, which has only `options`, `path` and `diff` */
    const struct tr_tables *tables;
    struct tf_process_info *processes; /* by process */
    struct tf_selection selection;
    char *pick_note;     /* which of several processes was picked and why, or NULL */
    char *stopped;       /* why the trace is incomplete, or NULL */
    GPtrArray *warnings; /* char *: what whoever reads the counts must be told */
    guint nwarnings_before_counts;
    struct tf_blind_spots blind_spots;
    struct tf_counts *counts;
    struct tf_file_search *file_search; /* NULL when no name will be shown or looked up */
    struct tf_debug_names *debug_names; /* likewise */
    struct tf_names *names;
    struct tf_functions *functions;
    struct tf_disassembler *disassembler;
    const struct tf_diff *diff; /* with --diff, while a report is written; else NULL */
} tf_profile;

/* Borrows both. `path` may be "-". NULL on failure. */
tf_profile *tf_profile_open(const char *path, const struct tf_options *options, GError **error);
/* The same, but takes `fd`, as tf_open_input() gave it. */
tf_profile *tf_profile_read(int fd, const char *path, const struct tf_options *options,
                            GError **error);
/* Counts again, as with --no-inlines. */
bool tf_profile_drop_inlined_copies(tf_profile *profile, GError **error);
void tf_profile_free(tf_profile *profile);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(tf_profile, tf_profile_free)

/* An item of metadata as a number; 0 when it is missing. */
uint64_t tf_profile_number(const tf_profile *profile, const char *key);
/* For a report with TF_REPORT_NO_COUNTS, once it knows how much was selected. */
void tf_profile_warn_if_empty(const tf_profile *profile, uint64_t total);
/* Says what only the walk of a report with TF_REPORT_NO_COUNTS has shown. */
bool tf_profile_warn_after_report(tf_profile *profile, GError **error);
/* Whether the report gives a total that may be kept or compared. */
bool tf_profile_shows_total(const tf_profile *profile);

/* Only trrecord knows pids. */
static inline bool tf_is_of_own_guest(const tf_profile *profile)
{
    return profile->tables->processes->len && !tr_process_at(profile->tables, 0)->pid;
}

static inline const char *tf_how_to_log_all(const tf_profile *profile)
{
    return tf_is_of_own_guest(profile) ? "range=all" : "trrecord --range all";
}

/* Both take "-" for standard input. The first is -1, with errno set, on failure. */
int tf_open_input(const char *path);
const char *tf_input_name(const char *path);

#endif
