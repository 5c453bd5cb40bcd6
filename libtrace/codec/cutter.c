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
        if (TR_UNLIKELY(!*bucket))
            return bucket;
        if (TR_UNLIKELY(ordinal > NUMBER_MASK))
            continue;
        const struct tr_path *path = &index.rows[ordinal - 1];
        if (TR_LIKELY(memcmp(path->steps, steps, PATH_NBYTES) == 0 && path->context == context))
            return bucket;
    }
}

/* Starts loading their buckets and rows, so that the cache misses overlap. Unless it is inlined
 * first, GCC drops it as having no effect. */
static inline __attribute__((always_inline)) void fetch_paths(struct index index,
                                                              const uint64_t *hashes, size_t npaths)
{
    if (index.mask < FIRST_NBUCKETS)
        return;
    for (size_t i = 0; i < npaths; i++)
        __builtin_prefetch(&index.buckets[hashes[i] >> 32 & index.mask]);
    for (size_t i = 0; i < npaths; i++) {
        uint32_t ordinal = index.buckets[hashes[i] >> 32 & index.mask] ^ (uint32_t)hashes[i]
                                                                             << NUMBER_BITS;
        const struct tr_path *path = &index.rows[ordinal - 1 < NUMBER_MASK ? ordinal - 1 : 0];
        __builtin_prefetch(path->steps);
        __builtin_prefetch(&path->ninsns);
    }
}

static void index_paths(struct tr_cutter *c, uint32_t nbuckets)
{
    tr_free(c->buckets);
    c->buckets = tr_hash_new_buckets(c->nbuckets = nbuckets, sizeof *c->buckets);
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
                             .items = TR_NEW(tr_item, max_nitems + 1),
                             .max_nitems = max_nitems,
                             .max_ninsns = max_ninsns,
                             .max_npaths = TR_MAX_PATHS,
                             .seed = tr_hash_new_seed() };
    tr_cutter_start_chunk(c, true);
}

void tr_cutter_clear(struct tr_cutter *c)
{
    tr_free(c->buckets);
    tr_free(c->items);
}

void tr_cutter_start_chunk(struct tr_cutter *c, bool empties_dictionary)
{
    c->nitems = c->ninsns = 0;
    c->context = TR_NO_CONTEXT;
    if (!empties_dictionary)
        return;
    tr_paths_empty(c->paths);
    c->dictionary++;
    index_paths(c, FIRST_NBUCKETS);
}

bool tr_cutter_is_full(const struct tr_cutter *c)
{
    return c->nitems >= c->max_nitems || c->ninsns >= c->max_ninsns ||
           c->paths->rows->len >= c->max_npaths;
}

/* The path's number, which may be new, or TR_NONE after an error. */
static uint32_t number_path(struct tr_cutter *c, uint64_t hash, tr_step context,
                            const tr_step *steps)
{
    uint32_t *bucket = probe(index_of(c), hash, context, steps);
    if (*bucket)
        return (*bucket & NUMBER_MASK) - 1;
    if ((c->error = tr_paths_add(c->paths, context, steps)))
        return TR_NONE;
    *bucket = (uint32_t)hash << NUMBER_BITS | c->paths->rows->len;
    if (c->paths->rows->len > c->nbuckets / 2)
        index_paths(c, 4 * c->nbuckets);
    return c->paths->rows->len - 1;
}

static void put_held(struct tr_cutter *c)
{
    for (; c->nheld < TR_PATH_MAX_STEPS; c->nheld++)
        c->held[c->nheld] = TR_NO_STEP;
    c->nheld = 0;
    uint32_t number = number_path(c, hash_path(c->seed, c->context, c->held), c->context, c->held);
    if (number == TR_NONE)
        return;
    c->items[c->nitems++] = tr_item_of_path(number);
    c->ninsns += tr_path_at(c->paths, number)->ninsns;
    c->context = tr_path_at(c->paths, number)->next_context;
}

struct tr_path_room tr_cutter_path_room(const struct tr_cutter *c)
{
    const unsigned path_max_ninsns = TR_PATH_MAX_STEPS * TR_BLOCK_MAX_LENGTH;
    struct tr_path_room room = { c->nheld, c->context, c->dictionary, c->items + c->nitems, 0 };
    if (!c->error && !tr_cutter_is_full(c))
        room.npaths = MIN(MIN(c->max_nitems - c->nitems, c->max_npaths - c->paths->rows->len) - 1,
                          (c->max_ninsns - c->ninsns - 1) / path_max_ninsns);
    return room;
}

void tr_cutter_find_paths(struct tr_cutter *c, const struct tr_path_key *keys, size_t nkeys,
                          tr_item *items)
{
    for (size_t done = 0; done < nkeys; done += FETCH_NPATHS) {
        uint64_t hashes[FETCH_NPATHS];
        size_t npaths = MIN(nkeys - done, FETCH_NPATHS);
        const struct tr_path_key *key = keys + done;
        for (size_t i = 0; i < npaths; i++)
            hashes[i] = hash_path(c->seed, key[i].context, key[i].steps);
        fetch_paths(index_of(c), hashes, npaths);
        for (size_t i = 0; i < npaths; i++)
            items[done + i] = tr_item_of_path(
                c->error ? TR_NONE : number_path(c, hashes[i], key[i].context, key[i].steps));
    }
}

void tr_cutter_took_paths(struct tr_cutter *c, size_t npaths, uint64_t ninsns, tr_step last_step)
{
    c->nitems += npaths;
    c->ninsns += ninsns;
    c->context = last_step;
}

void tr_cutter_finish_chunk(struct tr_cutter *c)
{
    if (c->nheld && !c->error)
        put_held(c);
}

/* Returns whether it took the step. */
static inline bool take_step(struct tr_cutter *c, tr_step step)
{
    if (TR_LIKELY(!tr_step_is_lone(step))) {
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
    for (size_t i = 0; i < npaths; i++)
        hashes[i] = hash_path(seed, i ? steps[i * TR_PATH_MAX_STEPS - 1] : context,
                              steps + i * TR_PATH_MAX_STEPS);
    fetch_paths(index, hashes, npaths);
    for (size_t i = 0; i < npaths && room > 0; i++, steps += TR_PATH_MAX_STEPS) {
        uint32_t bucket = *probe(index, hashes[i], context, steps);
        if (!bucket)
            break;
        const struct tr_path *path = &index.rows[(bucket & NUMBER_MASK) - 1];
        *item++ = tr_item_of_path((bucket & NUMBER_MASK) - 1);
        room -= path->ninsns;
        context = steps[TR_PATH_MAX_STEPS - 1];
        if (TR_UNLIKELY(!tr_step_is_block(context))) {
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
