/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * All that a run learned of the host's files: the answers to its calls by name, and each opened
 * file as it was when first opened. A replay gets these in place of the host.
 */
#ifndef TRRECORD_FS_JOURNAL_H
#define TRRECORD_FS_JOURNAL_H

#include "answers.h"
#include "file.h"

struct rec_saved_file {
    int number; /* its place in `files` */
    char *path;
    mode_t mode;
    int64_t nbytes;
    bool was_read; /* with its first contents in it; otherwise only its size matters */
    struct rec_extent contents;

    /* While recording. */
    bool is_copied, was_emptied, was_written;
    struct timespec mtime;

    struct rec_file *stand_in; /* in a replay, once it has been opened */
};

struct rec_journal {
    bool is_replay;
    struct rec_answers answers;
    struct rec_spool spool;
    GPtrArray *files;        /* of struct rec_saved_file */
    GHashTable *by_inode;    /* the same, while recording */
    GHashTable *link_groups; /* a number for each inode that has several names */
    int error;               /* the spool's first failure, as a negative errno */
};

void rec_journal_init(struct rec_journal *journal, bool is_replay);
void rec_journal_clear(struct rec_journal *journal);

struct rec_saved_file *rec_journal_add(struct rec_journal *journal, const char *path, mode_t mode,
                                       int64_t nbytes);

/* While recording: call with each new descriptor of a host's file, before it is used. */
struct rec_saved_file *rec_journal_save(struct rec_journal *journal, const char *path, int fd,
                                        bool for_writing);
/* The same for a file that is open already. */
void rec_journal_note_use(struct rec_journal *journal, struct rec_saved_file *file, int fd,
                          bool for_writing);
/* The same for a file that the run made. */
struct rec_saved_file *rec_journal_save_new(struct rec_journal *journal, const char *path, int fd);
/* Call when another process has changed the file, so that it is saved anew. */
void rec_journal_forget(struct rec_journal *journal, int fd);
/* Counts up from 1, so that the host's inode numbers leave no mark. */
unsigned rec_journal_link_group(struct rec_journal *journal, const struct stat *status);
/* Whether a process outside the guest has changed the file since it was saved. */
bool rec_journal_is_outdated(const struct rec_journal *journal, const struct rec_saved_file *file);

/* In a replay: the unnamed file that stands for this one, to be dropped. Or a negative errno. */
int rec_journal_restore(struct rec_journal *journal, int number, struct rec_file **stand_in);

#endif
