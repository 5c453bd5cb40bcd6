/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Serves the host's files to the guest, in the FUSE protocol, with nothing of the host's own
 * state showing but names, modes and contents. The guest is not trusted. */
#ifndef TRRECORD_FS_FS_H
#define TRRECORD_FS_FS_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>
#include <time.h>

#include "guest/protocol/files.h"

struct rec_fs;
struct rec_journal;

struct rec_fs_options {
    const char *working_dir;
    const char *const *writable_dirs; /* NULL-terminated */
    const char *const *hidden_files;  /* NULL-terminated; they need not exist yet */
    const char *const *pinned_dirs;   /* NULL-terminated; they cannot be renamed or removed */
    struct rec_journal *journal;      /* or NULL; borrowed. One server at a time may have one. */
    int stdin_fd;                     /* a regular file to show as TR_GUEST_STDIN, or -1 */
    bool spares_host;                 /* changes stay in the guest even in the writable folders */
    bool shows_times;                 /* of the host's files, to every program */
    bool is_format_1; /* the journal's: files under /usr have real times, and no others have */
    /* Or NULL. While it says yes, no large file is hashed or copied: an input opens but is not
     * listed, and a request that needs a copy fails with EINTR. */
    bool (*must_stop)(void);
};

/* On failure returns NULL and sets `*error` to a message that the caller frees. */
struct rec_fs *rec_fs_new(const struct rec_fs_options *options, char **error);
void rec_fs_free(struct rec_fs *fs);

/*
 * Answers one request, as read from /dev/fuse at the guest's time `now`. `reply` has room for
 * TR_FS_MAX_MESSAGE_NBYTES. Returns the reply's length, or 0 for a request that takes none.
 * After TR_FS_USE_OWNERS, notices for the guest's kernel may follow the reply, and count in that.
 */
size_t rec_fs_serve(struct rec_fs *fs, struct timespec now, const void *request,
                    size_t request_nbytes, void *reply);
/* Writes the append that may be waiting for its second half. Call when the guest does anything
 * other than ask for files. */
void rec_fs_flush(struct rec_fs *fs);

/* A new descriptor for the file that the guest knows by this inode number, or -1. The hash is ""
 * if `must_stop` cut it short. */
int rec_fs_open_inode(struct rec_fs *fs, uint64_t inode, char sha256[65]);
/* A new descriptor for what the guest now sees at this absolute path, or -1. */
int rec_fs_open_path(struct rec_fs *fs, const char *guest_path);
/* The uint32_t PID of each /tmp/perf-PID.map that the guest has made, in order. */
GArray *rec_fs_perf_maps(const struct rec_fs *fs);
/* The name for a trace: "prog" or "../lib/x.so" for a path that passes through TR_GUEST_CWD or
 * its parents, and otherwise the same path. The caller frees it. */
char *rec_fs_portable_path(const char *guest_path);

/* Each returns a new array of strings, in an order that depends only on the guest's requests. */
/* "SHA256 PATH" for each host file that was opened for reading, as it then was. */
GPtrArray *rec_fs_inputs(const struct rec_fs *fs);
/* Paths whose changes stayed in the guest, but for temporary files and perf maps. */
GPtrArray *rec_fs_lost_changes(const struct rec_fs *fs);
/* "PATH (REASON)" for each file with a failed write that no system call of the program's made. */
GPtrArray *rec_fs_failed_writes(const struct rec_fs *fs);
/* Files that were read after they had changed while open, and so may have been seen half new. */
GPtrArray *rec_fs_unsteady_files(const struct rec_fs *fs);
/* Copies whose time a build tool asked for, but that were made while times were still fixed. */
GPtrArray *rec_fs_timeless_files(const struct rec_fs *fs);
/* The host's paths of the hidden files that the guest asked for. */
GPtrArray *rec_fs_sought_files(const struct rec_fs *fs);
/* Host devices, FIFOs and sockets that the guest tried to open. */
GPtrArray *rec_fs_refused_files(const struct rec_fs *fs);

#endif
