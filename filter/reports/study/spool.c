/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "spool.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

/* The best of zlib's fast levels: compression is most of an export's time. */
#define GZIP_MODE "wb3"

static void note_failure(struct tr_spool *spool)
{
    if (!spool->cause)
        spool->cause = errno ? errno : EIO;
}

struct tr_spool *tr_spool_new(FILE *file, const char *path)
{
    struct tr_spool *spool = g_new0(struct tr_spool, 1);
    spool->file = file;
    if (path && g_str_has_suffix(path, ".gz") &&
        !(spool->gzip = gzdopen(dup(fileno(file)), GZIP_MODE)))
        note_failure(spool);
    return spool;
}

void tr_spool_flush(struct tr_spool *spool)
{
    size_t nbytes = spool->nbytes;
    spool->nbytes = 0;
    if (!spool->cause && (spool->gzip ? gzfwrite(spool->bytes, 1, nbytes, spool->gzip)
                                      : fwrite(spool->bytes, 1, nbytes, spool->file)) != nbytes)
        note_failure(spool);
}

void tr_spool_text(struct tr_spool *spool, const char *text)
{
    for (size_t left = strlen(text); left;) {
        size_t nbytes = MIN(left, TR_SPOOL_ROOM);
        tr_spool_advance(spool, (char *)memcpy(tr_spool_room(spool), text, nbytes) + nbytes);
        text += nbytes;
        left -= nbytes;
    }
}

bool tr_spool_close(struct tr_spool *spool, GError **error)
{
    tr_spool_flush(spool);
    if (spool->gzip && gzclose(spool->gzip) != Z_OK)
        note_failure(spool);
    int cause = spool->cause;
    g_free(spool);
    return !cause || tr_fail(error, "cannot write the export: %s", g_strerror(cause));
}
