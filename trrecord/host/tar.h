/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A bundle as a tar file. Its members are unpacked into a spool, so no name in it is ever made. */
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

/* Returns NULL, or why no bundle can have this name. */
const char *rec_tar_check_name(const char *name);

/* These return NULL, or a message that the caller frees. */
/* The end of `name` chooses the compression. */
char *rec_tar_write(int fd, const char *name, const struct rec_spool *spool, const GArray *members);
char *rec_tar_read(int fd, struct rec_spool *spool, GArray *members);

#endif
