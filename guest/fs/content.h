/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The contents of regular files. A failure is a negative errno. */
#ifndef TR_FS_CONTENT_H
#define TR_FS_CONTENT_H

#include "tree.h"

/* `flags` are those of open(2). Each success needs a tr_content_close(). */
int tr_content_open(struct tr_fs *fs, struct tr_node *node, unsigned flags);
void tr_content_close(struct tr_node *node);
/* Closes the descriptors that nothing needs any more. */
void tr_content_settle(struct tr_node *node);
/* Call before a name is removed, so that a program or library can still be read afterwards. */
void tr_content_retain_code(struct tr_fs *fs, struct tr_node *node);

/* A descriptor that lasts until the next tr_content_settle(). */
int tr_content_reader(struct tr_node *node);
/* Gives the node contents of its own, apart from the host's file. */
int tr_content_detach(struct tr_node *node, bool keep_data);

int64_t tr_content_read(struct tr_node *node, void *data, size_t nbytes, uint64_t offset);
int64_t tr_content_write(struct tr_fs *fs, struct tr_node *node, const void *data, size_t nbytes,
                         uint64_t offset);
/* For pages of a mapping: the program hears of no failure, so the user is told. */
int64_t tr_content_write_back(struct tr_fs *fs, struct tr_node *node, const void *data,
                              size_t nbytes, uint64_t offset);
int tr_content_truncate(struct tr_fs *fs, struct tr_node *node, uint64_t nbytes);
int tr_content_allocate(struct tr_fs *fs, struct tr_node *node, unsigned mode, uint64_t offset,
                        uint64_t nbytes);
int tr_content_sync(struct tr_node *node);

#endif
