/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Opens, copies and reads the contents of regular files. A failure is a negative errno. */
#ifndef TR_FS_CONTENT_H
#define TR_FS_CONTENT_H

#include "tree.h"

/*
 * `flags` are those of open(2). Each success needs a tr_content_close(). Unless the node
 * `is_fresh`, ESTALE says that the guest's kernel must first learn its new size.
 */
int tr_content_open(struct tr_fs *fs, struct tr_node *node, unsigned flags, bool is_fresh);
/* Keeps whatever gets opened for the node, until tr_content_close(). */
void tr_content_hold(struct tr_node *node);
void tr_content_close(struct tr_node *node);
/* Lets go of the files that nothing needs any more. */
void tr_content_settle(struct tr_node *node);
/* Call before a name is removed, so that what is open or was run can still be read afterwards. */
void tr_content_prepare_removal(struct tr_fs *fs, struct tr_node *node);

/* Takes over a host file that is open for both reading and writing, as the node's contents. */
void tr_content_adopt(struct tr_node *node, struct tr_file *file);
/* Opens the host's file. If another process has changed it, the node takes the new contents. */
int tr_content_update(struct tr_fs *fs, struct tr_node *node, bool for_writing);
/* Gives the node contents of its own, apart from the host's file. */
int tr_content_detach(struct tr_fs *fs, struct tr_node *node, bool keep_data);

/* These give a descriptor that lasts until tr_content_settle() or the request's end. */
int tr_content_reader(struct tr_node *node);
/* The only way to a writable one: the host's own file only in a writable place. */
int tr_content_writer(struct tr_fs *fs, struct tr_node *node, bool keep_data);
/* Of the host's file, if that is open. Call before its mode changes, too. */
int tr_content_host_descriptor(struct tr_node *node);

int64_t tr_content_read(struct tr_node *node, void *data, size_t nbytes, uint64_t offset);

#endif
