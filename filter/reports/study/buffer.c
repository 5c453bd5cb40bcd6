/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "buffer.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

/* The best of zlib's fast levels: compression is most of an export's time. */
#define GZIP_MODE "wb3"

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
    return buffer;
}

void tf_buffer_flush(struct tf_buffer *buffer)
{
    size_t nbytes = buffer->nbytes;
    buffer->nbytes = 0;
    if (!buffer->cause && (buffer->gzip ? gzfwrite(buffer->bytes, 1, nbytes, buffer->gzip)
                                        : fwrite(buffer->bytes, 1, nbytes, buffer->file)) != nbytes)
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
    int cause = buffer->cause;
    g_free(buffer);
    return !cause || tf_fail(error, "cannot write the export: %s", g_strerror(cause));
}
