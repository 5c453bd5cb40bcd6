/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Tar files. A bundle's members are unpacked into a spool, so no name in it is ever made. */
#ifndef TRRECORD_HOST_TAR_H
#define TRRECORD_HOST_TAR_H

#include "trrecord/fs/spool.h"

struct rec_member {
    char *name;
    mode_t mode;
    struct rec_extent contents;
};

/* An array of struct rec_member that frees their names. */
GArray *rec_members_new(void);
void rec_members_add(GArray *members, const char *name, mode_t mode, struct rec_extent contents);
/* Copies a file of the host's. Returns NULL, or a message that the caller frees. */
char *rec_members_add_file(GArray *members, struct rec_spool *spool, const char *path,
                           const char *name, bool may_execute);

/* Returns NULL, or why no bundle can have this name. */
const char *rec_tar_check_name(const char *name);

/* These return NULL, or a message that the caller frees. */
/* The end of `name` chooses the compression. */
char *rec_tar_write(int fd, const char *name, const struct rec_spool *spool, const GArray *members);
char *rec_tar_read(int fd, struct rec_spool *spool, GArray *members);

struct archive;
struct archive_entry;
typedef char *rec_member_fn(void *context, struct archive *archive, struct archive_entry *entry);
/* Stops at the first message. The file may be compressed. Only `needs_end` asks for tar's last
 * block. */
char *rec_tar_each(int fd, bool needs_end, rec_member_fn *take, void *context);
/* Why the archive's last call failed. */
char *rec_tar_failure(struct archive *archive);

/* Whether a member's name has a "..". */
bool rec_tar_climbs(const char *name);

#endif
