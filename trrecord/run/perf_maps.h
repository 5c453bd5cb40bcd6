/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Hands the guest's /tmp/perf-PID.map files to the module, which names generated code by them. */
#ifndef TRRECORD_RUN_PERF_MAPS_H
#define TRRECORD_RUN_PERF_MAPS_H

#include "trrecord/fs/fs.h"
#include "trrecord/machine/emulator.h"

/* Starts as zeros. */
struct tr_perf_maps {
    GArray *pids;
    unsigned next;
    int64_t offset; /* in the next one's file */
};

/* Answers one TR_OP_PERF_MAP, with its bytes in `scratch`. */
void tr_perf_maps_give(struct tr_perf_maps *maps, struct tr_fs *fs, bool with_children,
                       GString *scratch, struct tr_reply *reply);
void tr_perf_maps_clear(struct tr_perf_maps *maps);

#endif
