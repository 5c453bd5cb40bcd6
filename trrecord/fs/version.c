/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "version.h"

#include <string.h>

#include "disk.h"
#include "tree.h"

struct rec_version rec_version_of(const struct stat *status)
{
    return (struct rec_version){ .inode = status->st_ino,
                                 .nbytes = status->st_size,
                                 .mtime = status->st_mtim,
                                 .ctime = status->st_ctim };
}

static bool get_status(struct rec_node *node, struct stat *status)
{
    return node->file && !node->copy && !node->file->is_unnamed &&
           fstat(rec_file_any_descriptor(node->file), status) == 0;
}

static bool is_same_time(struct timespec one, struct timespec other)
{
    return one.tv_sec == other.tv_sec && one.tv_nsec == other.tv_nsec;
}

static bool was_written(const struct rec_version *known, const struct stat *status)
{
    return known->is_outdated || known->nbytes != status->st_size ||
           !(known->lacks_mtime || is_same_time(known->mtime, status->st_mtim));
}

void rec_version_watch(struct rec_node *node)
{
    struct stat status;
    if (get_status(node, &status))
        node->version.is_outdated = was_written(&node->version, &status);
}

void rec_version_note(struct rec_node *node)
{
    struct stat status;
    if (!get_status(node, &status))
        return;
    bool is_outdated = node->version.is_outdated && status.st_size > 0;
    node->version = rec_version_of(&status);
    node->version.is_outdated = is_outdated;
}

static bool has_hash(int fd, const struct rec_node *node)
{
    char sha256[65];
    REC_AUTO_CLOSE int reader = rec_disk_reopen(fd, false);
    int error = reader < 0 ? reader : rec_host_hash_start(reader, node->nbytes, sha256);
    return error ? error == -EINTR : strcmp(sha256, node->sha256) == 0;
}

static bool has_contents(int fd, const struct stat *status, const struct rec_node *node)
{
    const struct rec_version *known = &node->version;
    bool seems_same = known->inode == status->st_ino && !was_written(known, status);
    if (status->st_size != node->nbytes || node->shifts)
        return false;
    if (node->new_data)
        return seems_same;
    /* Of a file that it has never opened for reading, the guest knows only the size. */
    return !node->sha256 || (seems_same && is_same_time(known->ctime, status->st_ctim)) ||
           has_hash(fd, node);
}

int rec_version_check(void *context, int fd)
{
    struct rec_node *node = context;
    struct stat status;
    if (node->file && node->file->is_unnamed)
        return 0;
    if (fstat(fd, &status) != 0 || !has_contents(fd, &status, node))
        return -ESTALE;
    node->version = rec_version_of(&status);
    return 0;
}

static bool has_lost_name(const struct rec_node *node, int fd)
{
    struct stat opened, named;
    g_autofree char *path = rec_node_host_path(node), *target = NULL;
    int error = rec_disk_stat(path, &named, &target);
    if (error || fstat(fd, &opened) != 0)
        return error == -ENOENT;
    return opened.st_dev != named.st_dev || opened.st_ino != named.st_ino;
}

int rec_version_check_name(void *context, int fd)
{
    struct rec_node *node = context;
    return node->file && has_lost_name(node, fd) ? -ENOENT : 0;
}

int rec_version_check_both(void *node, int fd)
{
    int error = rec_version_check_name(node, fd);
    return error ? error : rec_version_check(node, fd);
}
