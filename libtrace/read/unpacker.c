/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * A chunk is read, decoded and counted. While the thread runs, it alone uses the dictionary and
 * `next`. It only appends paths, so the caller goes on reading the earlier ones through a view.
 * Reading and counting fall to whichever of the two has time for them.
 */
#include "unpacker.h"

#include <stdatomic.h>
#include <string.h>

#include "dictionary.h"
#include "libtrace/format/counter.h"

#define ITEMS_ROLES                                                                                \
    (TR_ROLE(TR_MEMBER_SUMS) | TR_ROLE(TR_MEMBER_PATHS) | TR_ROLE(TR_MEMBER_SEQUENCE))

/* The dictionary as it was. */
struct view {
    struct tr_paths paths;
    struct tr_array rows;
};

struct job {
    struct tr_unpacked unpacked;
    uint32_t chunk; /* or TR_NONE */
    unsigned roles;
    struct tr_array rows; /* of the dictionary, once the chunk is decoded */
    bool is_read, is_counted, failed;
    struct tr_error error;
};

struct tr_unpacker {
    struct tr_chunk_reader reader;
    struct tr_dictionary dictionary;
    struct view shown, counted;
    struct job jobs[2], *current, *next;
    struct tr_task *thread; /* at work on `next`, or NULL */
    atomic_bool is_working; /* it has not finished */
    atomic_bool may_count;  /* the caller has done with the counter, and is not yet waiting */
    struct tr_chunk_parts early_parts; /* of the chunk after `next` */
    struct tr_counter *counter;
    uint32_t next_counted; /* the chunk that the counter expects */
    bool has_skipped;
    struct tr_sums sums;
};

static void start_afresh(struct tr_unpacker *u)
{
    tr_dictionary_init(&u->dictionary, &u->reader);
    u->next_counted = u->current->chunk = u->next->chunk = TR_NONE;
    u->current->failed = u->next->failed = false;
}

struct tr_unpacker *tr_unpacker_new(const struct tr_chunks *chunks)
{
    struct tr_unpacker *u = TR_NEW_ZEROED(struct tr_unpacker, 1);
    for (size_t i = 0; i < TR_LENGTH_OF(u->jobs); i++) {
        tr_chunk_parts_init(&u->jobs[i].unpacked.parts);
        u->jobs[i].unpacked.items = TR_ARRAY_NEW(tr_item);
    }
    tr_chunk_reader_init(&u->reader, chunks);
    u->current = &u->jobs[0];
    u->next = &u->jobs[1];
    u->shown.paths = (struct tr_paths){ chunks->tables, .rows = &u->shown.rows };
    u->counted.paths = (struct tr_paths){ chunks->tables, .rows = &u->counted.rows };
    tr_chunk_parts_init(&u->early_parts);
    tr_sums_init(&u->sums);
    start_afresh(u);
    return u;
}

static void wait_for_thread(struct tr_unpacker *u)
{
    u->may_count = false;
    if (u->thread)
        tr_task_join(TR_STEAL(&u->thread));
}

void tr_unpacker_free(struct tr_unpacker *u)
{
    if (!u)
        return;
    wait_for_thread(u);
    for (size_t i = 0; i < TR_LENGTH_OF(u->jobs); i++) {
        tr_chunk_parts_clear(&u->jobs[i].unpacked.parts);
        tr_array_free(u->jobs[i].unpacked.items);
    }
    tr_sums_clear(&u->sums);
    tr_chunk_parts_clear(&u->early_parts);
    tr_counter_free(u->counter);
    tr_dictionary_clear(&u->dictionary);
    tr_chunk_reader_clear(&u->reader);
    tr_free(u);
}

const struct tr_paths *tr_unpacker_paths(const struct tr_unpacker *u)
{
    return &u->shown.paths;
}

static bool have_same_rows(struct tr_array *a, const struct tr_array *b)
{
    return a->len == b->len &&
           (!a->len || memcmp(a->data, b->data, (size_t)a->len * a->row_nbytes) == 0);
}

static bool have_same_threads(const struct tr_array *a, const struct tr_array *b)
{
    const struct tr_thread_sum *one = (const void *)a->data, *other = (const void *)b->data;
    bool same = a->len == b->len;
    for (uint32_t i = 0; same && i < a->len; i++)
        same = one[i].thread == other[i].thread &&
               memcmp(&one[i].totals, &other[i].totals, sizeof one->totals) == 0;
    return same;
}

static const char *compare_with_sums(struct tr_unpacker *u, const struct tr_unpacked *unpacked)
{
    const struct tr_sums *ours = &u->sums, *theirs = &unpacked->parts.sums;
    const char *cause = tr_counter_sum(u->counter, &TR_ARRAY_AT(unpacked->items, tr_item, 1),
                                       unpacked->items->len - 1, &u->sums);
    /* Fall-through edges may lead from any chunk that was skipped. */
    bool agree = ours->nsteps == theirs->nsteps && ours->first_thread == theirs->first_thread &&
                 have_same_threads(ours->threads, theirs->threads) &&
                 have_same_rows(ours->blocks, theirs->blocks) &&
                 have_same_rows(ours->marks, theirs->marks) &&
                 have_same_rows(ours->kernel, theirs->kernel) &&
                 (u->has_skipped || have_same_rows(ours->edges, theirs->edges));
    return cause || agree ? cause : "a chunk's steps disagree with its sums";
}

static void count(struct tr_unpacker *u, struct job *job)
{
    if (job->failed || job->is_counted)
        return;
    if (!job->chunk || u->next_counted == TR_NONE) {
        tr_counter_free(u->counter);
        u->counter = tr_counter_new(&u->counted.paths);
        u->next_counted = 0;
        u->has_skipped = false;
    }
    if (job->chunk != u->next_counted) {
        tr_counter_resume(u->counter, &job->unpacked.parts.sums);
        u->has_skipped = true;
    }
    u->next_counted = job->chunk + 1;
    u->counted.rows = job->rows;
    job->is_counted = true;
    job->failed = !tr_chunk_parts_check(&job->unpacked.parts, compare_with_sums(u, &job->unpacked),
                                        &job->error);
}

static bool read_parts(struct tr_unpacker *u, struct job *job)
{
    return tr_chunks_read(&u->reader, job->chunk, job->roles | ITEMS_ROLES, &job->unpacked.parts,
                          &job->error);
}

static void decode(struct tr_unpacker *u, struct job *job)
{
    struct tr_unpacked *unpacked = &job->unpacked;
    tr_array_resize(unpacked->items, 1);
    job->is_counted = false;
    /* One that was read early follows the last that was decoded, in the same dictionary. */
    bool has_parts = job->is_read || (tr_dictionary_reach(&u->dictionary, job->chunk,
                                                          &unpacked->parts, &job->error) &&
                                      read_parts(u, job));
    job->failed = !has_parts || !tr_dictionary_decode(&u->dictionary, job->chunk, &unpacked->parts,
                                                      unpacked->items, &job->error);
    TR_ARRAY_AT(unpacked->items, tr_item, 0) =
        tr_step_make(TR_STEP_THREAD, unpacked->parts.sums.first_thread);
    job->rows = *u->dictionary.paths.rows;
    unpacked->ends_dictionary = tr_dictionary_ends_before(&u->dictionary, job->chunk + 1);
}

static void work_ahead(void *unpacker)
{
    struct tr_unpacker *u = unpacker;
    decode(u, u->next);
    if (u->may_count)
        count(u, u->next);
    u->is_working = false;
}

/* If the system refuses a thread, the chunk is decoded when it is wanted. */
static void start_thread(struct tr_unpacker *u, uint32_t chunk, unsigned roles, bool is_read)
{
    if (is_read) {
        struct tr_chunk_parts spare = u->next->unpacked.parts;
        u->next->unpacked.parts = u->early_parts;
        u->early_parts = spare;
    }
    u->next->is_read = is_read;
    u->is_working = true;
    u->next->chunk = chunk;
    u->next->roles = roles;
    if (!(u->thread = tr_task_start(work_ahead, u)))
        u->next->chunk = TR_NONE;
}

void tr_unpacker_expect(struct tr_unpacker *u, uint32_t chunk, unsigned roles)
{
    u->may_count = true;
    start_thread(u, chunk, roles, false);
}

static void make_current(struct tr_unpacker *u, uint32_t chunk, unsigned roles)
{
    struct job *ready = u->next;
    if (u->current->failed || (ready->failed && ready->chunk != chunk)) {
        tr_dictionary_clear(&u->dictionary);
        start_afresh(u);
    }
    if (ready->chunk == chunk) {
        u->next = u->current;
        u->current = ready;
    }
    struct job *job = u->current;
    if (job->chunk != chunk) {
        job->chunk = chunk;
        job->roles = roles;
        job->is_read = false;
        decode(u, job);
    } else if (roles & ~job->roles && !job->failed) {
        job->roles |= roles;
        job->failed = !read_parts(u, job);
    }
    u->next->chunk = TR_NONE;
}

/* Rather than wait for the thread. Damage is left for it to find again. */
static bool read_early(struct tr_unpacker *u, uint32_t chunk, unsigned roles)
{
    const struct tr_chunks *chunks = u->reader.chunks;
    struct tr_error ignored;
    return u->thread && u->is_working && u->next->chunk == chunk - 1 &&
           tr_chunk_at(chunks, chunk - 1)->can_seek &&
           tr_chunks_read(&u->reader, chunk, roles | ITEMS_ROLES, &u->early_parts, &ignored);
}

const struct tr_unpacked *tr_unpacker_get(struct tr_unpacker *u, uint32_t chunk, unsigned roles,
                                          bool wants_next, struct tr_error *err)
{
    /* Format 1 may overfill the dictionary, which would move its rows. */
    wants_next &= u->dictionary.chunks->version > 1;
    bool is_next_read = wants_next && read_early(u, chunk + 1, roles);
    wait_for_thread(u);
    make_current(u, chunk, roles);
    struct job *job = u->current;
    u->shown.rows = job->rows;
    if (wants_next && !job->failed && !job->unpacked.ends_dictionary)
        start_thread(u, chunk + 1, roles, is_next_read);
    count(u, job);
    u->may_count = !job->failed;
    if (job->failed)
        *err = job->error;
    return job->failed ? NULL : &job->unpacked;
}
