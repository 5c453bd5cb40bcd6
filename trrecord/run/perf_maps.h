/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Hands the guest's /tmp/perf-PID.map files to the module, which names generated code by them. */
#ifndef TRRECORD_RUN_PERF_MAPS_H
#define TRRECORD_RUN_PERF_MAPS_H

#include "trrecord/fs/fs.h"
#include "trrecord/machine/emulator.h"

/* Starts as zeros. */
struct rec_perf_maps {
    GArray *pids;
    unsigned next;
    int64_t offset; /* in the next one's file */
};

/* Answers one TR_OP_PERF_MAP, with its bytes in `scratch`. */
void rec_perf_maps_give(struct rec_perf_maps *maps, struct rec_fs *fs, bool with_children,
                        GString *scratch, struct rec_reply *reply);
void rec_perf_maps_clear(struct rec_perf_maps *maps);

#endif
