/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The real host, behind the calls of host.h that a journal may answer. Each is as its namesake. */
#ifndef TRRECORD_FS_DISK_H
#define TRRECORD_FS_DISK_H

#include <errno.h>

#include "host.h"

static inline int64_t rec_checked(int64_t result)
{
    return result < 0 ? -errno : result;
}

int rec_disk_resolve(const char *path, char **real);
int rec_disk_stat(const char *path, struct stat *status, char **target);
int rec_disk_list(const char *path, GPtrArray *names);
int rec_disk_open(const char *path, bool for_writing);
int rec_disk_reopen(int fd, bool for_writing);
int rec_disk_create(const char *path, mode_t mode);
int rec_disk_install_copy(const char *path, int from, mode_t mode);
int rec_disk_install_symlink(const char *path, const char *target);
int rec_disk_make(const char *path, mode_t mode, const char *target);
int rec_disk_link(const char *from, const char *to);
int rec_disk_rename(const char *from, const char *to, unsigned flags);
int rec_disk_remove(const char *path, bool is_directory);
int rec_disk_set_mode(const char *path, int fd, mode_t mode);
int rec_disk_set_times(const char *path, int fd, const struct timespec times[2]);
int64_t rec_disk_append(int fd, const void *data, size_t nbytes, int64_t *offset);
int rec_disk_truncate(int fd, int64_t nbytes);

#endif
