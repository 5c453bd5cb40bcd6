/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Answers the requests about names and attributes. */
#include <errno.h>
#include <limits.h>
#include <string.h>
#include <unistd.h>

#include "content.h"
#include "purpose.h"
#include "request.h"
#include "write.h"

#define FOR_EVER (1u << 30) /* seconds */
#define BLOCK_NBYTES 4096
#define NANOSECONDS_PER_SECOND 1000000000u

/* The host's count would tell of links that the guest knows nothing about. */
static uint32_t count_links(const struct rec_node *node)
{
    if (S_ISDIR(node->mode) || node->pinned)
        return !rec_node_is_removed(node);
    uint32_t count = 0;
    for (const GList *link = node->links.head; link; link = link->next)
        count += ((const struct rec_entry *)link->data)->seen;
    return count;
}

static struct fuse_attr tell_attributes(const struct rec_fs_request *request, struct rec_node *node)
{
    struct timespec atime = node->atime, mtime = node->mtime, ctime = node->ctime;
    if (rec_times_show(request->fs, request->thread, node, &mtime))
        atime = ctime = mtime;
    node->has_untold_size = false;
    uint64_t nbytes = S_ISDIR(node->mode) ? BLOCK_NBYTES : node->nbytes;
    return (struct fuse_attr){
        .ino = node->number,
        .size = nbytes,
        .blocks = (nbytes + BLOCK_NBYTES - 1) / BLOCK_NBYTES * (BLOCK_NBYTES / S_BLKSIZE),
        .atime = atime.tv_sec,
        .atimensec = atime.tv_nsec,
        .mtime = mtime.tv_sec,
        .mtimensec = mtime.tv_nsec,
        .ctime = ctime.tv_sec,
        .ctimensec = ctime.tv_nsec,
        .mode = node->mode,
        .nlink = count_links(node),
        .uid = rec_node_real(node)->owner.uid,
        .gid = rec_node_real(node)->owner.gid,
        .blksize = BLOCK_NBYTES,
    };
}

static bool is_system(struct rec_position position)
{
    return position.node->system && position.branch == REC_ROOT_BRANCH;
}

static bool has_one_branch(struct rec_position position)
{
    return position.node->branches == 1u << position.branch;
}

/*
 * A file has one inode in the guest, but a directory may be changed through another. A kernel that
 * checks permissions would ask at each step of a path, so it may trust one until there are two.
 */
static uint64_t attribute_timeout(const struct rec_fs *fs, struct rec_position position)
{
    if (rec_times_vary(fs, position.node,
                       position.node->shown ||
                           (S_ISDIR(position.node->mode) && is_system(position))))
        return 0;
    if (!S_ISDIR(position.node->mode) || position.node->shown || is_system(position))
        return FOR_EVER;
    if (!fs->has_owners || !has_one_branch(position))
        return 0;
    position.node->trusting_branches = position.node->branches;
    return FOR_EVER;
}

static uint64_t entry_timeout(const struct rec_fs_request *request, struct rec_position position)
{
    if (rec_purpose_watches(request->fs, position.node))
        return 0;
    bool is_reserved = position.node->shown || position.node == request->fs->stdin_file;
    return is_reserved || has_one_branch(position) || is_system(request->position) ? FOR_EVER : 0;
}

int rec_reply_entry(struct rec_fs_request *request, struct rec_position position)
{
    unsigned branch_bit = S_ISDIR(position.node->mode) ? 1u << position.branch : 0;
    position.node->branches |= branch_bit;
    if (!has_one_branch(position))
        request->outdated = position.node;
    position.node->stale_branches &= ~branch_bit;
    struct fuse_entry_out out = { .nodeid = rec_request_nodeid(request->fs, position) };
    out.entry_valid = entry_timeout(request, position);
    position.node->cached_branches |= out.entry_valid ? branch_bit : 0;
    out.attr_valid = attribute_timeout(request->fs, position);
    out.attr = tell_attributes(request, position.node);
    return rec_request_reply(request, &out, sizeof out);
}

int rec_serve_lookup(struct rec_fs_request *request)
{
    struct rec_name name;
    int error = rec_request_take_name(request, request->position, &name);
    if (error)
        return error;
    struct rec_position found;
    struct rec_entry *entry;
    error = rec_tree_find(request->fs, name.dir, name.text, &found, &entry);
    if (error == -ENOENT && is_system(name.dir)) {
        struct fuse_entry_out absent = { .entry_valid = FOR_EVER };
        return rec_request_reply(request, &absent, sizeof absent);
    }
    if (error)
        return error;
    if (entry)
        rec_entry_mark_named(entry, found.branch);
    rec_purpose_note_lookup(request->fs, request->thread, entry);
    return rec_reply_entry(request, found);
}

/*
 * A view hides the host's mode, which root has no use for. Others need to know whether they may
 * write there, and the guest's kernel asks again before it refuses them.
 */
static void show_write_permission(const struct rec_fs *fs, struct rec_node *node)
{
    if (node->shown && fs->caller.uid != 0)
        node->mode |= node->shown->mode & (S_IWGRP | S_IWOTH | S_ISVTX);
}

int rec_serve_getattr(struct rec_fs_request *request)
{
    show_write_permission(request->fs, request->position.node);
    struct fuse_attr_out out = { .attr_valid = attribute_timeout(request->fs, request->position),
                                 .attr = tell_attributes(request, request->position.node) };
    return rec_request_reply(request, &out, sizeof out);
}

static struct timespec requested_time(bool is_set, bool is_now, uint64_t seconds,
                                      uint32_t nanoseconds)
{
    if (!is_set || is_now)
        return (struct timespec){ .tv_nsec = is_now ? UTIME_NOW : UTIME_OMIT };
    return (struct timespec){ seconds, nanoseconds % NANOSECONDS_PER_SECOND };
}

/* Never on the host, whose user could not: tar and cp -p do this whenever root runs them. */
static void change_owner(struct rec_node *node, const struct fuse_setattr_in *in)
{
    if (in->valid & FATTR_UID)
        node->owner.uid = in->uid;
    if (in->valid & FATTR_GID)
        node->owner.gid = in->gid;
}

int rec_serve_setattr(struct rec_fs_request *request)
{
    const struct fuse_setattr_in *in = &request->in.setattr;
    struct rec_node *node = request->position.node;
    const struct timespec times[] = {
        requested_time(in->valid & FATTR_ATIME, in->valid & FATTR_ATIME_NOW, in->atime,
                       in->atimensec),
        requested_time(in->valid & FATTR_MTIME, in->valid & FATTR_MTIME_NOW, in->mtime,
                       in->mtimensec),
    };
    int error = in->valid & FATTR_SIZE ? rec_write_truncate(request->fs, node, in->size) : 0;
    if (!error && (in->valid & FATTR_MODE))
        error = rec_change_mode(request->fs, node, in->mode);
    if (!error && (in->valid & (FATTR_ATIME | FATTR_MTIME)))
        error = rec_change_times(request->fs, node, times);
    request->outdated = node->shown;
    if (!error && request->fs->has_owners)
        change_owner(rec_node_real(node), in);
    return error ? error : rec_serve_getattr(request);
}

/* Only a kernel that leaves permissions to us asks. Root needs none but some right to execute. */
int rec_serve_access(struct rec_fs_request *request)
{
    mode_t mode = request->position.node->mode;
    return (request->in.access.mask & X_OK) && !S_ISDIR(mode) && !(mode & 0111) ? -EACCES : 0;
}

int rec_serve_readlink(struct rec_fs_request *request)
{
    const char *target = request->position.node->target;
    return target ? rec_request_reply(request, target, strlen(target)) : -EINVAL;
}

static int make(struct rec_fs_request *request, mode_t mode)
{
    struct rec_name name;
    int error = rec_request_take_name(request, request->position, &name);
    if (error)
        return error;
    const char *target = S_ISLNK(mode) ? rec_request_take_string(request) : NULL;
    if (S_ISLNK(mode) && (!target || !*target || strlen(target) >= PATH_MAX))
        return -EINVAL;
    struct rec_node *node;
    error = rec_change_make(request->fs, name, mode, target, &node);
    if (error)
        return error;
    rec_content_settle(node);
    return rec_reply_entry(request, (struct rec_position){ node, name.dir.branch });
}

int rec_serve_symlink(struct rec_fs_request *request)
{
    return make(request, S_IFLNK | 0777);
}

int rec_serve_mknod(struct rec_fs_request *request)
{
    mode_t mode = request->in.mknod.mode;
    return S_ISREG(mode) || S_ISFIFO(mode) || S_ISSOCK(mode) ? make(request, mode) : -EPERM;
}

int rec_serve_mkdir(struct rec_fs_request *request)
{
    return make(request, S_IFDIR | (request->in.mkdir.mode & ALLPERMS));
}

int rec_serve_link(struct rec_fs_request *request)
{
    struct rec_position old;
    struct rec_name name;
    int error = rec_request_position(request->fs, request->in.link.oldnodeid, &old);
    if (!error)
        error = rec_request_take_name(request, request->position, &name);
    if (!error)
        error = rec_change_link(request->fs, old.node, name);
    return error ? error : rec_reply_entry(request, old);
}

static int remove_name(struct rec_fs_request *request, bool is_directory)
{
    struct rec_name name;
    int error = rec_request_take_name(request, request->position, &name);
    return error ? error : rec_change_remove(request->fs, name, is_directory);
}

int rec_serve_unlink(struct rec_fs_request *request)
{
    return remove_name(request, false);
}

int rec_serve_rmdir(struct rec_fs_request *request)
{
    return remove_name(request, true);
}

int rec_serve_rename(struct rec_fs_request *request)
{
    struct rec_position new_dir;
    struct rec_name from, to;
    int error = rec_request_position(request->fs, request->in.rename.newdir, &new_dir);
    if (!error)
        error = rec_request_take_name(request, request->position, &from);
    if (!error)
        error = rec_request_take_name(request, new_dir, &to);
    return error ? error : rec_change_rename(request->fs, from, to, request->in.rename.flags);
}
