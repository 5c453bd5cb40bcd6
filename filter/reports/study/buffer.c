/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "buffer.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

/* The best of zlib's fast levels: compression is most of an export's time. */
#define GZIP_MODE "wb3"

static void note_failure(struct tf_spool *spool)
{
    if (!spool->cause)
        spool->cause = errno ? errno : EIO;
}

struct tf_spool *tf_spool_new(FILE *file, const char *path)
{
    struct tf_spool *spool = g_new0(struct tf_spool, 1);
    spool->file = file;
    if (path && g_str_has_suffix(path, ".gz") &&
        !(spool->gzip = gzdopen(dup(fileno(file)), GZIP_MODE)))
        note_failure(spool);
    return spool;
}

void tf_spool_flush(struct tf_spool *spool)
{
    size_t nbytes = spool->nbytes;
    spool->nbytes = 0;
    if (!spool->cause && (spool->gzip ? gzfwrite(spool->bytes, 1, nbytes, spool->gzip)
                                      : fwrite(spool->bytes, 1, nbytes, spool->file)) != nbytes)
        note_failure(spool);
}

void tf_spool_text(struct tf_spool *spool, const char *text)
{
    for (size_t left = strlen(text); left;) {
        size_t nbytes = MIN(left, TF_SPOOL_ROOM);
        tf_spool_advance(spool, (char *)memcpy(tf_spool_room(spool), text, nbytes) + nbytes);
        text += nbytes;
        left -= nbytes;
    }
}

bool tf_spool_close(struct tf_spool *spool, GError **error)
{
    tf_spool_flush(spool);
    if (spool->gzip && gzclose(spool->gzip) != Z_OK)
        note_failure(spool);
    int cause = spool->cause;
    g_free(spool);
    return !cause || tf_fail(error, "cannot write the export: %s", g_strerror(cause));
}
