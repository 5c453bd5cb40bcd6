/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* One FUSE request, and what answers each kind. An answer returns 0 or a negative errno. */
#ifndef TRRECORD_FS_REQUEST_H
#define TRRECORD_FS_REQUEST_H

#include <linux/fuse.h>

#include "change.h"

struct rec_fs_request {
    struct rec_fs *fs;
    struct rec_position position; /* what the header names */
    uint32_t thread;
    union { /* the fixed part, zero beyond what this kind has */
        struct fuse_init_in init;
        struct fuse_setattr_in setattr;
        struct fuse_access_in access;
        struct fuse_mknod_in mknod;
        struct fuse_mkdir_in mkdir;
        struct fuse_rename2_in rename;
        struct fuse_link_in link;
        struct fuse_create_in create;
        struct fuse_open_in open;
        struct fuse_read_in read;
        struct fuse_write_in write;
        struct fuse_fallocate_in fallocate;
        struct fuse_fsync_in fsync;
        struct fuse_release_in release;
    } in;
    const char *rest; /* names or data */
    size_t rest_nbytes;
    char *out; /* has room for TR_FS_MAX_DATA_NBYTES */
    size_t out_nbytes;
    struct rec_node *outdated; /* a directory whose attributes the guest must stop trusting */
};

/* serve.c */
int rec_request_position(const struct rec_fs *fs, uint64_t nodeid, struct rec_position *position);
uint64_t rec_request_nodeid(struct rec_fs *fs, struct rec_position position);
const char *rec_request_take_string(struct rec_fs_request *request);
int rec_request_take_name(struct rec_fs_request *request, struct rec_position dir,
                          struct rec_name *name);
int rec_request_reply(struct rec_fs_request *request, const void *data, size_t nbytes);

/* serve_names.c */
int rec_reply_entry(struct rec_fs_request *request, struct rec_position position);
int rec_serve_lookup(struct rec_fs_request *request);
int rec_serve_getattr(struct rec_fs_request *request);
int rec_serve_setattr(struct rec_fs_request *request);
int rec_serve_access(struct rec_fs_request *request);
int rec_serve_readlink(struct rec_fs_request *request);
int rec_serve_symlink(struct rec_fs_request *request);
int rec_serve_mknod(struct rec_fs_request *request);
int rec_serve_mkdir(struct rec_fs_request *request);
int rec_serve_link(struct rec_fs_request *request);
int rec_serve_unlink(struct rec_fs_request *request);
int rec_serve_rmdir(struct rec_fs_request *request);
int rec_serve_rename(struct rec_fs_request *request);

/* serve_handles.c */
void rec_handle_free(void *handle);
void rec_retry_end(void *node);
int rec_serve_open(struct rec_fs_request *request);
int rec_serve_create(struct rec_fs_request *request);
int rec_serve_read(struct rec_fs_request *request);
int rec_serve_write(struct rec_fs_request *request);
int rec_serve_fallocate(struct rec_fs_request *request);
int rec_serve_fsync(struct rec_fs_request *request);
int rec_serve_opendir(struct rec_fs_request *request);
int rec_serve_readdir(struct rec_fs_request *request);
int rec_serve_release(struct rec_fs_request *request);

#endif
