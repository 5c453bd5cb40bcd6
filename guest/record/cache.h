/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Keeps a snapshot of each machine, so that it boots once. Any number of runs may share it. */
#ifndef TR_RECORD_CACHE_H
#define TR_RECORD_CACHE_H

#include "emulator.h"

struct tr_snapshot {
    char *dir;
    bool is_temporary; /* the cache could not take it */
};

/* Finds or makes the machine's snapshot. Success is TR_STOP_SNAPSHOT. */
struct tr_finish tr_cache_get(const struct tr_machine *machine, struct tr_snapshot *snapshot);
/* After a failed run: looks for damage that no file's times show, such as a disk's, and says so. */
void tr_cache_blame(const struct tr_snapshot *snapshot);
/* Follows every tr_cache_get(). */
void tr_cache_release(struct tr_snapshot *snapshot);

#endif
