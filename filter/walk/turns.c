/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Each thread is a runner, and so are a process's suspended stacks, all together. */
#include "turns.h"

#include "frames.h"

static struct tf_runner runner(const struct tf_walker *walker, uint32_t id)
{
    uint32_t process = walker->now.process;
    return (struct tf_runner){ id, process, walker->retired[process], walker->nselected };
}

static void stop(struct tf_walker *walker, uint32_t id, bool is_in_wanted)
{
    const struct tf_selection *selection = walker->selection;
    bool is_inside = is_in_wanted || !selection->wanted;
    for (struct tf_selector *selector = selection->selectors; selector; selector = selector->next)
        is_inside &= selector->holds(selector, walker->now.thread, selection->wanted);
    tf_meanwhile_stop(walker->meanwhile, runner(walker, id), is_inside);
}

void tf_turns_stop(struct tf_walker *walker)
{
    uint32_t thread = walker->now.thread;
    if (walker->meanwhile && walker->shows_thread)
        stop(walker, thread,
             walker->stacks &&
                 tf_frames_is_wanted(walker->stacks, walker->stacks->threads[thread]));
}

void tf_turns_start(struct tf_walker *walker)
{
    if (walker->meanwhile && walker->shows_thread)
        walker->now.joins =
            tf_meanwhile_start(walker->meanwhile, runner(walker, walker->now.thread)) &&
            walker->selection->with_threads;
}

void tf_turns_switch_stack(struct tf_walker *walker)
{
    uint32_t process = walker->now.process;
    if (!walker->meanwhile || !walker->selection->wanted)
        return;
    stop(walker, walker->tables->threads->len + process,
         walker->stacks->nwanted_suspended[process]);
    tf_turns_start(walker);
}

void tf_turns_finish(struct tf_walker *walker, struct tf_left_out *left_out)
{
    left_out->has_stacks |= walker->stacks != NULL;
    left_out->nlost = MAX(left_out->nlost, walker->nlost);
    if (!walker->meanwhile)
        return;
    tf_turns_stop(walker);
    left_out->is_known = true;
    left_out->has_coroutines = walker->stacks && g_hash_table_size(walker->stacks->suspended);
    left_out->ninsns = tf_meanwhile_left_out(walker->meanwhile);
}
