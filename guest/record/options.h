/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* trrecord's command line. */
#ifndef TR_RECORD_OPTIONS_H
#define TR_RECORD_OPTIONS_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

#include "cpus.h"
#include "windows.h"

/* The strings belong to argv. */
struct tr_options {
    /* What the guest runs, and on what. */
    char **command; /* NULL-terminated */
    const struct tr_cpu *cpu;
    uint64_t memory_nbytes, stack_nbytes, seed;
    bool tty;
    GPtrArray *variables; /* NAME or NAME=VALUE */
    GPtrArray *writable_dirs;

    /* What is recorded. None of it reaches the guest. */
    const char *output_path, *bundle_path, *replay_path;
    GPtrArray *ranges;
    bool children, only_regions, mem, no_trace;
    struct tr_window_options window_options;
    GArray *windows;           /* of struct tr_window; none means the whole run */
    uint64_t max_instructions; /* 0 for no limit */
    double timeout_seconds;    /* 0 for no limit */
};

enum tr_parsed { TR_PARSED_RUN, TR_PARSED_ANSWERED, TR_PARSED_WRONG };

/* Prints the answer to --help and its like, or what is wrong. `options` must then be cleared. */
enum tr_parsed tr_options_parse(struct tr_options *options, int argc, char **argv);
/* Sets an option that a bundle may hold; `value` is borrowed. False for any other, or if wrong. */
bool tr_options_restore(struct tr_options *options, const char *name, const char *value);
void tr_options_clear(struct tr_options *options);

#endif
