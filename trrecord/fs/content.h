/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Opens, copies and reads the contents of regular files. A failure is a negative errno. */
#ifndef TRRECORD_FS_CONTENT_H
#define TRRECORD_FS_CONTENT_H

#include "tree.h"

/*
 * `flags` are those of open(2). Each success needs a rec_content_close(). Unless the node
 * `is_fresh`, ESTALE says that the guest's kernel must first learn its new size.
 */
int rec_content_open(struct rec_fs *fs, struct rec_node *node, unsigned flags, bool is_fresh);
/* Keeps whatever gets opened for the node, until rec_content_close(). */
void rec_content_hold(struct rec_node *node);
void rec_content_close(struct rec_node *node);
/* Lets go of the files that nothing needs any more. */
void rec_content_settle(struct rec_node *node);
/* Call before a name is removed, so that what is open or was run can still be read afterwards. */
void rec_content_prepare_removal(struct rec_fs *fs, struct rec_node *node);

/* Takes over a host file that is open for both reading and writing, as the node's contents. */
void rec_content_adopt(struct rec_node *node, struct rec_file *file);
/* Opens the host's file. If another process has changed it, the node takes the new contents. */
int rec_content_update(struct rec_fs *fs, struct rec_node *node, bool for_writing);
/* Gives the node contents of its own, apart from the host's file. */
int rec_content_detach(struct rec_fs *fs, struct rec_node *node, bool keep_data);

/* These give a descriptor that lasts until rec_content_settle() or the request's end. */
int rec_content_reader(struct rec_node *node);
/* The only way to a writable one: the host's own file only in a writable folder. */
int rec_content_writer(struct rec_fs *fs, struct rec_node *node, bool keep_data);
/* Of the host's file, if that is open. Call before its mode changes, too. */
int rec_content_host_descriptor(struct rec_node *node);

int64_t rec_content_read(struct rec_node *node, void *data, size_t nbytes, uint64_t offset);

#endif
