/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The part of a trace that a report or export is about. */
#ifndef TR_SELECTION_H
#define TR_SELECTION_H

#include "bochs-instr/trace/tables.h"

struct tr_selection {
    uint32_t space, thread; /* row numbers, or TR_NONE for all */
};

static inline bool tr_selection_has_space(const struct tr_selection *selection, uint32_t space)
{
    return selection->space == TR_NONE || selection->space == space;
}

static inline bool tr_selection_has_thread(const struct tr_selection *selection,
                                           const struct tr_tables *tables, uint32_t thread)
{
    return tr_selection_has_space(selection, tr_thread_at(tables, thread)->space) &&
           (selection->thread == TR_NONE || selection->thread == thread);
}

/* The stored sums tell processes apart, and nothing finer. */
static inline bool tr_selection_needs_replay(const struct tr_selection *selection)
{
    return selection->thread != TR_NONE;
}

#endif
