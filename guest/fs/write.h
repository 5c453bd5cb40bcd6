/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Changes the contents of regular files. A failure is a negative errno. */
#ifndef TR_FS_WRITE_H
#define TR_FS_WRITE_H

#include "tree.h"

/* These three return how much was written. */
int64_t tr_write_at(struct tr_fs *fs, struct tr_node *node, const void *data, size_t nbytes,
                    uint64_t offset);
/* For pages of a mapping: the program hears of no failure, so the user is told. */
int64_t tr_write_back(struct tr_fs *fs, struct tr_node *node, const void *data, size_t nbytes,
                      uint64_t offset);
/* At the end of the host's file, wherever that is by now. It may wait for tr_fs_flush(). */
int64_t tr_write_append(struct tr_fs *fs, struct tr_node *node, const void *data, size_t nbytes);

int tr_write_truncate(struct tr_fs *fs, struct tr_node *node, uint64_t nbytes);
int tr_write_allocate(struct tr_fs *fs, struct tr_node *node, unsigned mode, uint64_t offset,
                      uint64_t nbytes);
int tr_write_sync(struct tr_node *node);

#endif
