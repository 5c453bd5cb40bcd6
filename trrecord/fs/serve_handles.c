/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Answers the requests about open files and directories. */
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <string.h>

#include "content.h"
#include "purpose.h"
#include "request.h"
#include "write.h"

struct listed {
    const char *name;
    struct rec_node *node;
};

struct handle {
    uint64_t id;
    struct rec_position position;
    bool writes;
    GArray *listing; /* a directory as it was when last read from its start */
};

void rec_handle_free(void *pointer)
{
    struct handle *handle = pointer;
    if (handle->listing)
        g_array_unref(handle->listing);
    else
        rec_content_close(handle->position.node);
    g_free(handle);
}

static int reply_handle(struct rec_fs_request *request, struct handle contents)
{
    struct handle *handle = g_memdup2(&contents, sizeof contents);
    handle->id = ++request->fs->last_handle;
    g_hash_table_insert(request->fs->handles, &handle->id, handle);
    bool keeps_cache = !handle->listing && !handle->position.node->has_stale_pages;
    handle->position.node->has_stale_pages = false;
    struct fuse_open_out out = { .fh = handle->id,
                                 .open_flags = keeps_cache ? FOPEN_KEEP_CACHE : 0 };
    return rec_request_reply(request, &out, sizeof out);
}

static struct rec_node *open_file(const struct rec_fs_request *request, uint64_t id,
                                  bool for_writing)
{
    const struct handle *handle = g_hash_table_lookup(request->fs->handles, &id);
    bool usable = handle && !handle->listing && (handle->writes || !for_writing);
    return usable ? handle->position.node : NULL;
}

static int reply_open(struct rec_fs_request *request, struct rec_position position, unsigned flags,
                      bool is_fresh)
{
    int error = rec_content_open(request->fs, position.node, flags, is_fresh);
    bool writes = (flags & O_ACCMODE) != O_RDONLY;
    return error ? error
                 : reply_handle(request, (struct handle){ .position = position, .writes = writes });
}

/*
 * After ESTALE the guest's kernel looks the name up and opens it again, but only once. So the
 * node keeps the host's file that it has by then, and nobody checks it until the second try.
 */
static void expect_retry(const struct rec_fs_request *request, struct rec_node *node)
{
    rec_content_hold(node);
    node->nretries++;
    g_hash_table_insert(request->fs->retries, GUINT_TO_POINTER(request->thread), node);
}

void rec_retry_end(void *pointer)
{
    struct rec_node *node = pointer;
    node->nretries--;
    rec_content_close(node);
}

static void turn_to_successor(const struct rec_fs_request *request, struct rec_node *gone)
{
    rec_node_forget(request->fs, gone);
    struct rec_entry *entry = gone->former_entry;
    if (!entry || rec_tree_load(request->fs, entry->dir, entry->name, &entry) != 0)
        return;
    expect_retry(request, entry->node);
    if (S_ISREG(entry->node->mode) && entry->node->nretries == 1)
        rec_content_update(request->fs, entry->node, false);
}

static int try_to_open(struct rec_fs_request *request)
{
    struct rec_node *node = request->position.node;
    void *thread = GUINT_TO_POINTER(request->thread);
    bool is_retry = g_hash_table_lookup(request->fs->retries, thread) == node;
    bool is_fresh = node->nretries > 0;
    expect_retry(request, node);
    if (is_fresh && !is_retry && node->has_untold_size)
        return -ESTALE;
    int error = reply_open(request, request->position, request->in.open.flags, is_fresh);
    bool is_gone = (error == -ENOENT || error == -ENXIO) && !node->special && !is_retry;
    if (is_gone)
        turn_to_successor(request, node);
    else if (error != -ESTALE || is_retry)
        g_hash_table_remove(request->fs->retries, thread);
    return is_gone ? -ESTALE : error;
}

int rec_serve_open(struct rec_fs_request *request)
{
    rec_purpose_begin_open(request->fs, request->thread, request->position.node,
                           request->in.open.flags);
    int error = try_to_open(request);
    rec_purpose_end_open(request->fs, request->thread, error);
    return error;
}

/* The guest's kernel had cached the name's absence, or another process was quicker. */
static int open_instead(const struct rec_fs_request *request, struct rec_name name)
{
    struct rec_position found;
    struct rec_entry *entry;
    if (rec_tree_find(request->fs, name.dir, name.text, &found, &entry) == 0)
        expect_retry(request, found.node);
    return -ESTALE;
}

int rec_serve_create(struct rec_fs_request *request)
{
    unsigned flags = request->in.create.flags;
    mode_t mode = request->in.create.mode & ALLPERMS;
    struct rec_name name;
    struct rec_position file = { .branch = request->position.branch };
    int error = rec_request_take_name(request, request->position, &name);
    if (error)
        return error;
    error = rec_change_make(request->fs, name, S_IFREG | mode, NULL, &file.node);
    if (error == -EEXIST && !(flags & O_EXCL))
        return open_instead(request, name);
    if (error)
        return error;
    rec_node_entry(file.node)->temporary =
        (flags & O_EXCL) && (flags & O_ACCMODE) == O_RDWR && mode == 0600;
    rec_reply_entry(request, file);
    return reply_open(request, file, flags & ~O_TRUNC, true);
}

int rec_serve_read(struct rec_fs_request *request)
{
    const struct fuse_read_in *in = &request->in.read;
    struct rec_node *node = open_file(request, in->fh, false);
    if (!node)
        return -EBADF;
    if (in->size > TR_FS_MAX_DATA_NBYTES)
        return -EINVAL;
    int64_t nbytes = rec_content_read(node, request->out, in->size, in->offset);
    request->out_nbytes = MAX(nbytes, 0);
    return MIN(nbytes, 0);
}

/* Each request has the descriptor's flags as they are now, so fcntl() counts too. */
static int64_t write_data(struct rec_fs *fs, struct rec_node *node, const struct fuse_write_in *in,
                          const void *data)
{
    if (in->write_flags & FUSE_WRITE_CACHE)
        return rec_write_back(fs, node, data, in->size, in->offset);
    if (in->flags & O_APPEND)
        return rec_write_append(fs, node, data, in->size);
    return rec_write_at(fs, node, data, in->size, in->offset);
}

int rec_serve_write(struct rec_fs_request *request)
{
    const struct fuse_write_in *in = &request->in.write;
    struct rec_node *node = open_file(request, in->fh, true);
    if (!node)
        return -EBADF;
    if (in->size != request->rest_nbytes)
        return -EINVAL;
    int64_t nbytes = write_data(request->fs, node, in, request->rest);
    struct fuse_write_out out = { .size = nbytes };
    return nbytes < 0 ? nbytes : rec_request_reply(request, &out, sizeof out);
}

int rec_serve_fallocate(struct rec_fs_request *request)
{
    const struct fuse_fallocate_in *in = &request->in.fallocate;
    struct rec_node *node = open_file(request, in->fh, true);
    return node ? rec_write_allocate(request->fs, node, in->mode, in->offset, in->length) : -EBADF;
}

int rec_serve_fsync(struct rec_fs_request *request)
{
    struct rec_node *node = open_file(request, request->in.fsync.fh, false);
    return node ? rec_write_sync(node) : -EBADF;
}

int rec_serve_opendir(struct rec_fs_request *request)
{
    if (!S_ISDIR(request->position.node->mode))
        return -ENOTDIR;
    GArray *listing = g_array_new(false, false, sizeof(struct listed));
    return reply_handle(request,
                        (struct handle){ .position = request->position, .listing = listing });
}

static struct rec_node *parent_on_branch(const struct rec_fs *fs, struct rec_position dir)
{
    if (dir.node->shown)
        return fs->views[MAX(dir.branch, 1) - 1];
    struct rec_node *parent = rec_node_parent(dir.node), *view = fs->views[dir.branch];
    return parent == view->shown ? view : parent == fs->root ? fs->views[REC_ROOT_BRANCH] : parent;
}

static void add_listed(GArray *listing, const char *name, struct rec_node *node)
{
    struct listed listed = { name, node };
    g_array_append_val(listing, listed);
}

static int refresh_listing(struct rec_fs *fs, struct handle *handle)
{
    g_autoptr(GPtrArray) entries = g_ptr_array_new();
    struct rec_position dir = handle->position;
    int error = rec_node_is_removed(dir.node) ? -ENOENT : rec_tree_list(fs, dir, entries);
    if (error)
        return error;
    g_array_set_size(handle->listing, 0);
    add_listed(handle->listing, ".", dir.node);
    add_listed(handle->listing, "..", parent_on_branch(fs, dir));
    for (unsigned i = 0; i < entries->len; i++) {
        const struct rec_entry *entry = entries->pdata[i];
        add_listed(handle->listing, entry->name, entry->node);
    }
    return 0;
}

static bool reply_listed(struct rec_fs_request *request, const struct handle *handle, size_t index)
{
    const struct listed *listed = &g_array_index(handle->listing, struct listed, index);
    struct fuse_dirent dirent = { .off = index + 1,
                                  .namelen = strlen(listed->name),
                                  .type = IFTODT(listed->node->mode) };
    size_t nbytes = FUSE_DIRENT_SIZE(&dirent);
    if (request->out_nbytes + nbytes > MIN(request->in.read.size, TR_FS_MAX_DATA_NBYTES))
        return false;
    dirent.ino = rec_node_reveal(request->fs,
                                 (struct rec_position){ listed->node, handle->position.branch });
    static const char padding[sizeof(uint64_t)];
    rec_request_reply(request, &dirent, FUSE_NAME_OFFSET);
    rec_request_reply(request, listed->name, dirent.namelen);
    rec_request_reply(request, padding, nbytes - FUSE_NAME_OFFSET - dirent.namelen);
    return true;
}

int rec_serve_readdir(struct rec_fs_request *request)
{
    uint64_t index = request->in.read.offset;
    struct handle *handle = g_hash_table_lookup(request->fs->handles, &request->in.read.fh);
    if (!handle || !handle->listing)
        return -EBADF;
    int error = index == 0 || handle->listing->len == 0 ? refresh_listing(request->fs, handle) : 0;
    while (!error && index < handle->listing->len && reply_listed(request, handle, index))
        index++;
    return error;
}

int rec_serve_release(struct rec_fs_request *request)
{
    return g_hash_table_remove(request->fs->handles, &request->in.release.fh) ? 0 : -EBADF;
}
