/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Keeps a snapshot of each machine, so that it boots once. Any number of runs may share it. */
#ifndef TRRECORD_MACHINE_CACHE_H
#define TRRECORD_MACHINE_CACHE_H

#include "emulator.h"

struct rec_snapshot {
    char *dir;
    bool is_temporary; /* the cache could not take it */
};

/* The caller frees it. Unpacked roots are kept there too. */
char *rec_cache_dir(void);
/* Before something is added: makes the directory, and removes what has long gone unused. */
void rec_cache_prepare(void);

/* Finds or makes the machine's snapshot. Success is TR_STOP_SNAPSHOT. */
struct rec_finish rec_cache_get(const struct rec_machine *machine, struct rec_snapshot *snapshot);
/* After a failed run: looks for damage that no file's times show, such as a disk's, and says so. */
void rec_cache_blame(const struct rec_snapshot *snapshot);
/* Follows every rec_cache_get(). */
void rec_cache_release(struct rec_snapshot *snapshot);

#endif
