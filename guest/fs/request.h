/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* One FUSE request, and what answers each kind. An answer returns 0 or a negative errno. */
#ifndef TR_FS_REQUEST_H
#define TR_FS_REQUEST_H

#include <linux/fuse.h>

#include "change.h"

struct tr_request {
    struct tr_fs *fs;
    struct tr_place place; /* what the header names */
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
    struct tr_node *outdated; /* a directory whose attributes the guest must stop trusting */
};

/* serve.c */
int tr_request_place(const struct tr_fs *fs, uint64_t nodeid, struct tr_place *place);
uint64_t tr_request_nodeid(struct tr_fs *fs, struct tr_place place);
const char *tr_request_take_string(struct tr_request *request);
int tr_request_take_name(struct tr_request *request, struct tr_place dir, struct tr_name *name);
int tr_request_reply(struct tr_request *request, const void *data, size_t nbytes);

/* serve_names.c */
int tr_reply_entry(struct tr_request *request, struct tr_place place);
int tr_serve_lookup(struct tr_request *request);
int tr_serve_getattr(struct tr_request *request);
int tr_serve_setattr(struct tr_request *request);
int tr_serve_access(struct tr_request *request);
int tr_serve_readlink(struct tr_request *request);
int tr_serve_symlink(struct tr_request *request);
int tr_serve_mknod(struct tr_request *request);
int tr_serve_mkdir(struct tr_request *request);
int tr_serve_link(struct tr_request *request);
int tr_serve_unlink(struct tr_request *request);
int tr_serve_rmdir(struct tr_request *request);
int tr_serve_rename(struct tr_request *request);

/* serve_handles.c */
void tr_handle_free(void *handle);
void tr_retry_end(void *node);
int tr_serve_open(struct tr_request *request);
int tr_serve_create(struct tr_request *request);
int tr_serve_read(struct tr_request *request);
int tr_serve_write(struct tr_request *request);
int tr_serve_fallocate(struct tr_request *request);
int tr_serve_fsync(struct tr_request *request);
int tr_serve_opendir(struct tr_request *request);
int tr_serve_readdir(struct tr_request *request);
int tr_serve_release(struct tr_request *request);

#endif
