/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "content.h"

#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <string.h>

#include "host.h"
#include "report.h"

#define MAX_RETAINED_FILES 256

static int any_descriptor(const struct tr_node *node)
{
    return node->read_fd >= 0 ? node->read_fd : node->write_fd;
}

static int open_on_host(struct tr_node *node, bool for_writing)
{
    int *fd = for_writing ? &node->write_fd : &node->read_fd;
    if (*fd >= 0)
        return *fd;
    if (node->special)
        return -ENXIO;
    g_autofree char *path = tr_node_host_path(node);
    int opened = -ENOENT;
    if (any_descriptor(node) >= 0)
        opened = tr_host_reopen(any_descriptor(node), for_writing);
    else if (path)
        opened = tr_host_open(path, for_writing);
    *fd = MAX(opened, -1);
    return opened;
}

int tr_content_reader(struct tr_node *node)
{
    return node->copy_fd >= 0 ? node->copy_fd : open_on_host(node, false);
}

int tr_content_detach(struct tr_node *node, bool keep_data)
{
    if (node->copy_fd >= 0)
        return 0;
    int from = keep_data ? tr_content_reader(node) : 0;
    int copy = from < 0 ? from : tr_host_create_unnamed();
    if (copy < 0)
        return copy;
    int error = keep_data ? tr_host_copy(from, copy) : 0;
    if (error)
        tr_host_close(&copy);
    node->copy_fd = copy;
    return error;
}

/* The only way to a writable descriptor: the host's own file only in a writable place. */
static int writer(struct tr_fs *fs, struct tr_node *node, bool keep_data)
{
    if (node == fs->stdin_file || node->special)
        return -EACCES;
    if (node->through)
        return open_on_host(node, true);
    int error = tr_content_detach(node, keep_data);
    return error ? error : node->copy_fd;
}

static void note_new_data(struct tr_fs *fs, struct tr_node *node, int fd)
{
    int64_t nbytes = tr_host_size(fd);
    node->nbytes = MAX(nbytes, 0);
    node->mtime = node->ctime = fs->now;
    node->new_data = true;
    tr_report_change(fs, tr_node_entry(node));
}

static int hash_input(struct tr_fs *fs, struct tr_node *node)
{
    if (node->new_data || node->sha256)
        return 0;
    char sha256[65];
    int error = tr_host_hash(tr_content_reader(node), sha256);
    if (error)
        return tr_host_must_stop() ? 0 : error;
    node->sha256 = g_strdup(sha256);
    tr_report_input(fs, node);
    return 0;
}

static int prepare(struct tr_fs *fs, struct tr_node *node, unsigned flags)
{
    bool reads = (flags & O_ACCMODE) != O_WRONLY, writes = (flags & O_ACCMODE) != O_RDONLY;
    int result = writes && node == fs->stdin_file ? -EACCES : 0;
    if (result >= 0 && writes && node->through)
        result = open_on_host(node, true);
    if (result >= 0 && (flags & O_TRUNC))
        result = tr_content_truncate(fs, node, 0);
    /* A file that is copied at its first write must be readable, so say so now. */
    if (result >= 0 && (reads || !node->through))
        result = tr_content_reader(node);
    if (result >= 0 && reads)
        result = hash_input(fs, node);
    return MIN(result, 0);
}

int tr_content_open(struct tr_fs *fs, struct tr_node *node, unsigned flags)
{
    if (!S_ISREG(node->mode))
        return S_ISDIR(node->mode) ? -EISDIR : -EINVAL;
    if (node->special) {
        tr_report_refusal(fs, node);
        return -ENXIO;
    }
    node->nopens++;
    int error = prepare(fs, node, flags);
    if (error)
        tr_content_close(node);
    return error;
}

void tr_content_close(struct tr_node *node)
{
    node->nopens--;
    tr_content_settle(node);
}

void tr_content_settle(struct tr_node *node)
{
    if (node->nopens)
        return;
    /* Left open, it would make the host refuse to execute the file. NFS may tell of a full disk
     * only now, when the program's close() has returned. */
    tr_report_failed_write(node, tr_host_close(&node->write_fd));
    if (node->retained)
        return;
    tr_host_close(&node->read_fd);
    if (tr_node_is_removed(node))
        tr_host_close(&node->copy_fd);
}

static bool is_code(struct tr_node *node)
{
    Elf32_Ehdr header;
    return tr_content_read(node, &header, sizeof header, 0) == sizeof header &&
           memcmp(header.e_ident, ELFMAG, SELFMAG) == 0 &&
           (header.e_type == ET_EXEC || header.e_type == ET_DYN);
}

void tr_content_retain_code(struct tr_fs *fs, struct tr_node *node)
{
    bool was_opened = node->sha256 || node->new_data;
    if (S_ISREG(node->mode) && was_opened && !node->retained && node->links.length == 1 &&
        fs->nretained < MAX_RETAINED_FILES && is_code(node)) {
        node->retained = true;
        fs->nretained++;
    }
    tr_content_settle(node);
}

static bool fits(uint64_t offset, uint64_t nbytes)
{
    return offset <= INT64_MAX && nbytes <= INT64_MAX - offset;
}

int64_t tr_content_read(struct tr_node *node, void *data, size_t nbytes, uint64_t offset)
{
    int fd = fits(offset, nbytes) ? tr_content_reader(node) : -EINVAL;
    return fd < 0 ? fd : tr_host_read(fd, data, nbytes, offset);
}

int64_t tr_content_write(struct tr_fs *fs, struct tr_node *node, const void *data, size_t nbytes,
                         uint64_t offset)
{
    int fd = fits(offset, nbytes) ? writer(fs, node, true) : -EFBIG;
    int64_t written = fd < 0 ? fd : tr_host_write(fd, data, nbytes, offset);
    if (written > 0)
        note_new_data(fs, node, fd);
    return written;
}

int64_t tr_content_write_back(struct tr_fs *fs, struct tr_node *node, const void *data,
                              size_t nbytes, uint64_t offset)
{
    /* The guest's kernel would take a short count for success. */
    for (size_t done = 0; done < nbytes;) {
        int64_t put =
            tr_content_write(fs, node, (const char *)data + done, nbytes - done, offset + done);
        if (put < 0) {
            tr_report_failed_write(node, put);
            return put;
        }
        done += put;
    }
    return nbytes;
}

int tr_content_truncate(struct tr_fs *fs, struct tr_node *node, uint64_t nbytes)
{
    if (!S_ISREG(node->mode))
        return -EINVAL;
    int fd = fits(0, nbytes) ? writer(fs, node, nbytes > 0) : -EFBIG;
    int error = fd < 0 ? fd : tr_host_truncate(fd, nbytes);
    if (!error)
        note_new_data(fs, node, fd);
    tr_content_settle(node);
    return error;
}

int tr_content_allocate(struct tr_fs *fs, struct tr_node *node, unsigned mode, uint64_t offset,
                        uint64_t nbytes)
{
    if (mode & ~(FALLOC_FL_KEEP_SIZE | FALLOC_FL_PUNCH_HOLE | FALLOC_FL_ZERO_RANGE))
        return -EOPNOTSUPP;
    int fd = fits(offset, nbytes) ? writer(fs, node, true) : -EFBIG;
    int error = fd < 0 ? fd : tr_host_allocate(fd, mode, offset, nbytes);
    if (!error)
        note_new_data(fs, node, fd);
    return error;
}

int tr_content_sync(struct tr_node *node)
{
    return node->through && node->write_fd >= 0 ? tr_host_sync(node->write_fd) : 0;
}
