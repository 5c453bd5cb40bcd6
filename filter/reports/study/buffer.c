/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "buffer.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

/* The best of zlib's fast levels: compression is most of an export's time. */
#define GZIP_MODE "wb3"
#define XZ_PRESET 1

static void note_failure(struct tf_buffer *buffer)
{
    if (!buffer->cause)
        buffer->cause = errno ? errno : EIO;
}

struct tf_buffer *tf_buffer_new(FILE *file, const char *path)
{
    struct tf_buffer *buffer = g_new0(struct tf_buffer, 1);
    buffer->file = file;
    if (path && g_str_has_suffix(path, ".gz") &&
        !(buffer->gzip = gzdopen(dup(fileno(file)), GZIP_MODE)))
        note_failure(buffer);
    buffer->has_xz = path && g_str_has_suffix(path, ".xz");
    if (buffer->has_xz && lzma_easy_encoder(&buffer->xz, XZ_PRESET, LZMA_CHECK_CRC64) != LZMA_OK)
        buffer->cause = ENOMEM;
    return buffer;
}

static bool write_xz(struct tf_buffer *buffer, size_t nbytes, lzma_action action)
{
    uint8_t packed[TF_BUFFER_NBYTES];
    lzma_ret result = LZMA_OK;
    buffer->xz.next_in = (const uint8_t *)buffer->bytes;
    buffer->xz.avail_in = nbytes;
    while (result == LZMA_OK && (buffer->xz.avail_in || action == LZMA_FINISH)) {
        buffer->xz.next_out = packed;
        buffer->xz.avail_out = sizeof packed;
        result = lzma_code(&buffer->xz, action);
        size_t npacked = sizeof packed - buffer->xz.avail_out;
        if (fwrite(packed, 1, npacked, buffer->file) != npacked)
            return false;
    }
    return result == LZMA_OK || (result == LZMA_STREAM_END && fflush(buffer->file) == 0);
}

static bool write_out(struct tf_buffer *buffer, size_t nbytes)
{
    if (buffer->has_xz)
        return write_xz(buffer, nbytes, LZMA_RUN);
    return (buffer->gzip ? gzfwrite(buffer->bytes, 1, nbytes, buffer->gzip)
                         : fwrite(buffer->bytes, 1, nbytes, buffer->file)) == nbytes;
}

void tf_buffer_flush(struct tf_buffer *buffer)
{
    size_t nbytes = buffer->nbytes;
    buffer->nbytes = 0;
    if (!buffer->cause && !write_out(buffer, nbytes))
        note_failure(buffer);
}

void tf_buffer_text(struct tf_buffer *buffer, const char *text)
{
    for (size_t left = strlen(text); left;) {
        size_t nbytes = MIN(left, TF_BUFFER_ROOM);
        tf_buffer_advance(buffer, (char *)memcpy(tf_buffer_room(buffer), text, nbytes) + nbytes);
        text += nbytes;
        left -= nbytes;
    }
}

bool tf_buffer_close(struct tf_buffer *buffer, GError **error)
{
    tf_buffer_flush(buffer);
    if (buffer->gzip && gzclose(buffer->gzip) != Z_OK)
        note_failure(buffer);
    if (buffer->has_xz && !buffer->cause && !write_xz(buffer, 0, LZMA_FINISH))
        note_failure(buffer);
    lzma_end(&buffer->xz);
    int cause = buffer->cause;
    g_free(buffer);
    return !cause || tf_fail(error, "cannot write the export: %s", g_strerror(cause));
}
