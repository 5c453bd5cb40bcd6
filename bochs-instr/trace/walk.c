/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "walk.h"

#include "counter.h"
#include "format.h"
#include "path.h"
#include "source.h"

#define BATCH_STEPS 8192

struct tr_walk {
    struct tr_source *source;
    struct tr_extent left; /* the chunks not yet started */
    bool started, failed;
    struct tr_error error;
    struct tr_counter *counter;
    struct tr_path *path;
    GString *stored_sums;
    uint32_t nsteps_left; /* in this chunk */
    tr_step steps[BATCH_STEPS];
};

struct tr_walk *tr_walk_new(struct tr_trace *trace)
{
    struct tr_walk *walk = g_new0(struct tr_walk, 1);
    walk->source = tr_trace_source(trace);
    walk->left = tr_trace_extent(trace);
    walk->counter = tr_counter_new(tr_trace_tables(trace));
    walk->path = tr_path_new();
    walk->stored_sums = g_string_new(NULL);
    tr_input_rewind(walk->source->input);
    return walk;
}

void tr_walk_free(struct tr_walk *walk)
{
    if (!walk)
        return;
    g_string_free(walk->stored_sums, TRUE);
    tr_path_free(walk->path);
    tr_counter_free(walk->counter);
    g_free(walk);
}

static bool fail(struct tr_walk *walk, const char *cause)
{
    return tr_error_set(&walk->error, walk->source->offset, "%s", cause);
}

static bool read_up_to(struct tr_walk *walk, enum tr_record_type type)
{
    while (tr_source_read_record(walk->source, &walk->error))
        if (walk->source->type == type)
            return true;
    return false;
}

static bool start_chunk(struct tr_walk *walk)
{
    struct tr_source *source = walk->source;
    if (!walk->started && !tr_source_read_header(source, &walk->error))
        return false;
    walk->started = true;
    if (!read_up_to(walk, TR_RECORD_SUMS))
        return false;
    g_string_truncate(walk->stored_sums, 0);
    g_string_append_len(walk->stored_sums, source->payload->str, (gssize)source->payload->len);
    walk->nsteps_left = tr_sums_nsteps(source->payload);
    if (!read_up_to(walk, TR_RECORD_PATH))
        return false;
    if (!walk->nsteps_left || (--walk->left.nchunks == 0 && source->check != walk->left.check))
        return fail(walk, "the file changed while it was being read");
    tr_path_start_decoding(walk->path, source->payload);
    return true;
}

/* Sums have one encoding, so comparing bytes compares every field. */
static bool finish_chunk(struct tr_walk *walk)
{
    g_autoptr(GString) sums = tr_sums_encode(tr_counter_close_chunk(walk->counter));
    if (!g_string_equal(sums, walk->stored_sums))
        return fail(walk, "a chunk's steps disagree with its sums");
    return tr_path_finish_decoding(walk->path) || fail(walk, "data follows a chunk's last step");
}

static bool read_batch(struct tr_walk *walk, struct tr_steps *batch)
{
    if (!walk->nsteps_left && !start_chunk(walk))
        return false;
    size_t nsteps = MIN(walk->nsteps_left, BATCH_STEPS);
    if (!tr_path_decode(walk->path, walk->steps, nsteps))
        return fail(walk, "a chunk's steps are cut short");
    if (tr_counter_add(walk->counter, walk->steps, nsteps, UINT64_MAX) < nsteps)
        return fail(walk, tr_counter_error(walk->counter));
    walk->nsteps_left -= nsteps;
    if (!walk->nsteps_left && !finish_chunk(walk))
        return false;
    *batch = (struct tr_steps){ .steps = walk->steps, .nsteps = nsteps };
    return true;
}

enum tr_walk_result tr_walk_next(struct tr_walk *walk, struct tr_steps *batch, struct tr_error *err)
{
    *batch = (struct tr_steps){ .steps = walk->steps };
    if (!walk->failed && !walk->nsteps_left && !walk->left.nchunks)
        return TR_WALK_END;
    if (!walk->failed && read_batch(walk, batch))
        return TR_WALK_STEPS;
    walk->failed = true;
    *err = walk->error;
    return TR_WALK_FAILED;
}
