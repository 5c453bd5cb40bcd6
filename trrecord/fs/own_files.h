/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * The files of /etc that are the guest's own. They take the place of the host's on the disk,
 * below a journal, so a bundle keeps whichever its run saw.
 */
#ifndef TRRECORD_FS_OWN_FILES_H
#define TRRECORD_FS_OWN_FILES_H

#include <glib.h>
#include <stdbool.h>
#include <sys/types.h>

#define REC_OWN_DIR "/etc"
#define REC_HOSTS_NAME "hosts"
#define REC_LOADER_CACHE_NAME "ld.so.cache"

bool rec_own_is_name(const char *name);
/* A new descriptor, always of the same file, or a negative errno: ENOENT for any other path. */
int rec_own_open(const char *path);
/* A file in memory, or a negative errno. */
int rec_own_make(const void *data, size_t nbytes, mode_t mode);

#endif
