/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Whether a host file still holds what the guest takes it to hold. Times and inode numbers differ
 * between hosts, so wherever size and hash can tell, they only say when to look.
 */
#ifndef TR_FS_VERSION_H
#define TR_FS_VERSION_H

#include <stdbool.h>
#include <sys/stat.h>

struct tr_node;

struct tr_version {
    ino_t inode;
    off_t nbytes;
    struct timespec mtime, ctime;
    bool lacks_mtime; /* the guest has set it since */
    bool is_outdated; /* another process has written since */
};

struct tr_version tr_version_of(const struct stat *status);
/* Call before reading or changing the node's contents, to notice what others have written. */
void tr_version_watch(struct tr_node *node);
/* Call after changing them. */
void tr_version_note(struct tr_node *node);
/* A tr_check_fn: ESTALE unless `fd` has the node's contents. If it has, it is the new version. */
int tr_version_check(void *node, int fd);
/* Another: ENOENT if the node is open, and its name no longer leads to that file. */
int tr_version_check_name(void *node, int fd);
int tr_version_check_both(void *node, int fd);

#endif
