/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "input.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include "common/io.h"

#define BUFFER_NBYTES (1 << 16)
#define GZIP_FIRST_BYTE 0x1f
#define GZIP_ONLY (MAX_WBITS + 16)

struct tr_input {
    int file;    /* what can be read again: the caller's file, or our copy of its pipe */
    int pipe;    /* until the first rewind, or -1 */
    bool copied; /* `file` is ours */
    off_t start;
    uint64_t file_nbytes, offset;
    bool gzip, inside_member;
    int system_error;
    z_stream z;
    const uint8_t *ready; /* inflated but not yet handed out */
    size_t nready;
    char error[120];
    uint8_t raw[BUFFER_NBYTES], inflated[BUFFER_NBYTES];
};

static void fail_system(struct tr_input *in, const char *action)
{
    in->system_error = errno;
    snprintf(in->error, sizeof in->error, "cannot %s: %s", action, strerror(errno));
}

static void start_copy(struct tr_input *in, int pipe)
{
    const char *folder = secure_getenv("TMPDIR");
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/trace-XXXXXX", folder && *folder ? folder : P_tmpdir);
    in->pipe = pipe;
    in->start = 0;
    in->file = mkostemp(path, O_CLOEXEC);
    in->copied = in->file >= 0;
    if (in->copied)
        unlink(path);
    else
        fail_system(in, "copy the input to a temporary file");
}

static void close_copy(void *input)
{
    const struct tr_input *in = input;
    if (in->copied)
        close(in->file);
}

static void *allocate_for_zlib(void *unused, unsigned count, unsigned nbytes)
{
    (void)unused;
    return tr_allocate((size_t)count * nbytes, false);
}

static void free_for_zlib(void *unused, void *memory)
{
    (void)unused;
    tr_free(memory);
}

static struct tr_input *new_input(int file, off_t start)
{
    struct tr_input *in = tr_allocate_resource(sizeof *in, close_copy);
    in->file = file;
    in->pipe = -1;
    in->start = start;
    in->z = (z_stream){ .zalloc = allocate_for_zlib, .zfree = free_for_zlib };
    if (inflateInit2(&in->z, GZIP_ONLY) != Z_OK)
        tr_heap_refuse();
    return in;
}

struct tr_input *tr_input_new(int fd)
{
    struct tr_input *in = new_input(fd, lseek(fd, 0, SEEK_CUR));
    struct stat status;
    if (fstat(fd, &status) != 0)
        fail_system(in, "read");
    else if (!S_ISREG(status.st_mode) || in->start < 0)
        start_copy(in, fd);
    return in;
}

struct tr_input *tr_input_share(const struct tr_input *other)
{
    struct tr_input *in = new_input(other->file, other->start);
    in->gzip = other->gzip;
    return in;
}

void tr_input_free(struct tr_input *in)
{
    inflateEnd(&in->z);
    tr_free(in);
}

void tr_input_seek(struct tr_input *in, struct tr_input_position position)
{
    in->pipe = -1;
    in->file_nbytes = position.file_offset;
    in->offset = position.offset;
    in->nready = in->z.avail_in = 0;
    in->inside_member = false;
    in->system_error = 0;
    in->error[0] = '\0';
}

void tr_input_rewind(struct tr_input *in)
{
    tr_input_seek(in, (struct tr_input_position){ 0 });
}

bool tr_input_peek(const struct tr_input *in, uint64_t file_offset, void *bytes, size_t nbytes)
{
    return in->pipe < 0 &&
           pread(in->file, bytes, nbytes, in->start + (off_t)file_offset) == (ssize_t)nbytes;
}

/* A pipe is copied only as it is read, so an endless one that holds no trace is refused at once. */
static bool read_raw(struct tr_input *in)
{
    off_t position = in->start + (off_t)in->file_nbytes;
    ssize_t nbytes =
        TEMP_FAILURE_RETRY(in->pipe >= 0 ? read(in->pipe, in->raw, sizeof in->raw)
                                         : pread(in->file, in->raw, sizeof in->raw, position));
    if (nbytes < 0)
        fail_system(in, "read");
    else if (in->pipe >= 0 && !tr_write_all(in->file, in->raw, nbytes))
        fail_system(in, "copy the input to a temporary file");
    if (nbytes <= 0 || in->system_error)
        return false;
    if (!in->file_nbytes)
        in->gzip = in->raw[0] == GZIP_FIRST_BYTE;
    in->file_nbytes += nbytes;
    in->z.next_in = in->raw;
    in->z.avail_in = nbytes;
    return true;
}

/* What was inflated before a fault is still handed out: the records' own checks judge it. */
static void inflate_some(struct tr_input *in)
{
    if (!in->inside_member)
        inflateReset(&in->z);
    in->z.next_out = in->inflated;
    in->z.avail_out = sizeof in->inflated;
    int result = inflate(&in->z, Z_NO_FLUSH);
    in->ready = in->inflated;
    in->nready = sizeof in->inflated - in->z.avail_out;
    in->inside_member = result != Z_STREAM_END;
    if (result == Z_BUF_ERROR)
        snprintf(in->error, sizeof in->error, "the trace is cut short");
    else if (result != Z_OK && result != Z_STREAM_END)
        snprintf(in->error, sizeof in->error, "damaged gzip data (%s)",
                 in->z.msg ? in->z.msg : zError(result));
}

static bool refill(struct tr_input *in)
{
    while (!in->nready && !in->error[0]) {
        if (!in->z.avail_in && !read_raw(in) && (in->system_error || !in->inside_member))
            break;
        if (in->gzip) {
            inflate_some(in);
        } else {
            in->ready = in->raw;
            in->nready = in->z.avail_in;
            in->z.avail_in = 0;
        }
    }
    return in->nready;
}

bool tr_input_tell(struct tr_input *in, struct tr_input_position *position)
{
    /* The member's trailer may be still to come. */
    while (in->inside_member && !in->nready && !in->error[0] && (in->z.avail_in || read_raw(in)))
        inflate_some(in);
    position->file_offset = in->gzip ? in->file_nbytes - in->z.avail_in : in->offset;
    position->offset = in->offset;
    return !in->error[0] && (!in->gzip || (!in->inside_member && !in->nready));
}

bool tr_input_append(struct tr_input *in, struct tr_bytes *to, size_t nbytes)
{
    while (nbytes && refill(in)) {
        size_t part = MIN(nbytes, in->nready);
        tr_bytes_append(to, (const char *)in->ready, part);
        in->ready += part;
        in->nready -= part;
        in->offset += part;
        nbytes -= part;
    }
    return !nbytes;
}

const char *tr_input_error(const struct tr_input *in)
{
    return in->error[0] ? in->error : NULL;
}

int tr_input_system_error(const struct tr_input *in)
{
    return in->system_error;
}

uint64_t tr_input_offset(const struct tr_input *in)
{
    return in->offset;
}

uint64_t tr_input_file_nbytes(const struct tr_input *in)
{
    return in->file_nbytes;
}
