/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Whether a host file still holds what the guest takes it to hold. Times and inode numbers differ
 * between hosts, so wherever size and hash can tell, they only say when to look.
 */
#ifndef TRRECORD_FS_VERSION_H
#define TRRECORD_FS_VERSION_H

#include <stdbool.h>
#include <sys/stat.h>

struct rec_node;

struct rec_version {
    ino_t inode;
    off_t nbytes;
    struct timespec mtime, ctime;
    bool lacks_mtime; /* the guest has set it since */
    bool is_outdated; /* another process has written since */
};

struct rec_version rec_version_of(const struct stat *status);
/* Call before reading or changing the node's contents, to notice what others have written. */
void rec_version_watch(struct rec_node *node);
/* Call after changing them. */
void rec_version_note(struct rec_node *node);
/* A rec_check_fn: ESTALE unless `fd` has the node's contents. If it has, it is the new version. */
int rec_version_check(void *node, int fd);
/* Another: ENOENT if the node is open, and its name no longer leads to that file. */
int rec_version_check_name(void *node, int fd);
int rec_version_check_both(void *node, int fd);

#endif
