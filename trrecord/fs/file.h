/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * A regular file that the server holds. The guest can hold more of them than a process may have
 * descriptors, so those that were used longest ago give theirs up until they are needed again.
 * Neither the guest nor a journal can tell. A failure is a negative errno.
 */
#ifndef TRRECORD_FS_FILE_H
#define TRRECORD_FS_FILE_H

#include "spool.h"

struct rec_file {
    struct rec_saved_file *saved; /* what a journal knows it as, or NULL */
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
    struct rec_extent shelved;
    int close_error;
};

/* Takes over the descriptor. */
struct rec_file *rec_file_new(int fd);
int rec_file_new_unnamed(struct rec_file **file);
/* Takes over the descriptor of an unnamed file, or passes on the failure to make one. */
int rec_file_adopt_unnamed(int fd, struct rec_file **file);
struct rec_file *rec_file_ref(struct rec_file *file);
/* Lets go of `*file`, if any, and sets it to NULL. Returns what close(2) had to report. */
int rec_file_drop(struct rec_file **file);

/* Opens it for this access too, unless it is already. */
int rec_file_allow(struct rec_file *file, bool for_writing);
/* These two give a descriptor that lasts until rec_files_trim(). */
int rec_file_descriptor(struct rec_file *file, bool for_writing);
int rec_file_any_descriptor(struct rec_file *file);
/* Says that the guest has closed it. `file` may be NULL. */
void rec_file_rest(struct rec_file *file);
/* Takes descriptors away until few enough are left. */
void rec_files_trim(void);

#endif
