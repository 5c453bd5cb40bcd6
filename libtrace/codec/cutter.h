/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Cuts steps into paths and lone steps, and adds each new path to the dictionary. */
#ifndef LIBTRACE_CODEC_CUTTER_H
#define LIBTRACE_CODEC_CUTTER_H

#include "libtrace/format/paths.h"

struct tr_cutter {
    struct tr_paths *paths;
    tr_item *items; /* of this chunk */
    uint32_t nitems, max_nitems;
    uint64_t ninsns, max_ninsns;
    uint32_t max_npaths; /* in the dictionary */
    const char *error;   /* why a step was invalid. The cutter then takes no more. */

    /* The rest is private. */
    uint32_t *buckets; /* the low bits of a hash above a path's number plus 1; 0 when free */
    uint32_t nbuckets;
    uint32_t dictionary; /* how often it has been emptied */
    uint64_t seed;       /* no file can foresee it, so none can make all its paths collide */
    tr_step context;
    tr_step held[TR_PATH_MAX_STEPS]; /* the start of a path, which waits for more steps */
    unsigned nheld;
};

/* Borrows `paths`, which must be empty. A chunk is full at either limit, or with the dictionary. */
void tr_cutter_init(struct tr_cutter *cutter, struct tr_paths *paths, uint32_t max_nitems,
                    uint64_t max_ninsns);
void tr_cutter_clear(struct tr_cutter *cutter);

/* Takes steps until the chunk is full, and returns how many. Their division among calls does not
 * matter. */
size_t tr_cutter_add(struct tr_cutter *cutter, const tr_step *steps, size_t nsteps);

/*
 * A caller that remembers items can store them itself, for paths of eight blocks, when no step is
 * held. The chunk is as if it had added their steps.
 */
struct tr_path_room {
    unsigned nheld;
    tr_step context;     /* of the first */
    uint32_t dictionary; /* items are good while this stays the same */
    tr_item *items;      /* where they go */
    size_t npaths;       /* so few that they cannot fill the chunk */
};
struct tr_path_room tr_cutter_path_room(const struct tr_cutter *cutter);
struct tr_path_key {
    tr_step context, steps[TR_PATH_MAX_STEPS];
};
/* New paths join the dictionary, and must then be stored in this order. */
void tr_cutter_find_paths(struct tr_cutter *cutter, const struct tr_path_key *keys, size_t nkeys,
                          tr_item *items);
void tr_cutter_took_paths(struct tr_cutter *cutter, size_t npaths, uint64_t ninsns,
                          tr_step last_step);

bool tr_cutter_is_full(const struct tr_cutter *cutter);
/* Makes a path of the steps that are held, so that `items` is the whole chunk. */
void tr_cutter_finish_chunk(struct tr_cutter *cutter);
void tr_cutter_start_chunk(struct tr_cutter *cutter, bool empties_dictionary);

#endif
