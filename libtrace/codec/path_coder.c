/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A step is stored only if it is not the one that last followed the same context. */
#include "path_coder.h"

#include "libtrace/format/columns.h"
#include "libtrace/format/format.h"

enum definition_column { SHAPE, CONTEXT, MISSES, BLOCK_STEPS, OTHER_STEPS, DEFINITION_COLUMNS };

#define HAS_OWN_CONTEXT 8 /* in a shape, above the number of steps less 1 */

/* Blocks are numbered as they first run, so a step's is mostly near its context's. */
static uint32_t block_of(tr_step context)
{
    return tr_step_kind(context) <= TR_STEP_GAP ? tr_step_operand(context) : 0;
}

static void put_step(struct tr_columns_out *out, tr_step context, tr_step step)
{
    uint64_t distance = tr_zigzag((uint64_t)tr_step_operand(step) - block_of(context));
    if (tr_step_is_block(step)) {
        tr_put_number(out, BLOCK_STEPS, 1 + (distance << 2 | tr_step_kind(step)));
    } else {
        tr_put_number(out, BLOCK_STEPS, 0);
        tr_put_number(out, OTHER_STEPS, step);
    }
}

static inline tr_step get_step(struct tr_columns_in *in, tr_step context)
{
    uint64_t number = tr_get_number(in, BLOCK_STEPS, (uint64_t)TR_MAX_BLOCKS << 3);
    if (!number--)
        return tr_get_number(in, OTHER_STEPS, UINT32_MAX);
    return tr_step_make(number & 3, block_of(context) + tr_unzigzag(number >> 2));
}

static void put_path(struct tr_columns_out *out, tr_step *guesses, const struct tr_path *path,
                     tr_step expected_context)
{
    tr_step context = path->context;
    uint8_t misses = 0;
    tr_put_number(out, SHAPE, path->nsteps - 1 + (context != expected_context) * HAS_OWN_CONTEXT);
    if (context != expected_context)
        tr_put_delta(out, CONTEXT, tr_context_index(context));
    for (unsigned i = 0; i < path->nsteps; context = tr_context_after(context, path->steps[i++])) {
        tr_step *guess = &guesses[tr_context_index(context)];
        if (*guess == path->steps[i])
            continue;
        misses |= 1U << i;
        put_step(out, context, *guess = path->steps[i]);
    }
    tr_put_bytes(out, MISSES, &misses, 1);
}

struct tr_bytes *tr_paths_encode(struct tr_paths *paths, uint32_t first)
{
    struct tr_columns_out out = { 0 };
    tr_step context = TR_NO_CONTEXT, *guesses = tr_paths_guesses(paths);
    for (uint32_t number = first; number < paths->rows->len; number++) {
        put_path(&out, guesses, tr_path_at(paths, number), context);
        context = tr_path_at(paths, number)->next_context;
    }
    return tr_columns_join(&out, DEFINITION_COLUMNS);
}

static const char *get_path(struct tr_columns_in *in, const struct tr_paths *paths,
                            tr_step *guesses, tr_step context, struct tr_path *path)
{
    uint8_t shape = tr_get_number(in, SHAPE, 2 * HAS_OWN_CONTEXT - 1), misses;
    unsigned nsteps = shape % HAS_OWN_CONTEXT + 1;
    if (shape & HAS_OWN_CONTEXT)
        context =
            tr_context_of_index(tr_get_delta(in, CONTEXT, tr_context_limit(paths->tables) - 1));
    tr_path_start(path, context);
    tr_get_bytes(in, MISSES, &misses, 1);
    in->malformed |= misses >> nsteps != 0;
    for (unsigned i = 0; i < nsteps; i++) {
        tr_step *guess = &guesses[tr_context_index(context)];
        tr_step step = misses >> i & 1 ? (*guess = get_step(in, context)) : *guess;
        const char *cause =
            in->malformed ? "malformed paths" : tr_paths_add_step(paths, path, i, step);
        if (TR_UNLIKELY(cause))
            return cause;
        context = tr_context_after(context, step);
    }
    path->next_context = context;
    path->nsteps = nsteps;
    return NULL;
}

const char *tr_paths_decode(struct tr_paths *paths, const struct tr_bytes *payload)
{
    struct tr_columns_in in;
    tr_step context = TR_NO_CONTEXT, *guesses = tr_paths_guesses(paths);
    tr_columns_split(&in, payload, DEFINITION_COLUMNS);
    uint32_t first = paths->rows->len;
    size_t npaths = in.column[SHAPE].end - in.column[SHAPE].at; /* a valid shape is one byte */
    if (npaths > TR_MAX_PATHS - first)
        return "more paths than the format's limit";
    struct tr_path *rows = (void *)tr_array_resize(paths->rows, first + npaths)->data;
    for (uint32_t i = first; i < first + npaths; context = rows[i++].next_context) {
        const char *cause = get_path(&in, paths, guesses, context, &rows[i]);
        if (cause) {
            tr_array_resize(paths->rows, first);
            return cause;
        }
    }
    /* In a loop of its own, the cache misses overlap. */
    for (uint32_t i = first; i < first + npaths; i++)
        rows[i].rank = tr_paths_context(paths, rows[i].context)->npaths++;
    return tr_columns_done(&in) ? NULL : "malformed paths";
}
