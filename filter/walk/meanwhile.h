/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * What runs while someone else is inside the selected function or region. A runner is whatever has
 * a call stack of its own and takes turns, such as a thread. A walk calls this only at a switch.
 */
#ifndef FILTER_WALK_MEANWHILE_H
#define FILTER_WALK_MEANWHILE_H

#include "libtrace/include/model.h"
#include "selection.h"

/* A runner at the moment of a switch. */
struct tf_runner {
    uint32_t id; /* from 0, with few gaps */
    uint32_t process;
    uint64_t at;    /* as a walk event's */
    uint64_t clock; /* of selected instructions; only its growth within one turn matters */
};

struct tf_meanwhile;

/* Borrows both. */
struct tf_meanwhile *tf_meanwhile_new(const struct tr_trace *trace,
                                      const struct tf_selection *selection);
void tf_meanwhile_free(struct tf_meanwhile *meanwhile);

/* Also call it when the walk ends, and after a seek for each runner that is inside. */
void tf_meanwhile_stop(struct tf_meanwhile *meanwhile, struct tf_runner runner, bool is_inside);
/* Returns whether another runner is inside, which holds until this one stops. */
bool tf_meanwhile_start(struct tf_meanwhile *meanwhile, struct tf_runner runner);

/* The instructions of those turns, within the selection's window, that their clocks left out. */
uint64_t tf_meanwhile_left_out(const struct tf_meanwhile *meanwhile);

#endif
