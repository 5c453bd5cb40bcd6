/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * A loop is the reads at one depth of the stack, until they stop for long. Fixed work may end on a
 * round time by chance, and each start and end that is tried adds to that, so a loop is judged
 * once.
 */
#include "deadlines.h"

#define NLOOPS_KEPT 32
#define MIN_LOOP_NREADS 500
/* A runtime interrupts a loop, to collect garbage or to compile it. */
#define SHORT_INTERRUPTION_NINSNS 1000000
#define MAX_INTERRUPTION_SHARE 0.25

#define MIN_DEADLINE_NANOSECONDS 1e7
#define MAX_DEADLINE_DOUBT 0.002
#define CLOCK_DRIFT 0.0005 /* between the wall clock and a thread's processor time */
#define COARSE_CLOCK_NANOSECONDS 1e6
#define MAX_COARSE_CLOCK_ERROR 0.004

/* Its time may count from its first read, or the one before: at any depth, or at its own. */
enum { FIRST, BEFORE, BEFORE_AT_DEPTH, NSTARTS };

struct loop {
    struct tb_clock_read starts[NSTARTS], last_but_one, last;
    uint64_t nreads;
};

struct tb_deadlines {
    struct tb_timed *timed;
    struct tb_clock_read latest;
    struct loop loops[NLOOPS_KEPT];
    unsigned nloops;
};

struct tb_deadlines *tb_deadlines_new(struct tb_timed *timed)
{
    struct tb_deadlines *deadlines = g_new0(struct tb_deadlines, 1);
    deadlines->timed = timed;
    return deadlines;
}

/* Whether a round time passed between the loop's last two reads. */
static bool ends_on_deadline(const struct loop *loop, struct tb_clock_read start)
{
    double shortest = (double)loop->last_but_one.nanoseconds - (double)start.nanoseconds;
    double longest = (double)loop->last.nanoseconds - (double)start.nanoseconds;
    double rounding = MIN(COARSE_CLOCK_NANOSECONDS, MAX_COARSE_CLOCK_ERROR * longest);
    return longest >= MIN_DEADLINE_NANOSECONDS && shortest >= (1 - MAX_DEADLINE_DOUBT) * longest &&
           tb_holds_round_time(shortest * (1 - CLOCK_DRIFT),
                               longest * (1 + CLOCK_DRIFT) + rounding);
}

static double longest_interruption(const struct loop *loop)
{
    return MAX_INTERRUPTION_SHARE * (double)(loop->last.count - loop->starts[FIRST].count);
}

static void judge(struct tb_deadlines *deadlines, const struct loop *loop)
{
    uint64_t from = loop->starts[FIRST].count;
    for (int i = 0; loop->nreads >= MIN_LOOP_NREADS && i < NSTARTS; i++)
        if ((double)(from - loop->starts[i].count) <= longest_interruption(loop) &&
            ends_on_deadline(loop, loop->starts[i]))
            tb_timed_add(deadlines->timed, from, loop->last.count);
}

static bool goes_on(const struct loop *loop, struct tb_clock_read read)
{
    double pass = (double)(read.count - loop->last.count);
    return loop->nreads && loop->last.depth == read.depth &&
           (pass <= MAX(SHORT_INTERRUPTION_NINSNS, longest_interruption(loop)) ||
            tb_is_near(pass, (double)(loop->last.count - loop->last_but_one.count), 0.5));
}

/* The one at this depth, or else the place for it: a free one, or that of the stalest. */
static struct loop *loop_at(struct tb_deadlines *deadlines, uint32_t depth)
{
    struct loop *stalest = deadlines->loops, *end = deadlines->loops + deadlines->nloops;
    for (struct loop *loop = deadlines->loops; loop < end; loop++) {
        if (loop->last.depth == depth)
            return loop;
        stalest = loop->last.count < stalest->last.count ? loop : stalest;
    }
    return deadlines->nloops < NLOOPS_KEPT ? &deadlines->loops[deadlines->nloops++] : stalest;
}

void tb_deadlines_add_read(struct tb_deadlines *deadlines, struct tb_clock_read read)
{
    struct loop *loop = loop_at(deadlines, read.depth);
    if (!goes_on(loop, read)) {
        judge(deadlines, loop);
        struct tb_clock_read before = loop->last.depth == read.depth ? loop->last : read;
        *loop = (struct loop){ { read, deadlines->latest, before }, .last = before };
    }
    loop->last_but_one = loop->last;
    loop->last = deadlines->latest = read;
    loop->nreads++;
}

void tb_deadlines_finish(struct tb_deadlines *deadlines)
{
    for (unsigned i = 0; i < deadlines->nloops; i++)
        judge(deadlines, &deadlines->loops[i]);
}
