/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * The dictionary of paths. A path is up to eight steps that came one after another, together with
 * what came just before them. A chunk is stored as a sequence of items: paths and lone steps.
 */
#ifndef LIBTRACE_PACKED_PATHS_H
#define LIBTRACE_PACKED_PATHS_H

#include "libtrace/include/model.h"

#define TR_PATH_MAX_STEPS 8
#define TR_NO_STEP UINT32_MAX

/*
 * A context is the latest block step; or that block as a TR_STEP_GAP, once a gap or a diversion
 * has followed it. With no block since the last lone step, it is one of these two.
 */
#define TR_NO_CONTEXT TR_NO_STEP
#define TR_DIVERTED_CONTEXT ((tr_step)TR_STEP_DIVERT)

struct tr_path {
    tr_step steps[TR_PATH_MAX_STEPS]; /* TR_NO_STEP after the last */
    tr_step context, next_context;    /* before it, and after */
    uint32_t rank;                    /* how many earlier paths have the same context */
    uint32_t ninsns;                  /* logged or not */
    uint32_t process;                 /* the only one that may run it, or TR_NONE */
    uint8_t nsteps;
    bool has_mark, has_kernel_step;
};

struct tr_paths {
    const struct tr_tables *tables;
    struct tr_array *rows;     /* struct tr_path */
    struct tr_array *contexts; /* struct tr_context_state, by tr_context_index() */
    /* tr_step, likewise: what last followed it in a definition, for path_coder.c */
    struct tr_array *guesses;
};

static inline const struct tr_path *tr_path_at(const struct tr_paths *paths, uint32_t number)
{
    return (const struct tr_path *)(const void *)paths->rows->data + number;
}

/* These change which thread or call stack runs, and are in no path. */
static inline bool tr_step_is_lone(tr_step step)
{
    const unsigned lone = 1U << TR_STEP_THREAD | 1U << TR_STEP_SIGNAL | 1U << TR_STEP_SIGRETURN |
                          1U << TR_STEP_EXEC | 1U << TR_STEP_SWITCH;
    return lone >> tr_step_kind(step) & 1;
}

/* An item is a lone step, or a path's number in the operand of a step of kind 0. */
typedef tr_step tr_item;

static inline bool tr_item_is_path(tr_item item)
{
    return tr_step_kind(item) == TR_STEP_BLOCK;
}

#endif
