/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The contents of many files, end to end in one unnamed file. A failure is a negative errno. */
#ifndef TRRECORD_FS_SPOOL_H
#define TRRECORD_FS_SPOOL_H

#include "host.h"

#define TR_SPOOL_CHUNK_NBYTES 65536

struct tr_spool {
    int fd; /* negative if it could not be made */
    int64_t nbytes;
};

struct tr_extent {
    int64_t offset, nbytes;
    char sha256[65];
};

/* Gives up to `room` bytes from `offset`, which only grows, and returns how many; 0 at the end. */
typedef int64_t tr_source_fn(void *context, void *data, size_t room, int64_t offset);

void tr_spool_init(struct tr_spool *spool);
void tr_spool_clear(struct tr_spool *spool);
int tr_spool_add(struct tr_spool *spool, tr_source_fn *source, void *context,
                 struct tr_extent *extent);
int tr_spool_add_file(struct tr_spool *spool, int fd, struct tr_extent *extent);
/* Reads as pread(2) would from the file itself. */
int64_t tr_spool_read(const struct tr_spool *spool, const struct tr_extent *extent, void *data,
                      size_t nbytes, int64_t offset);
/* Returns the descriptor of a new unnamed file with these contents. */
int tr_spool_extract(const struct tr_spool *spool, const struct tr_extent *extent);

#endif
