/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "cutter.h"

#include <string.h>

#include "common/hash.h"
#include "libtrace/format/format.h"

#define FIRST_NBUCKETS (1U << 14)
#define FETCH_NPATHS 32
#define NUMBER_BITS 23 /* a chunk of format 1 may overfill a dictionary */
#define NUMBER_MASK ((1U << NUMBER_BITS) - 1)
#define PATH_NBYTES (TR_PATH_MAX_STEPS * sizeof(tr_step))

static inline uint64_t fold(uint64_t a, uint64_t b)
{
    unsigned __int128 product = (unsigned __int128)a * b;
    return (uint64_t)product ^ (uint64_t)(product >> 64);
}

static inline uint64_t pair_at(const tr_step *steps)
{
    uint64_t pair;
    memcpy(&pair, steps, sizeof pair);
    return pair;
}

static inline uint64_t hash_path(uint64_t seed, tr_step context, const tr_step *steps)
{
    return fold(fold(pair_at(steps) ^ seed, pair_at(steps + 2) ^ 0xa0761d6478bd642fU) + context,
                fold(pair_at(steps + 4) ^ seed, pair_at(steps + 6) ^ 0xe7037ed1a0b428dbU));
}

/* A copy of what a look-up needs, which can stay in registers. */
struct index {
    uint32_t *buckets;
    uint32_t mask;
    const struct tr_path *rows;
};

static inline struct index index_of(const struct tr_cutter *c)
{
    return (struct index){ c->buckets, c->nbuckets - 1, (const void *)c->paths->rows->data };
}

/* The path's bucket, or the free one where it belongs. */
static inline uint32_t *probe(struct index index, uint64_t hash, tr_step context,
                              const tr_step *steps)
{
    for (uint32_t i = hash >> 32;; i++) {
        uint32_t *bucket = &index.buckets[i & index.mask];
        uint32_t ordinal = *bucket ^ (uint32_t)hash << NUMBER_BITS;
        if (G_UNLIKELY(!*bucket))
            return bucket;
        if (G_UNLIKELY(ordinal > NUMBER_MASK))
            continue;
        const struct tr_path *path = &index.rows[ordinal - 1];
        if (G_LIKELY(memcmp(path->steps, steps, PATH_NBYTES) == 0 && path->context == context))
            return bucket;
    }
}

static void index_paths(struct tr_cutter *c, uint32_t nbuckets)
{
    g_free(c->buckets);
    c->buckets = g_new0(uint32_t, c->nbuckets = nbuckets);
    for (uint32_t number = 0; number < c->paths->rows->len; number++) {
        const struct tr_path *path = tr_path_at(c->paths, number);
        uint64_t hash = hash_path(c->seed, path->context, path->steps);
        *probe(index_of(c), hash, path->context, path->steps) =
            (uint32_t)hash << NUMBER_BITS | (number + 1);
    }
}

void tr_cutter_init(struct tr_cutter *c, struct tr_paths *paths, uint32_t max_nitems,
                    uint64_t max_ninsns)
{
    *c = (struct tr_cutter){ .paths = paths,
                             .items = g_new(tr_item, max_nitems + 1),
                             .max_nitems = max_nitems,
                             .max_ninsns = max_ninsns,
                             .max_npaths = TR_MAX_PATHS,
                             .seed = tr_hash_new_seed() };
    tr_cutter_start_chunk(c, true);
}

void tr_cutter_clear(struct tr_cutter *c)
{
    g_free(c->buckets);
    g_free(c->items);
}

void tr_cutter_start_chunk(struct tr_cutter *c, bool empties_dictionary)
{
    c->nitems = c->ninsns = 0;
    c->context = TR_NO_CONTEXT;
    if (!empties_dictionary)
        return;
    tr_paths_empty(c->paths);
    index_paths(c, FIRST_NBUCKETS);
}

bool tr_cutter_is_full(const struct tr_cutter *c)
{
    return c->nitems >= c->max_nitems || c->ninsns >= c->max_ninsns ||
           c->paths->rows->len >= c->max_npaths;
}

static void put_held(struct tr_cutter *c)
{
    for (; c->nheld < TR_PATH_MAX_STEPS; c->nheld++)
        c->held[c->nheld] = TR_NO_STEP;
    c->nheld = 0;
    uint64_t hash = hash_path(c->seed, c->context, c->held);
    uint32_t *bucket = probe(index_of(c), hash, c->context, c->held);
    if (!*bucket) {
        if ((c->error = tr_paths_add(c->paths, c->context, c->held)))
            return;
        *bucket = (uint32_t)hash << NUMBER_BITS | c->paths->rows->len;
    }
    uint32_t number = (*bucket & NUMBER_MASK) - 1;
    c->items[c->nitems++] = tr_item_of_path(number);
    c->ninsns += tr_path_at(c->paths, number)->ninsns;
    c->context = tr_path_at(c->paths, number)->next_context;
    if (c->paths->rows->len > c->nbuckets / 4)
        index_paths(c, 4 * c->nbuckets);
}

void tr_cutter_finish_chunk(struct tr_cutter *c)
{
    if (c->nheld && !c->error)
        put_held(c);
}

/* Returns whether it took the step. */
static inline bool take_step(struct tr_cutter *c, tr_step step)
{
    if (G_LIKELY(!tr_step_is_lone(step))) {
        if ((c->error = tr_paths_check_step(c->paths, step)))
            return false;
        c->held[c->nheld++] = step;
        if (c->nheld == TR_PATH_MAX_STEPS)
            put_held(c);
        return true;
    }
    if (c->nheld) {
        put_held(c);
        return false;
    }
    c->items[c->nitems++] = step;
    c->context = TR_NO_CONTEXT;
    return true;
}

/* Starts loading the buckets and rows of the next paths, so that their cache misses overlap. It
 * takes each path's last step for the context of the next. */
static inline void fetch_ahead(struct index index, uint64_t seed, tr_step context,
                               const tr_step *steps, size_t npaths, uint64_t *hashes)
{
    for (size_t i = 0; i < npaths; i++, steps += TR_PATH_MAX_STEPS) {
        hashes[i] = hash_path(seed, context, steps);
        __builtin_prefetch(&index.buckets[hashes[i] >> 32 & index.mask]);
        context = steps[TR_PATH_MAX_STEPS - 1];
    }
    for (size_t i = 0; index.mask >= FIRST_NBUCKETS && i < npaths; i++) {
        uint32_t ordinal = index.buckets[hashes[i] >> 32 & index.mask] & NUMBER_MASK;
        const struct tr_path *path = &index.rows[ordinal - (ordinal > 0)];
        __builtin_prefetch(path->steps);
        __builtin_prefetch(&path->ninsns);
    }
}

/*
 * The hot loop, for paths of full length that are known. The next context comes from the steps
 * where it can, so that one look-up need not wait for the last.
 */
static __attribute__((noinline)) const tr_step *take_known(struct tr_cutter *c,
                                                           const tr_step *steps, const tr_step *end)
{
    const struct index index = index_of(c);
    const uint64_t seed = c->seed;
    tr_item *item = c->items + c->nitems;
    tr_step context = c->context;
    int64_t room = (int64_t)(c->max_ninsns - c->ninsns);
    size_t npaths = MIN((size_t)(end - steps) / TR_PATH_MAX_STEPS, c->max_nitems - c->nitems);
    uint64_t hashes[FETCH_NPATHS];
    npaths = MIN(npaths, FETCH_NPATHS);
    fetch_ahead(index, seed, context, steps, npaths, hashes);
    for (size_t i = 0; i < npaths && room > 0; i++, steps += TR_PATH_MAX_STEPS) {
        uint32_t bucket = *probe(index, hashes[i], context, steps);
        if (!bucket)
            break;
        const struct tr_path *path = &index.rows[(bucket & NUMBER_MASK) - 1];
        *item++ = tr_item_of_path((bucket & NUMBER_MASK) - 1);
        room -= path->ninsns;
        context = steps[TR_PATH_MAX_STEPS - 1];
        if (G_UNLIKELY(!tr_step_is_block(context))) {
            if (context == TR_NO_STEP) /* it has passed for padding */
                c->error = tr_paths_check_step(c->paths, context);
            context = path->next_context;
            if (i + 1 < npaths)
                hashes[i + 1] = hash_path(seed, context, steps + TR_PATH_MAX_STEPS);
        }
    }
    c->nitems = item - c->items;
    c->context = context;
    c->ninsns = c->max_ninsns - room;
    return steps;
}

size_t tr_cutter_add(struct tr_cutter *c, const tr_step *steps, size_t nsteps)
{
    const tr_step *next = steps, *end = steps + nsteps;
    while (next < end && !c->error && !tr_cutter_is_full(c)) {
        const tr_step *start = next;
        if (!c->nheld &&
            (next = take_known(c, next, end)) - start == FETCH_NPATHS * TR_PATH_MAX_STEPS)
            continue;
        if (next == end || tr_cutter_is_full(c))
            break;
        while (!c->error && take_step(c, *next) && ++next < end && c->nheld)
            continue;
    }
    return next - steps;
}
