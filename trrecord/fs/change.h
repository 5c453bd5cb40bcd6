/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Changes to names, modes and times: made on the host in the writable folders, and only in the
 * tree elsewhere. A failure is a negative errno, and changes nothing.
 */
#ifndef TRRECORD_FS_CHANGE_H
#define TRRECORD_FS_CHANGE_H

#include "tree.h"

/* A valid name in a directory that exists. */
struct rec_name {
    struct rec_position dir;
    const char *text;
};

/* `target` is for a symbolic link. After making a regular file, call rec_content_settle(). */
int rec_change_make(struct rec_fs *fs, struct rec_name name, mode_t mode, const char *target,
                    struct rec_node **made);
int rec_change_link(struct rec_fs *fs, struct rec_node *node, struct rec_name name);
int rec_change_remove(struct rec_fs *fs, struct rec_name name, bool is_directory);
/* `flags` are those of renameat2(2). */
int rec_change_rename(struct rec_fs *fs, struct rec_name from, struct rec_name to, unsigned flags);
int rec_change_mode(struct rec_fs *fs, struct rec_node *node, mode_t mode);
/* `times` are those of utimensat(2). */
int rec_change_times(struct rec_fs *fs, struct rec_node *node, const struct timespec times[2]);

#endif
