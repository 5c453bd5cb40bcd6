/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The part of a trace that a report or export is about. */
#ifndef FILTER_WALK_SELECTION_H
#define FILTER_WALK_SELECTION_H

#include "event.h"
#include "filter/names/functions.h"

/* A range of instruction numbers, as in a walk event's `at`. `end` is the first outside. */
struct tf_window {
    uint64_t start, end;
};

/* A report group's own way to narrow all reports. Put it first in a struct of its state. */
struct tf_selector {
    /*
     * Whether the event is selected. The answer may change only at a mark or a lone step, or at the
     * two events with instructions that follow one. It may be shown no others.
     */
    bool (*admit)(struct tf_selector *selector, const struct tf_walk_event *event);
    /* Whether the thread is in it, after the latest event. If all its process is: `when_all`. */
    bool (*holds)(const struct tf_selector *selector, uint32_t thread, bool when_all);
    /* Optional: called before each walk. */
    void (*rewind)(struct tf_selector *selector);
    void (*free)(struct tf_selector *selector);
    struct tf_selector *next;
};

/* What a walk found beside the events that it showed. */
struct tf_left_out {
    bool is_known, has_stacks, has_coroutines;
    uint64_t ninsns; /* as meanwhile.h measures them */
    uint64_t nlost;  /* instructions in the window whose callers may be wrong */
};

/* An event must pass every field. One that is NULL passes all. */
struct tf_selection {
    uint32_t process, thread;       /* row numbers, or TR_NONE for all */
    struct tf_functions *functions; /* borrowed, and needed for call stacks */
    bool *wanted;                   /* by function: one of these is on the stack */
    GPtrArray *function_names;      /* char *: what was looked for, to find those */
    bool *inlined;                  /* by instruction: it, and what it calls, passes `wanted` */
    bool knows_inlining;            /* so with no `inlined`, no copy of a wanted function ran */
    bool *code;                     /* by instruction; gaps do not pass */
    struct tf_window *windows;      /* by process */
    bool walks_from_start;          /* and takes each step by itself, to check the quick ways */
    struct tf_selector *selectors;
    bool with_kernel;  /* the kernel's lanes are taken, and their instructions numbered */
    bool without_user; /* only theirs pass */
    bool with_threads; /* `wanted` and `selectors` pass what runs while another thread does */
    struct tf_left_out *left_out; /* owned, or NULL; each walk that is not cut short fills it in */
    GPtrArray *words; /* char *: the options that made it, so that two can be compared */
};

/* Takes the selector. `words` are its options as typed, such as "--region sort". */
void tf_selection_add_selector(struct tf_selection *selection, struct tf_selector *selector,
                               const char *words);
void tf_selection_describe(struct tf_selection *selection, const char *format, ...)
    G_GNUC_PRINTF(2, 3);
void tf_selection_clear(struct tf_selection *selection);

/* All of the same process, with the same instruction numbers. It owns nothing. */
static inline struct tf_selection tf_selection_whole(const struct tf_selection *selection)
{
    return (struct tf_selection){ selection->process, TR_NONE,
                                  .with_kernel = selection->with_kernel };
}

static inline enum tr_mode tf_selection_mode(const struct tf_selection *selection)
{
    return selection->without_user  ? TR_MODE_KERNEL
           : selection->with_kernel ? TR_MODE_BOTH
                                    : TR_MODE_USER;
}

static inline bool tf_selection_has_process(const struct tf_selection *selection, uint32_t process)
{
    return selection->process == TR_NONE || selection->process == process;
}

static inline bool tf_selection_has_thread(const struct tf_selection *selection,
                                           const struct tr_tables *tables, uint32_t thread)
{
    return tf_selection_has_process(selection, tr_thread_at(tables, thread)->process) &&
           (selection->thread == TR_NONE || selection->thread == thread);
}

/* Whether it follows several threads, of which some may be inside it while others are not. */
static inline bool tf_selection_parts_threads(const struct tf_selection *selection)
{
    return (selection->wanted || selection->selectors) && selection->thread == TR_NONE;
}

/* Whether it may take some of a thread's instructions and leave others. */
static inline bool tf_selection_cuts(const struct tf_selection *selection)
{
    return selection->wanted || selection->code || selection->windows || selection->selectors;
}

/* The stored sums tell processes and modes apart, and nothing finer. */
static inline bool tf_selection_needs_walk(const struct tf_selection *selection)
{
    return selection->thread != TR_NONE || tf_selection_cuts(selection);
}

#endif
