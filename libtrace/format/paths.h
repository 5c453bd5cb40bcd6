/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The rules of the dictionary of paths, and how it grows. */
#ifndef LIBTRACE_FORMAT_PATHS_H
#define LIBTRACE_FORMAT_PATHS_H

#include <string.h>

#include "libtrace/packed/paths.h"
#include "tables.h"

struct tr_context_state {
    uint32_t npaths;
    uint32_t list_start, list_capacity; /* of its paths, for sequence_coder.c */
};

/* Borrows `tables`, which may grow meanwhile. */
void tr_paths_init(struct tr_paths *paths, const struct tr_tables *tables);
void tr_paths_clear(struct tr_paths *paths);
void tr_paths_empty(struct tr_paths *paths);
/* The pointer lasts until the tables grow. */
tr_step *tr_paths_guesses(struct tr_paths *paths);
/* NULL, or why no path may hold this step. */
const char *tr_paths_check_step(const struct tr_paths *paths, tr_step step);
/* Appends a row and returns NULL, or returns the cause. `steps` is as in a row. */
const char *tr_paths_add(struct tr_paths *paths, tr_step context, const tr_step *steps);
/* For tr_paths_add_step(). */
const char *tr_paths_add_rare_step(const struct tr_paths *paths, struct tr_path *path,
                                   tr_step step);

static inline tr_item tr_item_of_path(uint32_t number)
{
    return tr_step_make(TR_STEP_BLOCK, number);
}

static inline size_t tr_count_leading_paths(const tr_item *items, size_t nitems)
{
    enum { GROUP = 16 }; /* which the compiler tests at once */
    size_t npaths = 0;
    for (; npaths + GROUP <= nitems; npaths += GROUP) {
        tr_item merged = 0;
        for (size_t i = 0; i < GROUP; i++)
            merged |= items[npaths + i];
        if (!tr_item_is_path(merged))
            break;
    }
    while (npaths < nitems && tr_item_is_path(items[npaths]))
        npaths++;
    return npaths;
}

static inline bool tr_step_breaks_fallthrough(tr_step step)
{
    return tr_step_kind(step) == TR_STEP_DIVERT ||
           (tr_step_kind(step) == TR_STEP_GAP && tr_step_operand(step));
}

static inline tr_step tr_context_after(tr_step context, tr_step step)
{
    if (tr_step_is_block(step))
        return step;
    if (!tr_step_breaks_fallthrough(step))
        return context;
    return tr_step_kind(context) <= TR_STEP_GAP
               ? tr_step_make(TR_STEP_GAP, tr_step_operand(context))
               : TR_DIVERTED_CONTEXT;
}

/* Numbers the contexts densely. */
static inline uint32_t tr_context_index(tr_step context)
{
    if (tr_step_kind(context) > TR_STEP_GAP)
        return context == TR_DIVERTED_CONTEXT;
    return 2 + tr_step_operand(context) * (TR_STEP_GAP + 1) + tr_step_kind(context);
}

static inline tr_step tr_context_of_index(uint32_t index)
{
    if (index < 2)
        return index ? TR_DIVERTED_CONTEXT : TR_NO_CONTEXT;
    return tr_step_make((index - 2) % (TR_STEP_GAP + 1), (index - 2) / (TR_STEP_GAP + 1));
}

/* How many there are. */
static inline uint32_t tr_context_limit(const struct tr_tables *tables)
{
    return tr_context_index(tr_step_make(TR_STEP_BLOCK, tables->blocks->len));
}

/* The context must be valid. The pointer lasts until the tables grow. */
static inline struct tr_context_state *tr_paths_context(struct tr_paths *paths, tr_step context)
{
    uint32_t index = tr_context_index(context);
    if (TR_UNLIKELY(index >= paths->contexts->len))
        tr_array_resize(paths->contexts, tr_context_limit(paths->tables));
    return &TR_ARRAY_AT(paths->contexts, struct tr_context_state, index);
}

static inline void tr_path_start(struct tr_path *path, tr_step context)
{
    memset(path->steps, 0xff, sizeof path->steps);
    path->context = context;
    path->ninsns = 0;
    path->process = TR_NONE;
    path->has_mark = path->has_kernel_step = false;
}

/* NULL, or the cause. The caller sets the path's `next_context`, `nsteps` and `rank`. */
static inline const char *tr_paths_add_step(const struct tr_paths *paths, struct tr_path *path,
                                            unsigned index, tr_step step)
{
    path->steps[index] = step;
    if (TR_UNLIKELY(!tr_step_is_block(step) || tr_step_operand(step) >= paths->tables->blocks->len))
        return tr_paths_add_rare_step(paths, path, step);
    const struct tr_block *block = tr_block_at(paths->tables, tr_step_operand(step));
    bool is_wrongly_taken = (tr_step_kind(step) == TR_STEP_BLOCK_TAKEN) & !block->branches;
    if (TR_UNLIKELY((block->process != TR_NONE) | is_wrongly_taken))
        return tr_paths_add_rare_step(paths, path, step);
    path->ninsns += block->length;
    return NULL;
}

#endif
