/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "spool.h"

#include <string.h>

#include "disk.h"

void tr_spool_init(struct tr_spool *spool)
{
    *spool = (struct tr_spool){ .fd = tr_host_create_unnamed() };
}

void tr_spool_clear(struct tr_spool *spool)
{
    tr_host_close(&spool->fd);
}

/* Zeros become holes, so that a huge sparse file stays cheap. */
static int write_chunk(int fd, const uint8_t *chunk, int64_t nbytes, int64_t offset)
{
    if (!chunk[0] && memcmp(chunk, chunk + 1, nbytes - 1) == 0)
        return tr_disk_truncate(fd, offset + nbytes);
    return tr_host_write_all(fd, chunk, nbytes, offset);
}

int tr_spool_add(struct tr_spool *spool, tr_source_fn *source, void *context,
                 struct tr_extent *extent)
{
    *extent = (struct tr_extent){ .offset = spool->nbytes };
    if (spool->fd < 0)
        return spool->fd;
    struct sha256_ctx hash;
    sha256_init(&hash);
    uint8_t chunk[TR_SPOOL_CHUNK_NBYTES];
    int64_t nbytes;
    while ((nbytes = source(context, chunk, sizeof chunk, extent->nbytes)) > 0) {
        int error = tr_host_must_stop(extent->nbytes)
                        ? -EINTR
                        : write_chunk(spool->fd, chunk, nbytes, spool->nbytes);
        if (error)
            return error;
        sha256_update(&hash, nbytes, chunk);
        extent->nbytes += nbytes;
        spool->nbytes += nbytes;
    }
    tr_host_finish_hash(&hash, extent->sha256);
    return nbytes;
}

static int64_t read_file(void *fd, void *data, size_t room, int64_t offset)
{
    return tr_host_read(*(int *)fd, data, room, offset);
}

int tr_spool_add_file(struct tr_spool *spool, int fd, struct tr_extent *extent)
{
    return tr_spool_add(spool, read_file, &fd, extent);
}

int64_t tr_spool_read(const struct tr_spool *spool, const struct tr_extent *extent, void *data,
                      size_t nbytes, int64_t offset)
{
    return tr_host_read(spool->fd, data, MIN((int64_t)nbytes, extent->nbytes - offset),
                        extent->offset + offset);
}

int tr_spool_extract(const struct tr_spool *spool, const struct tr_extent *extent)
{
    int fd = tr_host_create_unnamed(), error = MIN(fd, 0);
    uint8_t chunk[TR_SPOOL_CHUNK_NBYTES];
    for (int64_t offset = 0; !error && offset < extent->nbytes; offset += sizeof chunk) {
        int64_t nbytes = tr_spool_read(spool, extent, chunk, sizeof chunk, offset);
        error = nbytes > 0 ? write_chunk(fd, chunk, nbytes, offset) : -EIO;
        if (!error && tr_host_must_stop(offset))
            error = -EINTR;
    }
    if (error)
        tr_host_close(&fd);
    return error ? error : fd;
}
