/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The core of a walk: cuts steps into events, judges them, and shows them to the observer. */
#ifndef FILTER_WALK_STEPS_H
#define FILTER_WALK_STEPS_H

#include "meanwhile.h"
#include "selection.h"
#include "stacks.h"

/* With inlined copies, a mark waits for its instruction, which says whether it is in one. */
struct tf_held_mark {
    bool is_held;
    tr_step step;
    struct tr_mark_operand operand;
    char *text;    /* owns the operand's */
    uint32_t insn; /* while it is shown; TR_NONE if that is unlogged */
};

struct tf_walker {
    const struct tr_tables *tables;
    const struct tf_selection *selection;
    const struct tf_observer *observer;
    bool selected_only;
    struct tf_stacks *stacks;       /* or NULL */
    struct tf_meanwhile *meanwhile; /* or NULL */
    uint64_t *retired;              /* by process, and last for lanes that are not numbered */
    bool *last_selected; /* by thread: its latest instruction, under a selection of code */
    bool *reps_selected; /* by thread */
    uint64_t nselected;
    uint64_t nlost; /* instructions in the window whose callers may be wrong */
    struct tf_walk_event now;
    bool shows_thread;
    bool follows_thread;  /* also when it is not shown, if it may take over a stack from one that is
                           */
    bool selectors_admit; /* the latest instruction */
    unsigned nunsettled;  /* events with instructions until that holds for those that follow */
    /* While steady, `is_admitted` stands for the window, the selectors and `shows_thread`. */
    bool is_steady, is_admitted;
    bool too_deep;
    struct tf_held_mark held_mark;
};

/* These return false when the observer has ended the walk, or calls are nested too deep. */
bool tf_walker_show(struct tf_walker *walker, const struct tr_steps *batch);
/* For one that is no mark, and has no accesses. */
bool tf_walker_show_step(struct tf_walker *walker, tr_step step);
/* Only while steady, and for a path with no mark. */
bool tf_walker_show_path(struct tf_walker *walker, const struct tr_path *path, uint64_t times);

/* Whether the present lane's instructions are of the selection's mode. */
static inline bool tf_walker_is_in_mode(const struct tf_walker *walker)
{
    return walker->now.is_kernel || !walker->selection->without_user;
}

static inline bool tf_walker_is_in_window(const struct tf_walker *walker, uint64_t at)
{
    const struct tf_window *windows = walker->selection->windows;
    return !windows ||
           (at >= windows[walker->now.process].start && at < windows[walker->now.process].end);
}

/* The next instruction number at which the window starts or ends. UINT64_MAX for none. */
static inline uint64_t tf_walker_next_bound(const struct tf_walker *walker, uint64_t at)
{
    if (!walker->selection->windows)
        return UINT64_MAX;
    struct tf_window window = walker->selection->windows[walker->now.process];
    if (at < window.start)
        return window.start;
    return at < window.end ? window.end : UINT64_MAX;
}

#endif
