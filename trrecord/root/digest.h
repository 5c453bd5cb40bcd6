/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Hashes of a root. These return NULL, or a message; the caller frees it, or else the hash. */
#ifndef TRRECORD_ROOT_DIGEST_H
#define TRRECORD_ROOT_DIGEST_H

#include <stdbool.h>

/* Of all that the guest can learn of the folder. docs/roots.md specifies it. */
char *rec_root_digest(const char *folder, char **digest);
/* Of its files' times, which the digest leaves out and build tools see. */
char *rec_root_hash_times(const char *folder, char **hash);
/*
 * A quick one of a file's or a folder's inodes, which any change alters. Unless `*is_settled`, one
 * was so recent that the next might get the same time.
 */
char *rec_root_stamp(const char *path, char **stamp, bool *is_settled);

#endif
