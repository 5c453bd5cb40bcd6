/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "spool.h"

#include <string.h>

#include "disk.h"

void rec_spool_init(struct rec_spool *spool)
{
    *spool = (struct rec_spool){ .fd = rec_host_create_unnamed() };
}

void rec_spool_clear(struct rec_spool *spool)
{
    rec_host_close(&spool->fd);
}

/* Zeros become holes, so that a huge sparse file stays cheap. */
static int write_chunk(int fd, const uint8_t *chunk, int64_t nbytes, int64_t offset)
{
    if (!chunk[0] && memcmp(chunk, chunk + 1, nbytes - 1) == 0)
        return rec_disk_truncate(fd, offset + nbytes);
    return rec_host_write_all(fd, chunk, nbytes, offset);
}

int rec_spool_add(struct rec_spool *spool, rec_source_fn *source, void *context,
                  struct rec_extent *extent)
{
    *extent = (struct rec_extent){ .offset = spool->nbytes };
    if (spool->fd < 0)
        return spool->fd;
    struct sha256_ctx hash;
    sha256_init(&hash);
    uint8_t chunk[REC_SPOOL_CHUNK_NBYTES];
    int64_t nbytes;
    while ((nbytes = source(context, chunk, sizeof chunk, extent->nbytes)) > 0) {
        int error = rec_host_must_stop(extent->nbytes)
                        ? -EINTR
                        : write_chunk(spool->fd, chunk, nbytes, spool->nbytes);
        if (error)
            return error;
        sha256_update(&hash, nbytes, chunk);
        extent->nbytes += nbytes;
        spool->nbytes += nbytes;
    }
    rec_host_finish_hash(&hash, extent->sha256);
    return nbytes;
}

static int64_t read_file(void *fd, void *data, size_t room, int64_t offset)
{
    return rec_host_read(*(int *)fd, data, room, offset);
}

int rec_spool_add_file(struct rec_spool *spool, int fd, struct rec_extent *extent)
{
    return rec_spool_add(spool, read_file, &fd, extent);
}

int64_t rec_spool_read(const struct rec_spool *spool, const struct rec_extent *extent, void *data,
                       size_t nbytes, int64_t offset)
{
    return rec_host_read(spool->fd, data, MIN((int64_t)nbytes, extent->nbytes - offset),
                         extent->offset + offset);
}

int rec_spool_extract(const struct rec_spool *spool, const struct rec_extent *extent)
{
    int fd = rec_host_create_unnamed(), error = MIN(fd, 0);
    uint8_t chunk[REC_SPOOL_CHUNK_NBYTES];
    for (int64_t offset = 0; !error && offset < extent->nbytes; offset += sizeof chunk) {
        int64_t nbytes = rec_spool_read(spool, extent, chunk, sizeof chunk, offset);
        error = nbytes > 0 ? write_chunk(fd, chunk, nbytes, offset) : -EIO;
        if (!error && rec_host_must_stop(offset))
            error = -EINTR;
    }
    if (error)
        rec_host_close(&fd);
    return error ? error : fd;
}
