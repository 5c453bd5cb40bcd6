/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Changes the contents of regular files. A failure is a negative errno. */
#ifndef TRRECORD_FS_WRITE_H
#define TRRECORD_FS_WRITE_H

#include "tree.h"

/* These three return how much was written. */
int64_t rec_write_at(struct rec_fs *fs, struct rec_node *node, const void *data, size_t nbytes,
                     uint64_t offset);
/* For pages of a mapping: the program hears of no failure, so the user is told. */
int64_t rec_write_back(struct rec_fs *fs, struct rec_node *node, const void *data, size_t nbytes,
                       uint64_t offset);
/* At the end of the host's file, wherever that is by now. It may wait for rec_fs_flush(). */
int64_t rec_write_append(struct rec_fs *fs, struct rec_node *node, const void *data, size_t nbytes);

int rec_write_truncate(struct rec_fs *fs, struct rec_node *node, uint64_t nbytes);
int rec_write_allocate(struct rec_fs *fs, struct rec_node *node, unsigned mode, uint64_t offset,
                       uint64_t nbytes);
int rec_write_sync(struct rec_node *node);

#endif
