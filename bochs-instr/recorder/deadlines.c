/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A lap is what a thread runs from one read of the clock to the next. It has that read's number. */
#include "deadlines.h"

#define NREADS_KEPT 8
#define NSTARTS_KEPT 16

/* A loop polls until its deadline. The bounds make it unlikely that fixed work ends on one. */
#define EDGE_NLAPS 3
#define MIN_POLLS 500
#define MIN_DEADLINE_NANOSECONDS 1e7
#define MAX_DEADLINE_DOUBT 0.006
#define CLOCK_DRIFT 0.0005 /* between the wall clock and a thread's processor time */
#define COARSE_CLOCK_NANOSECONDS 1e6
#define MAX_COARSE_CLOCK_ERROR 0.004
#define STEADY_TOLERANCE 0.05

/* Where reads became frequent. The loop's own start is the first of them or the second. */
struct polling_start {
    struct tb_clock_read first;
    uint64_t number, second_nanoseconds;
};

struct tb_deadlines {
    struct tb_clock_read reads[NREADS_KEPT];
    struct polling_start starts[NSTARTS_KEPT];
    uint64_t nreads, nstarts;
    struct tb_timed *timed;
    bool was_steady; /* since the latest long lap */
};

struct tb_deadlines *tb_deadlines_new(struct tb_timed *timed)
{
    struct tb_deadlines *deadlines = g_new0(struct tb_deadlines, 1);
    deadlines->timed = timed;
    return deadlines;
}

static struct tb_clock_read read_at(const struct tb_deadlines *deadlines, uint64_t number)
{
    return deadlines->reads[number % NREADS_KEPT];
}

static uint64_t ninsns_between(const struct tb_deadlines *deadlines, uint64_t from, uint64_t to)
{
    return read_at(deadlines, to).count - read_at(deadlines, from).count;
}

static double lap(const struct tb_deadlines *deadlines, uint64_t number)
{
    return (double)ninsns_between(deadlines, number - 1, number);
}

static bool is_deadline(const struct tb_deadlines *deadlines, const struct polling_start *start,
                        uint64_t last)
{
    struct tb_clock_read early = read_at(deadlines, last - EDGE_NLAPS),
                         late = read_at(deadlines, last);
    double shortest = (double)early.nanoseconds - (double)start->second_nanoseconds;
    double longest = (double)late.nanoseconds - (double)start->first.nanoseconds;
    double ninsns_at_last_pace =
        (double)(late.count - early.count) / EDGE_NLAPS * (double)(last - start->number);
    bool polled_throughout = 4 * ninsns_at_last_pace >= (double)(late.count - start->first.count);
    double rounding = MIN(COARSE_CLOCK_NANOSECONDS, MAX_COARSE_CLOCK_ERROR * longest);
    return polled_throughout && last - start->number >= MIN_POLLS &&
           longest >= MIN_DEADLINE_NANOSECONDS && shortest >= (1 - MAX_DEADLINE_DOUBT) * longest &&
           tb_holds_round_time(shortest * (1 - CLOCK_DRIFT),
                               longest * (1 + CLOCK_DRIFT) + rounding);
}

static void look_for_deadline(struct tb_deadlines *deadlines, uint64_t last)
{
    for (uint64_t i = deadlines->nstarts - MIN(deadlines->nstarts, NSTARTS_KEPT);
         i < deadlines->nstarts; i++) {
        const struct polling_start *start = &deadlines->starts[i % NSTARTS_KEPT];
        if (is_deadline(deadlines, start, last))
            tb_timed_add(deadlines->timed, start->first.count, read_at(deadlines, last).count);
    }
}

static void note_start(struct tb_deadlines *deadlines, uint64_t number)
{
    deadlines->starts[deadlines->nstarts++ % NSTARTS_KEPT] =
        (struct polling_start){ read_at(deadlines, number), number,
                                read_at(deadlines, number + 1).nanoseconds };
}

static bool is_steady(const struct tb_deadlines *deadlines, uint64_t first, uint64_t last)
{
    for (uint64_t number = first + 1; number < last; number++)
        if (!tb_is_near(lap(deadlines, number), lap(deadlines, last), STEADY_TOLERANCE))
            return false;
    return true;
}

static bool is_at_one_depth(const struct tb_deadlines *deadlines, uint64_t first, uint64_t last)
{
    for (uint64_t number = first; number < last; number++)
        if (read_at(deadlines, number).depth != read_at(deadlines, last).depth)
            return false;
    return true;
}

/*
 * Polling starts or ends where one lap is much longer than the few beside it. It may also start
 * where laps first become alike, or a lap earlier, since a loop's first pass does more; and it may
 * end where other code takes to reading the clock.
 */
static void look_for_edges(struct tb_deadlines *deadlines, uint64_t last)
{
    uint64_t first = last - EDGE_NLAPS;
    bool steady = is_steady(deadlines, first, last);
    if (!first || lap(deadlines, first) > 2 * (double)ninsns_between(deadlines, first, last)) {
        note_start(deadlines, first);
        deadlines->was_steady = steady;
    } else if (steady && !deadlines->was_steady) {
        note_start(deadlines, first - 1);
        note_start(deadlines, first);
        deadlines->was_steady = true;
    }
    if (first &&
        (lap(deadlines, last) > 2 * (double)ninsns_between(deadlines, first - 1, last - 1) ||
         (is_at_one_depth(deadlines, first - 1, last - 1) &&
          !is_at_one_depth(deadlines, last - 1, last))))
        look_for_deadline(deadlines, last - 1);
}

void tb_deadlines_add_read(struct tb_deadlines *deadlines, struct tb_clock_read read)
{
    uint64_t number = deadlines->nreads++;
    deadlines->reads[number % NREADS_KEPT] = read;
    if (number >= EDGE_NLAPS)
        look_for_edges(deadlines, number);
}

void tb_deadlines_finish(struct tb_deadlines *deadlines)
{
    if (deadlines->nreads > EDGE_NLAPS)
        look_for_deadline(deadlines, deadlines->nreads - 1);
}
