/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The contents of many files, end to end in one unnamed file. A failure is a negative errno. */
#ifndef TRRECORD_FS_SPOOL_H
#define TRRECORD_FS_SPOOL_H

#include "host.h"

#define REC_SPOOL_CHUNK_NBYTES 65536

struct rec_spool {
    int fd; /* negative if it could not be made */
    int64_t nbytes;
};

struct rec_extent {
    int64_t offset, nbytes;
    char sha256[65];
};

/* Gives up to `room` bytes from `offset`, which only grows, and returns how many; 0 at the end. */
typedef int64_t rec_source_fn(void *context, void *data, size_t room, int64_t offset);

void rec_spool_init(struct rec_spool *spool);
void rec_spool_clear(struct rec_spool *spool);
int rec_spool_add(struct rec_spool *spool, rec_source_fn *source, void *context,
                  struct rec_extent *extent);
int rec_spool_add_file(struct rec_spool *spool, int fd, struct rec_extent *extent);
/* Reads as pread(2) would from the file itself. */
int64_t rec_spool_read(const struct rec_spool *spool, const struct rec_extent *extent, void *data,
                       size_t nbytes, int64_t offset);
/* Returns the descriptor of a new unnamed file with these contents. */
int rec_spool_extract(const struct rec_spool *spool, const struct rec_extent *extent);

#endif
