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

/* How many of a thread's instructions show a sign. Each counts once. */
struct tb_timed {
    uint64_t ninsns, until;
};

static inline void tb_timed_add(struct tb_timed *timed, uint64_t from, uint64_t to)
{
    from = MAX(from, timed->until);
    timed->until = MAX(from, to);
    timed->ninsns += timed->until - from;
}

static inline bool tb_is_near(double value, double target, double tolerance)
{
    return fabs(value - target) <= tolerance * target;
}

/* Whether a time that a person would choose, such as 0.25 s or 3 s, lies between the two. */
static inline bool tb_holds_round_time(double shortest, double longest)
{
    static const double digits[] = { 1, 1.5, 2, 2.5, 3, 4, 5, 6, 8, 10 };
    double unit = 1;
    while (10 * unit <= shortest)
        unit *= 10;
    for (size_t i = 0; i < G_N_ELEMENTS(digits); i++)
        if (digits[i] * unit >= shortest && digits[i] * unit <= longest)
            return true;
    return false;
}

#endif
