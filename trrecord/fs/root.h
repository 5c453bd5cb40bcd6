/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Where on the host a path lies. With --root that is in the root's folder, but for the mounts: the
 * working directory and the writable folders, which keep their place.
 */
#ifndef TRRECORD_FS_ROOT_H
#define TRRECORD_FS_ROOT_H

#include <glib.h>
#include <stdbool.h>
#include <sys/stat.h>

#define REC_MAX_SYMLINKS 40 /* in one path, as in Linux */

/* What follows `dir` in `path`: "" or "/name...". NULL if the path lies elsewhere. */
const char *rec_path_below(const char *dir, const char *path);

/* All are real paths. The first mount is the working directory. NULL is the host's own root. */
void rec_root_use(const char *folder, const char *const *mounts);

/* These take an absolute path with no link in it. */
/* The folder that the path starts from, or NULL for the host's "/". */
const char *rec_root_folder_of(const char *path);
/* Adds the names by which this directory leads to a mount, and says whether there are any. */
bool rec_root_leads_to_mounts(const char *path, GPtrArray *names);

/* The mode that the guest sees, which is the same whoever unpacked the root. 0 if it is left out.
 */
mode_t rec_root_mode(mode_t mode);

/* These follow links as the guest would, and return a new string. */
/* NULL if the links loop. */
char *rec_root_resolve(const char *path);
/* What the host's own calls need, to reach the file that the guest has at this path. */
char *rec_root_host_path(const char *path);

/* Resolves `path` as if `folder` were "/". NULL if the links loop. */
char *rec_resolve_within(const char *folder, const char *path);

#endif
