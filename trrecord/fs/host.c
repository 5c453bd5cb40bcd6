/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The calls of host.h that a journal has no part in. */
#include "host.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

#include "disk.h"

#define CHUNK_NBYTES 65536
#define BRIEF_NBYTES (1 << 20) /* not worth giving up, and the trace's end may need it */

static bool (*asks_to_stop)(void);

void rec_host_stop_when(bool (*must_stop)(void))
{
    asks_to_stop = must_stop;
}

bool rec_host_must_stop(int64_t done_nbytes)
{
    return done_nbytes >= BRIEF_NBYTES && asks_to_stop && asks_to_stop();
}

int rec_host_close(int *fd)
{
    int error = *fd >= 0 ? rec_checked(close(*fd)) : 0;
    *fd = -1;
    return error;
}

unsigned rec_host_max_descriptors(void)
{
    static struct rlimit limit;
    if (!limit.rlim_cur && getrlimit(RLIMIT_NOFILE, &limit) == 0 &&
        setrlimit(RLIMIT_NOFILE, &(struct rlimit){ limit.rlim_max, limit.rlim_max }) == 0)
        limit.rlim_cur = limit.rlim_max;
    return MIN(limit.rlim_cur, UINT_MAX);
}

int rec_host_duplicate(int fd)
{
    return rec_checked(fcntl(fd, F_DUPFD_CLOEXEC, 0));
}

int rec_host_create_unnamed(void)
{
    g_autofree char *path = g_build_filename(g_get_tmp_dir(), "trrecord-XXXXXX", NULL);
    int fd = rec_checked(mkostemp(path, O_CLOEXEC));
    if (fd >= 0)
        unlink(path);
    return fd;
}

int64_t rec_host_size(int fd)
{
    struct stat status;
    return fstat(fd, &status) != 0 ? -errno : status.st_size;
}

int64_t rec_host_read(int fd, void *data, size_t nbytes, int64_t offset)
{
    size_t done = 0;
    while (done < nbytes) {
        ssize_t got =
            TEMP_FAILURE_RETRY(pread(fd, (char *)data + done, nbytes - done, offset + done));
        if (got < 0)
            return -errno;
        if (got == 0)
            break;
        done += got;
    }
    return done;
}

int64_t rec_host_write(int fd, const void *data, size_t nbytes, int64_t offset)
{
    size_t done = 0;
    while (done < nbytes) {
        ssize_t put =
            TEMP_FAILURE_RETRY(pwrite(fd, (const char *)data + done, nbytes - done, offset + done));
        if (put < 0)
            return done ? (int64_t)done : -errno;
        done += put;
    }
    return done;
}

int rec_host_write_all(int fd, const void *data, size_t nbytes, int64_t offset)
{
    for (size_t done = 0; done < nbytes;) {
        int64_t put = rec_host_write(fd, (const char *)data + done, nbytes - done, offset + done);
        if (put < 0)
            return put;
        done += put;
    }
    return 0;
}

static int64_t read_chunk(int fd, void *chunk, int64_t offset, int64_t end)
{
    if (rec_host_must_stop(offset))
        return -EINTR;
    return rec_host_read(fd, chunk, MIN(end - offset, CHUNK_NBYTES), offset);
}

/* Holes are skipped, so that a huge sparse file stays cheap. */
int rec_host_copy(int from, int to)
{
    char chunk[CHUNK_NBYTES];
    int64_t offset = 0;
    while ((offset = rec_checked(lseek(from, offset, SEEK_DATA))) >= 0) {
        int64_t nbytes = read_chunk(from, chunk, offset, INT64_MAX);
        if (nbytes == 0)
            break;
        if (nbytes > 0)
            nbytes = rec_host_write(to, chunk, nbytes, offset);
        if (nbytes < 0)
            return nbytes;
        offset += nbytes;
    }
    return offset < 0 && offset != -ENXIO ? offset : rec_disk_truncate(to, rec_host_size(from));
}

int rec_host_allocate(int fd, int mode, int64_t offset, int64_t nbytes)
{
    return rec_checked(TEMP_FAILURE_RETRY(fallocate(fd, mode, offset, nbytes)));
}

int rec_host_sync(int fd)
{
    return rec_checked(fsync(fd));
}

void rec_host_finish_hash(struct sha256_ctx *context, char sha256[65])
{
    uint8_t digest[SHA256_DIGEST_SIZE];
    sha256_digest(context, sizeof digest, digest);
    for (size_t i = 0; i < sizeof digest; i++)
        snprintf(sha256 + 2 * i, 3, "%02x", digest[i]);
}

int rec_host_hash(int fd, char sha256[65])
{
    return rec_host_hash_start(fd, INT64_MAX, sha256);
}

int rec_host_hash_start(int fd, int64_t end, char sha256[65])
{
    struct sha256_ctx context;
    uint8_t chunk[CHUNK_NBYTES];
    int64_t nbytes;
    sha256_init(&context);
    for (int64_t at = 0; (nbytes = read_chunk(fd, chunk, at, end)) > 0; at += nbytes)
        sha256_update(&context, nbytes, chunk);
    rec_host_finish_hash(&context, sha256);
    if (nbytes < 0)
        *sha256 = '\0';
    return nbytes;
}
