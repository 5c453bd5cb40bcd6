/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A bundle as a tar file. Its members are unpacked into a spool, so no name in it is ever made. */
#ifndef TRRECORD_HOST_TAR_H
#define TRRECORD_HOST_TAR_H

#include "trrecord/fs/spool.h"

struct tr_member {
    char *name;
    mode_t mode;
    struct tr_extent contents;
};

/* An array of struct tr_member that frees their names. */
GArray *tr_members_new(void);

/* Returns NULL, or why no bundle can have this name. */
const char *tr_tar_check_name(const char *name);

/* These return NULL, or a message that the caller frees. */
/* The end of `name` chooses the compression. */
char *tr_tar_write(int fd, const char *name, const struct tr_spool *spool, const GArray *members);
char *tr_tar_read(int fd, struct tr_spool *spool, GArray *members);

#endif
