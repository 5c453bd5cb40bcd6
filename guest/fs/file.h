/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * A regular file that the server holds. The guest can hold more of them than a process may have
 * descriptors, so those that were used longest ago give theirs up until they are needed again.
 * Neither the guest nor a journal can tell. A failure is a negative errno.
 */
#ifndef TR_FS_FILE_H
#define TR_FS_FILE_H

#include "spool.h"

struct tr_file {
    struct tr_saved_file *saved; /* what a journal knows it as, or NULL */
    /* Gives the host's path now, as a new string, or NULL. */
    char *(*locate)(const void *owner);
    const void *owner;
    bool is_unnamed; /* so its contents can move to another inode */
    bool is_shared;  /* with a descriptor elsewhere, so it must keep its own */

    /* The rest is private. Each pair is for reading and for writing. */
    int fds[2];
    bool allows[2];
    unsigned nrefs;
    GQueue *queue; /* NULL while it has no descriptor */
    GList link;
    dev_t device;
    ino_t inode;
    struct tr_extent shelved;
    int close_error;
};

/* Takes over the descriptor. */
struct tr_file *tr_file_new(int fd);
int tr_file_new_unnamed(struct tr_file **file);
/* Takes over the descriptor of an unnamed file, or passes on the failure to make one. */
int tr_file_adopt_unnamed(int fd, struct tr_file **file);
struct tr_file *tr_file_ref(struct tr_file *file);
/* Lets go of `*file`, if any, and sets it to NULL. Returns what close(2) had to report. */
int tr_file_drop(struct tr_file **file);

/* Opens it for this access too, unless it is already. */
int tr_file_allow(struct tr_file *file, bool for_writing);
/* These two give a descriptor that lasts until tr_files_trim(). */
int tr_file_descriptor(struct tr_file *file, bool for_writing);
int tr_file_any_descriptor(struct tr_file *file);
/* Says that the guest has closed it. `file` may be NULL. */
void tr_file_rest(struct tr_file *file);
/* Takes descriptors away until few enough are left. */
void tr_files_trim(void);

#endif
