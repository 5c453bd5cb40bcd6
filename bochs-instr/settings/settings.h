/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What to record: from the `trfilter:` line of a bochsrc, or from trrecord over the socket. */
#ifndef BOCHS_INSTR_SETTINGS_SETTINGS_H
#define BOCHS_INSTR_SETTINGS_SETTINGS_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

#include "engine.h"

enum tb_cr3_choice { TB_CR3_UNSET, TB_CR3_AUTO, TB_CR3_ALL, TB_CR3_VALUE };

struct tb_window {
    uint64_t first, count;
};

/* Each field's comment starts with its key. */
struct tb_settings {
    GPtrArray *ranges;         /* range, repeatable: as common/range.h parses it */
    uint64_t max_instructions; /* max_instructions */
    GArray *windows;           /* window, repeatable: FIRST,COUNT, as a struct tb_window */
    bool only_regions;         /* only_regions: 0 or 1 */
    bool mem;                  /* mem: 0 or 1 */
    bool physical;             /* physical: 0 or 1 */
    bool kernel;               /* kernel: 0 or 1 */
    uint64_t stress_seed;      /* stress: unless 0, seeds changes to what must not show */

    struct tb_engine_settings engine; /* engine, host_lacks and engine_report */

    /* For a user's own guest. */
    char *trace_path;              /* trace */
    char *elf_path;                /* elf */
    enum tb_cr3_choice cr3_choice; /* cr3 */
    uint64_t cr3;

    /* For trrecord, whose bochsrc holds only the first. */
    int socket_fd;        /* channel */
    int trace_fd;         /* trace_fd; without one, logging is off */
    char *snapshot_dir;   /* snapshot: restored from, or with `boot` saved to */
    char *kernel_path;    /* boot */
    char *initrd_path;    /* initrd */
    char *kernel_options; /* kernel_options */
    bool children;        /* children: 0 or 1 */
    bool runs_on;         /* run_on: 0 or 1; the last window does not stop the run */
    uint64_t seed;        /* seed */
    GPtrArray *probes;    /* probe, repeatable: as a struct tr_probe */
    GPtrArray *metadata;  /* fact, repeatable: "key=value" for the trace's start */
};

void tb_settings_init(struct tb_settings *settings);
void tb_settings_clear(struct tb_settings *settings);
/* Takes one "key=value". Returns NULL, or a message that the caller frees. */
char *tb_settings_set(struct tb_settings *settings, const char *assignment);
/* Returns NULL when the settings fit together, or a message that the caller frees. */
char *tb_settings_check(const struct tb_settings *settings);

#endif
