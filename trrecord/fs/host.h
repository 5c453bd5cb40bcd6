/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Every access of the file server to the host. Paths are absolute, with no "." or "..", and no
 * symbolic link in them is followed. A failure is a negative errno.
 */
#ifndef TRRECORD_FS_HOST_H
#define TRRECORD_FS_HOST_H

#include <glib.h>
#include <nettle/sha2.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/stat.h>

struct rec_file;
struct rec_journal;

/* From now on the host's answers go into this journal, or come from it. NULL for none. */
void rec_host_use_journal(struct rec_journal *journal);
/* From now on long hashes and copies fail with EINTR while `must_stop`, unless NULL, says yes. */
void rec_host_stop_when(bool (*must_stop)(void));
/* For such a loop, when it has done this much. */
bool rec_host_must_stop(int64_t done_nbytes);

/* The one call that follows links: for the names that the user gave. The caller frees `*real`. */
int rec_host_resolve(const char *path, char **real);
/* Raises the limit as far as it goes, the first time. */
unsigned rec_host_max_descriptors(void);

/* For a symbolic link, also sets `*target`, which the caller frees. */
int rec_host_stat(const char *path, struct stat *status, char **target);
int rec_host_time(const char *path, struct timespec *time);
/* `*time` is what the host's clock said at that time of the guest's. A replay replaces it. */
int rec_host_clock(struct timespec guest_time, struct timespec *time);
/* Fills an empty array with the names that are wanted, sorted. */
int rec_host_list(const char *path, bool (*is_wanted)(void *context, const char *name),
                  void *context, GPtrArray *names);

/* Returns 0 if the file that was opened is the one expected, or else the error to fail with. */
typedef int rec_check_fn(void *context, int fd);

/* These only ever open a regular file. `check` may be NULL. */
int rec_host_open(const char *path, bool for_writing, rec_check_fn *check, void *context,
                  struct rec_file **file);
int rec_host_reopen(struct rec_file *file, bool for_writing, rec_check_fn *check, void *context);
/* After ESTALE: takes the file as it is now, which is `*file` or, if that is NULL, at `path`. */
int rec_host_renew(const char *path, bool for_writing, struct rec_file **file, struct stat *status);
int rec_host_create(const char *path, mode_t mode, struct rec_file **file);
/* Replaces `path` at once by a copy of `from`. */
int rec_host_install_copy(const char *path, int from, mode_t mode, struct rec_file **file);
int rec_host_truncate(struct rec_file *file, int64_t nbytes);

int rec_host_install_symlink(const char *path, const char *target);
/* Makes a directory, a FIFO, a socket or a symbolic link to `target`. */
int rec_host_make(const char *path, mode_t mode, const char *target);
int rec_host_link(const char *from, const char *to);
int rec_host_rename(const char *from, const char *to, unsigned flags);
int rec_host_remove(const char *path, bool is_directory);
/* These two act on `fd` when `path` is NULL. */
int rec_host_set_mode(const char *path, int fd, mode_t mode);
int rec_host_set_times(const char *path, int fd, const struct timespec times[2]);

int rec_host_duplicate(int fd);
int rec_host_create_unnamed(void);
int64_t rec_host_size(int fd);
int64_t rec_host_read(int fd, void *data, size_t nbytes, int64_t offset);
int64_t rec_host_write(int fd, const void *data, size_t nbytes, int64_t offset);
/* `*offset` is where the file is thought to end, and becomes where the data went. */
int64_t rec_host_append(int fd, const void *data, size_t nbytes, int64_t *offset);
int rec_host_write_all(int fd, const void *data, size_t nbytes, int64_t offset);
int rec_host_copy(int from, int to);
int rec_host_allocate(int fd, int mode, int64_t offset, int64_t nbytes);
int rec_host_sync(int fd);
/* These two leave "" after a failure. */
int rec_host_hash(int fd, char sha256[65]);
int rec_host_hash_start(int fd, int64_t end, char sha256[65]);
void rec_host_finish_hash(struct sha256_ctx *context, char sha256[65]);
/* Closes `*fd`, if it is open, and sets it to -1. */
int rec_host_close(int *fd);
#define REC_AUTO_CLOSE __attribute__((cleanup(rec_host_close)))

#endif
