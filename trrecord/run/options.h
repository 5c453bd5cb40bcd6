/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* trrecord's command line. */
#ifndef TRRECORD_RUN_OPTIONS_H
#define TRRECORD_RUN_OPTIONS_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

#include "trrecord/machine/cpus.h"
#include "windows.h"

/* The strings belong to argv. */
struct rec_options {
    /* What the guest runs, and on what. */
    char **command; /* NULL-terminated */
    const struct rec_cpu *cpu;
    uint64_t memory_nbytes, stack_nbytes, seed;
    bool tty, file_times;
    const char *root_path;
    GPtrArray *variables; /* NAME or NAME=VALUE */
    GPtrArray *writable_dirs;

    /* What is recorded. None of it reaches the guest. */
    const char *output_path, *output_dir, *bundle_path, *replay_path;
    GPtrArray *ranges, *probes;
    bool children, only_regions, mem, physical, kernel, no_trace, checks_clock, interprets,
        bundles_emulator;
    struct rec_window_options window_options;
    bool runs_on;              /* past the last window */
    GArray *windows;           /* of struct rec_window; none means the whole run */
    uint64_t max_instructions; /* 0 for no limit */
    double timeout_seconds;    /* 0 for no limit */
};

enum rec_parsed { REC_PARSED_RUN, REC_PARSED_ANSWERED, REC_PARSED_WRONG };

/* Prints the answer to --help and its like, or what is wrong. `options` must then be cleared. */
enum rec_parsed rec_options_parse(struct rec_options *options, int argc, char **argv);
/* Sets an option that a bundle may hold; `value` is borrowed. False for any other, or if wrong. */
bool rec_options_restore(struct rec_options *options, const char *name, const char *value);
void rec_options_clear(struct rec_options *options);

#endif
