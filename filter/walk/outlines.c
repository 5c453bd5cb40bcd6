/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "outlines.h"

#include "frames.h"
#include "memo.h"

/* An outliner looks at every path in the dictionary, and at about this many in an item's time. */
#define PATHS_PER_ITEM 4

static void restore(struct tf_stacks *stacks, const struct tf_stack_state *saved)
{
    tf_frames_unwind(stacks, 0);
    for (uint32_t i = 0; i < saved->stack.depth; i++)
        tf_frames_push_copy(stacks, &saved->stack.frames[i]);
    tf_frames_set_level(stacks, saved->level);
    stacks->current->transfer = saved->transfer;
    stacks->current->lost_level = saved->lost_level;
}

/* Leaves the stack as it was if it fails. */
static bool follow_paths(struct tf_walker *walker, const tr_step *steps, uint32_t nsteps)
{
    struct tf_stack_state saved = *walker->stacks->current;
    if (saved.stack.depth > TF_MEMO_MAX_DEPTH)
        return false;
    g_autofree struct tf_frame *frames =
        g_memdup2(saved.stack.frames, saved.stack.depth * sizeof *frames);
    saved.stack.frames = frames;
    bool is_sure = walker->is_steady = true;
    walker->is_admitted = false;
    for (const tr_step *step = steps; is_sure && step < steps + nsteps; step++)
        is_sure = tr_step_kind(*step) == TR_STEP_AMONG
                      ? tf_stacks_always_stays(walker->stacks, tr_step_operand(*step))
                      : tf_walker_show_step(walker, *step);
    walker->is_steady = false;
    if (!is_sure)
        restore(walker->stacks, &saved);
    return is_sure;
}

bool tf_outlines_follow(struct tf_walker *walker, const struct tr_outline *outline, size_t *nitems)
{
    const tr_step *steps = (const tr_step *)outline->steps->data;
    *nitems = 0;
    for (guint i = 0; i < outline->parts->len; i++) {
        const struct tr_outline_part *part =
            &g_array_index(outline->parts, struct tr_outline_part, i);
        uint64_t *retired = &walker->retired[walker->now.process], before = *retired;
        bool is_sure = true;
        if (part->nsteps && tr_step_is_lone(*steps))
            tf_walker_show_step(walker, *steps);
        else if (walker->stacks && walker->follows_thread)
            is_sure = follow_paths(walker, steps, part->nsteps);
        *retired = before + (is_sure ? part->ninsns : 0);
        if (!is_sure)
            return false;
        *nitems += part->nitems;
        steps += part->nsteps;
    }
    return true;
}

static size_t count_items(const struct tr_items *items, uint64_t ninsns)
{
    size_t nitems = 0;
    for (; nitems < items->nitems; nitems++) {
        if (!tr_item_is_path(items->items[nitems]))
            continue;
        const struct tr_path *path =
            tr_path_at(items->paths, tr_step_operand(items->items[nitems]));
        if (path->has_mark || path->ninsns >= ninsns)
            break;
        ninsns -= path->ninsns;
    }
    return nitems;
}

size_t tf_outlines_make_and_follow(struct tf_walker *walker, const struct tr_items *items,
                                   uint64_t ninsns)
{
    size_t nitems = count_items(items, ninsns), ntaken = 0;
    if (nitems <= items->paths->rows->len / PATHS_PER_ITEM)
        return 0;
    struct tr_outliner *outliner = tr_outliner_new(items->paths);
    const struct tr_outline *outline = tr_outliner_make(outliner, items->items, nitems, 0, TR_NONE);
    if (outline)
        tf_outlines_follow(walker, outline, &ntaken);
    tr_outliner_free(outliner);
    return ntaken;
}
