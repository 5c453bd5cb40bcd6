/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Changes to names, modes and times: made on the host in the writable places, and only in the
 * tree elsewhere. A failure is a negative errno, and changes nothing.
 */
#ifndef TRRECORD_FS_CHANGE_H
#define TRRECORD_FS_CHANGE_H

#include "tree.h"

/* A valid name in a directory that exists. */
struct tr_name {
    struct tr_place dir;
    const char *text;
};

/* `target` is for a symbolic link. After making a regular file, call tr_content_settle(). */
int tr_change_make(struct tr_fs *fs, struct tr_name name, mode_t mode, const char *target,
                   struct tr_node **made);
int tr_change_link(struct tr_fs *fs, struct tr_node *node, struct tr_name name);
int tr_change_remove(struct tr_fs *fs, struct tr_name name, bool is_directory);
/* `flags` are those of renameat2(2). */
int tr_change_rename(struct tr_fs *fs, struct tr_name from, struct tr_name to, unsigned flags);
int tr_change_mode(struct tr_fs *fs, struct tr_node *node, mode_t mode);
/* `times` are those of utimensat(2). */
int tr_change_times(struct tr_fs *fs, struct tr_node *node, const struct timespec times[2]);

#endif
