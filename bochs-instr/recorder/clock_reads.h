/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What the searches for signs of a fixed time share. */
#ifndef BOCHS_INSTR_RECORDER_CLOCK_READS_H
#define BOCHS_INSTR_RECORDER_CLOCK_READS_H

#include <glib.h>
#include <math.h>
#include <stdbool.h>
#include <stdint.h>

struct tb_clock_read {
    uint64_t count; /* the thread's instructions so far */
    uint64_t nanoseconds;
    uint32_t depth; /* from the stack pointer: it tells apart the callers that want the time */
};

/* The parts of a thread's run that show a sign. Zeroed at first. */
struct tb_timed {
    GArray *parts;
};

/* By the thread's count of instructions. Parts may overlap, and come in any order. */
void tb_timed_add(struct tb_timed *timed, uint64_t from, uint64_t to);
/* How many instructions lie in any part. */
uint64_t tb_timed_ninsns(struct tb_timed *timed);
void tb_timed_clear(struct tb_timed *timed);

static inline bool tb_is_near(double value, double target, double tolerance)
{
    return fabs(value - target) <= tolerance * target;
}

/* Whether a time that a person would choose, such as 0.25 s or 3 s, lies between the two. */
bool tb_holds_round_time(double shortest, double longest);

#endif
