/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Every access of the file server to the host. Paths are absolute, with no "." or "..", and no
 * symbolic link in them is followed. A failure is a negative errno.
 */
#ifndef TR_FS_HOST_H
#define TR_FS_HOST_H

#include <glib.h>
#include <nettle/sha2.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/stat.h>

struct tr_file;
struct tr_journal;

/* From now on the host's answers go into this journal, or come from it. NULL for none. */
void tr_host_use_journal(struct tr_journal *journal);
/* From now on long hashes and copies fail with EINTR while `must_stop`, unless NULL, says yes. */
void tr_host_stop_when(bool (*must_stop)(void));
/* For such a loop, when it has done this much. */
bool tr_host_must_stop(int64_t done_nbytes);

/* The one call that follows links: for the names that the user gave. The caller frees `*real`. */
int tr_host_resolve(const char *path, char **real);
/* Raises the limit as far as it goes, the first time. */
unsigned tr_host_max_descriptors(void);

/* For a symbolic link, also sets `*target`, which the caller frees. */
int tr_host_stat(const char *path, struct stat *status, char **target);
/* Fills an empty array with the names that are wanted, sorted. */
int tr_host_list(const char *path, bool (*is_wanted)(void *context, const char *name),
                 void *context, GPtrArray *names);

/* Returns 0 if the file that was opened is the one expected, or else the error to fail with. */
typedef int tr_check_fn(void *context, int fd);

/* These only ever open a regular file. `check` may be NULL. */
int tr_host_open(const char *path, bool for_writing, tr_check_fn *check, void *context,
                 struct tr_file **file);
int tr_host_reopen(struct tr_file *file, bool for_writing, tr_check_fn *check, void *context);
/* After ESTALE: takes the file as it is now, which is `*file` or, if that is NULL, at `path`. */
int tr_host_renew(const char *path, bool for_writing, struct tr_file **file, struct stat *status);
int tr_host_create(const char *path, mode_t mode, struct tr_file **file);
/* Replaces `path` at once by a copy of `from`. */
int tr_host_install_copy(const char *path, int from, mode_t mode, struct tr_file **file);
int tr_host_truncate(struct tr_file *file, int64_t nbytes);

int tr_host_install_symlink(const char *path, const char *target);
/* Makes a directory, a FIFO, a socket or a symbolic link to `target`. */
int tr_host_make(const char *path, mode_t mode, const char *target);
int tr_host_link(const char *from, const char *to);
int tr_host_rename(const char *from, const char *to, unsigned flags);
int tr_host_remove(const char *path, bool is_directory);
/* These two act on `fd` when `path` is NULL. */
int tr_host_set_mode(const char *path, int fd, mode_t mode);
int tr_host_set_times(const char *path, int fd, const struct timespec times[2]);

int tr_host_duplicate(int fd);
int tr_host_create_unnamed(void);
int64_t tr_host_size(int fd);
int64_t tr_host_read(int fd, void *data, size_t nbytes, int64_t offset);
int64_t tr_host_write(int fd, const void *data, size_t nbytes, int64_t offset);
/* `*offset` is where the file is thought to end, and becomes where the data went. */
int64_t tr_host_append(int fd, const void *data, size_t nbytes, int64_t *offset);
int tr_host_write_all(int fd, const void *data, size_t nbytes, int64_t offset);
int tr_host_copy(int from, int to);
int tr_host_allocate(int fd, int mode, int64_t offset, int64_t nbytes);
int tr_host_sync(int fd);
/* These two leave "" after a failure. */
int tr_host_hash(int fd, char sha256[65]);
int tr_host_hash_start(int fd, int64_t end, char sha256[65]);
void tr_host_finish_hash(struct sha256_ctx *context, char sha256[65]);
/* Closes `*fd`, if it is open, and sets it to -1. */
int tr_host_close(int *fd);
#define TR_AUTO_CLOSE __attribute__((cleanup(tr_host_close)))

#endif
