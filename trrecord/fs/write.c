/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "write.h"

#include <errno.h>
#include <fcntl.h>

#include "content.h"
#include "host.h"
#include "report.h"
#include "shifts.h"

#define GUEST_PAGE_NBYTES 4096

/* Returns the descriptor for a change to this range. */
static int begin_change(struct rec_fs *fs, struct rec_node *node, uint64_t offset, uint64_t nbytes,
                        bool keep_data)
{
    if (offset > INT64_MAX || nbytes > INT64_MAX - offset)
        return -EFBIG;
    int fd = rec_content_writer(fs, node, keep_data);
    rec_version_watch(node);
    return fd;
}

static void end_change(struct rec_fs *fs, struct rec_node *node, int64_t min_nbytes)
{
    node->nbytes = MAX(node->nbytes, min_nbytes);
    node->mtime = node->ctime = fs->now;
    node->new_data = true;
    rec_version_note(node);
    rec_report_change(fs, rec_node_entry(node));
}

static int64_t put_part(struct rec_node *node, int fd, const char *data, size_t nbytes,
                        int64_t offset, bool appends)
{
    int64_t at = rec_shifts_find(node->shifts, offset, &nbytes);
    if (!appends)
        return rec_host_write(fd, data, nbytes, at);
    int64_t put = rec_host_append(fd, data, nbytes, &at);
    if (put > 0)
        rec_shifts_add(&node->shifts, offset, at);
    return put;
}

struct write_result {
    size_t nbytes;
    int error; /* that kept the rest from being written */
};

static struct write_result put(struct rec_fs *fs, struct rec_node *node, const char *data,
                               size_t nbytes, uint64_t offset, bool appends)
{
    int fd = begin_change(fs, node, offset, nbytes, true);
    int64_t result = fd;
    size_t done = 0;
    while (result >= 0 && done < nbytes) {
        result = put_part(node, fd, data + done, nbytes - done, offset + done, appends);
        done += MAX(result, 0);
    }
    if (done)
        end_change(fs, node, offset + done);
    return (struct write_result){ done, MIN(result, 0) };
}

static int64_t as_result(struct write_result outcome)
{
    return outcome.nbytes ? (int64_t)outcome.nbytes : outcome.error;
}

int64_t rec_write_at(struct rec_fs *fs, struct rec_node *node, const void *data, size_t nbytes,
                     uint64_t offset)
{
    rec_fs_flush(fs);
    return as_result(put(fs, node, data, nbytes, offset, false));
}

int64_t rec_write_back(struct rec_fs *fs, struct rec_node *node, const void *data, size_t nbytes,
                       uint64_t offset)
{
    rec_fs_flush(fs);
    int error = put(fs, node, data, nbytes, offset, false).error;
    rec_report_failed_write(node, error);
    /* The guest's kernel would take a short count for success. */
    return error ? error : (int64_t)nbytes;
}

/* Appends what was held back, and then `data`, which alone counts in the result. */
static int64_t append_held(struct rec_fs *fs, const void *data, size_t nbytes)
{
    struct rec_node *node = g_steal_pointer(&fs->appending);
    size_t nheld = fs->held_back->len;
    g_byte_array_append(fs->held_back, data, nbytes);
    struct write_result outcome = put(fs, node, (const char *)fs->held_back->data, nheld + nbytes,
                                      node->nbytes - nheld, true);
    g_byte_array_set_size(fs->held_back, 0);
    if (outcome.nbytes < nheld)
        rec_report_failed_write(node, outcome.error);
    outcome.nbytes -= MIN(outcome.nbytes, nheld);
    return as_result(outcome);
}

void rec_fs_flush(struct rec_fs *fs)
{
    if (fs->appending)
        append_held(fs, NULL, 0);
}

/*
 * The guest's kernel ends a request where a write() leaves the page that it began in the middle of.
 * Another process's append must not come between the halves, so what may be a first half waits.
 */
static bool may_continue(int64_t offset, size_t nbytes)
{
    size_t skipped = offset % GUEST_PAGE_NBYTES;
    return skipped && skipped + nbytes == GUEST_PAGE_NBYTES && offset < INT64_MAX / 2;
}

int64_t rec_write_append(struct rec_fs *fs, struct rec_node *node, const void *data, size_t nbytes)
{
    if (fs->appending == node)
        return append_held(fs, data, nbytes);
    rec_fs_flush(fs);
    int fd = begin_change(fs, node, 0, 0, true);
    if (fd < 0)
        return fd;
    if (!node->through || !may_continue(node->nbytes, nbytes))
        return as_result(put(fs, node, data, nbytes, node->nbytes, node->through));
    fs->appending = node;
    g_byte_array_append(fs->held_back, data, nbytes);
    end_change(fs, node, node->nbytes + nbytes);
    return nbytes;
}

static int cut(struct rec_fs *fs, struct rec_node *node, uint64_t nbytes)
{
    int error = nbytes && !node->nopens ? rec_content_update(fs, node, node->through) : 0;
    int fd = error ? error : begin_change(fs, node, 0, nbytes, nbytes > 0);
    if (fd < 0)
        return fd;
    int64_t end = nbytes ? rec_shifts_find(node->shifts, nbytes - 1, NULL) + UINT64_C(1) : 0;
    if ((error = rec_host_truncate(node->through ? node->file : node->copy, end)))
        return error;
    rec_shifts_cut(&node->shifts, nbytes);
    node->nbytes = nbytes;
    end_change(fs, node, 0);
    return 0;
}

int rec_write_truncate(struct rec_fs *fs, struct rec_node *node, uint64_t nbytes)
{
    int error = S_ISREG(node->mode) ? cut(fs, node, nbytes) : -EINVAL;
    rec_content_settle(node);
    return error;
}

int rec_write_allocate(struct rec_fs *fs, struct rec_node *node, unsigned mode, uint64_t offset,
                       uint64_t nbytes)
{
    if (mode & ~(FALLOC_FL_KEEP_SIZE | FALLOC_FL_PUNCH_HOLE | FALLOC_FL_ZERO_RANGE))
        return -EOPNOTSUPP;
    int fd = begin_change(fs, node, offset, nbytes, true), error = MIN(fd, 0);
    for (size_t done = 0, length; !error && done < nbytes; done += length) {
        length = nbytes - done;
        int64_t at = rec_shifts_find(node->shifts, offset + done, &length);
        error = rec_host_allocate(fd, mode, at, length);
    }
    if (!error)
        end_change(fs, node, mode & FALLOC_FL_KEEP_SIZE ? 0 : offset + nbytes);
    return error;
}

int rec_write_sync(struct rec_node *node)
{
    if (!node->through || !node->writes)
        return 0;
    int fd = rec_file_descriptor(node->file, true);
    return fd < 0 ? fd : rec_host_sync(fd);
}
