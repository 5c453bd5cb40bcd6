/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "fingerprint.h"

#include <errno.h>
#include <unistd.h>
#include <zlib.h>

#include "common/text.h"
#include "libtrace/include/digest.h"
#include "libtrace/include/model.h"
#include "streams.h"
#include "trrecord/fs/host.h"

#define CHUNK_NBYTES 65536

bool rec_trace_open_copy(const struct rec_output *trace, int *copy_fd)
{
    if (trace->draft.path)
        return true;
    *copy_fd = rec_host_create_unnamed();
    if (*copy_fd < 0)
        tr_say("cannot make a file in %s: %s", g_get_tmp_dir(), g_strerror(-*copy_fd));
    return *copy_fd >= 0;
}

static bool pass_on(int from, int to)
{
    char chunk[CHUNK_NBYTES];
    int64_t nbytes;
    for (int64_t at = 0; (nbytes = rec_host_read(from, chunk, sizeof chunk, at)) > 0; at += nbytes)
        if (!rec_streams_write(to, chunk, nbytes))
            return false;
    return nbytes == 0;
}

static bool hash_inflated(int fd, char sha256[65])
{
    gzFile file = lseek(fd, 0, SEEK_SET) == 0 ? gzdopen(rec_host_duplicate(fd), "rb") : NULL;
    if (!file)
        return false;
    struct sha256_ctx hash;
    sha256_init(&hash);
    uint8_t chunk[CHUNK_NBYTES];
    int nbytes;
    while ((nbytes = gzread(file, chunk, sizeof chunk)) > 0)
        sha256_update(&hash, nbytes, chunk);
    rec_host_finish_hash(&hash, sha256);
    return gzclose(file) == Z_OK && nbytes == 0;
}

static void add_thread(struct rec_execution *execution, uint64_t digest, struct tr_totals totals)
{
    execution->digest = tr_digest_add_thread(execution->digest, digest);
    execution->ninstructions += totals.logged + totals.unlogged;
    execution->rep_iterations += totals.rep_iterations;
}

static bool read_execution(int fd, struct rec_fingerprint *print)
{
    struct tr_error error;
    struct tr_trace *trace =
        lseek(fd, 0, SEEK_SET) == 0 ? tr_trace_open_fd(fd, TR_OPEN_LAZY, 0, &error) : NULL;
    if (!trace)
        return false;
    *print = (struct rec_fingerprint){ 0 };
    uint64_t digest;
    for (uint32_t thread = 0; tr_trace_digest(trace, thread, &digest); thread++) {
        struct tr_totals totals = tr_tally_thread(tr_trace_tally(trace), thread);
        add_thread(&print->all, digest, totals);
        if (tr_thread_at(tr_trace_tables(trace), thread)->process == 0)
            add_thread(&print->first_process, digest, totals);
    }
    tr_trace_free(trace);
    return true;
}

bool rec_fingerprint_take(int fd, const struct rec_output *trace, struct rec_fingerprint *print)
{
    if (fd != trace->fd && !pass_on(fd, trace->fd))
        tr_say("cannot write %s: %s", trace->name, g_strerror(errno));
    else if (!read_execution(fd, print) || !hash_inflated(fd, print->sha256))
        tr_say("cannot read %s back", trace->name);
    else
        return true;
    return false;
}
