/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Whether a thread is inside a region, for only_regions. */
#ifndef INSTR_RECORDER_REGIONS_H
#define INSTR_RECORDER_REGIONS_H

#include <glib.h>

#include "bochs-instr/ring/events.h"

/* Starts zeroed. */
struct tb_regions {
    GHashTable *depths; /* struct tb_mark_name -> how often it is open; NULL until one is */
    bool is_toggled, is_in_ssc;
};

void tb_regions_clear(struct tb_regions *regions);
/* `is_started` is the process's: Callgrind starts and stops all threads at once. */
void tb_regions_follow(struct tb_regions *regions, bool *is_started, enum tr_mark_type type,
                       struct tb_mark_name *name, uint64_t number);
bool tb_regions_any_open(const struct tb_regions *regions);

#endif
