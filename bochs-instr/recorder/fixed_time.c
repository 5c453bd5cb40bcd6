/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A lap is what a thread runs from one read of the clock to the next. It has that read's number. */
#include "fixed_time.h"

#include <glib.h>
#include <math.h>
#include <stdbool.h>

#define NREADS_KEPT 128
#define NSTARTS_KEPT 16

/* A harness times a trial, reads the clock a few more times, and times a longer trial. */
#define MAX_LAPS_BETWEEN_TRIALS 12
#define MIN_LAST_TRIAL_NINSNS 1000000
#define RATIO_TOLERANCE 0.03
#define MIN_AIMED_RATIO 1.15
#define MIN_DOUBLINGS 6

/* A loop polls until its deadline. The bounds make it unlikely that fixed work ends on one. */
#define EDGE_NLAPS 3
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

struct tb_fixed_time {
    struct tb_clock_read reads[NREADS_KEPT];
    struct polling_start starts[NSTARTS_KEPT];
    uint64_t nreads, nstarts;
    uint64_t ninsns, counted_until;
    bool was_steady; /* since the latest long lap */
};

struct tb_fixed_time *tb_fixed_time_new(void)
{
    return g_new0(struct tb_fixed_time, 1);
}

static struct tb_clock_read read_at(const struct tb_fixed_time *signs, uint64_t number)
{
    return signs->reads[number % NREADS_KEPT];
}

static uint64_t ninsns_between(const struct tb_fixed_time *signs, uint64_t from, uint64_t to)
{
    return read_at(signs, to).count - read_at(signs, from).count;
}

static double lap(const struct tb_fixed_time *signs, uint64_t number)
{
    return (double)ninsns_between(signs, number - 1, number);
}

static void count_as_timed(struct tb_fixed_time *signs, uint64_t from, uint64_t to)
{
    from = MAX(from, signs->counted_until);
    signs->counted_until = MAX(from, to);
    signs->ninsns += signs->counted_until - from;
}

/* Steps back to the trial before, if one is at most `max_ratio` shorter. Returns the ratio or 0. */
static double step_back(const struct tb_fixed_time *signs, uint64_t *trial, double max_ratio)
{
    double ninsns = lap(signs, *trial);
    for (uint64_t number = *trial - 1; number > 0 && *trial - number <= MAX_LAPS_BETWEEN_TRIALS &&
                                       signs->nreads - number < NREADS_KEPT;
         number--) {
        if (lap(signs, number) * max_ratio >= ninsns) {
            *trial = number;
            return ninsns / lap(signs, number);
        }
    }
    return 0;
}

static bool is_near(double value, double target, double tolerance)
{
    return fabs(value - target) <= tolerance * target;
}

/*
 * Google Benchmark's trials grow tenfold and Go's a hundredfold, until one more can be aimed at the
 * time that is wanted. Fixed work on sizes that grow by `factor` has no such odd last step.
 */
static bool is_aimed(const struct tb_fixed_time *signs, uint64_t *trial, double factor)
{
    double last = step_back(signs, trial, 1.5 * factor);
    return last >= MIN_AIMED_RATIO && !is_near(last, factor, RATIO_TOLERANCE / 10) &&
           is_near(step_back(signs, trial, 1.5 * factor), factor, RATIO_TOLERANCE);
}

/* Criterion and Catch2 double their trials, and Python's timeit goes by 1, 2, 5, 10. */
static bool has_doubled(const struct tb_fixed_time *signs, uint64_t *trial)
{
    for (int i = 0; i < MIN_DOUBLINGS; i++) {
        double ratio = step_back(signs, trial, 3);
        if (!is_near(ratio, 2, RATIO_TOLERANCE) && !is_near(ratio, 2.5, RATIO_TOLERANCE))
            return false;
    }
    return true;
}

static void look_for_trials(struct tb_fixed_time *signs, uint64_t last)
{
    if (lap(signs, last) < MIN_LAST_TRIAL_NINSNS)
        return;
    uint64_t first;
    if ((first = last, is_aimed(signs, &first, 10)) ||
        (first = last, is_aimed(signs, &first, 100)) || (first = last, has_doubled(signs, &first)))
        count_as_timed(signs, read_at(signs, first - 1).count, read_at(signs, last).count);
}

/* Whether a time that a person would choose, such as 0.25 s or 3 s, lies between the two. */
static bool holds_round_time(double shortest, double longest)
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

static bool is_deadline(const struct tb_fixed_time *signs, const struct polling_start *start,
                        uint64_t last)
{
    struct tb_clock_read early = read_at(signs, last - EDGE_NLAPS), late = read_at(signs, last);
    double shortest = (double)early.nanoseconds - (double)start->second_nanoseconds;
    double longest = (double)late.nanoseconds - (double)start->first.nanoseconds;
    double ninsns_at_last_pace =
        (double)(late.count - early.count) / EDGE_NLAPS * (double)(last - start->number);
    bool polled_throughout = 4 * ninsns_at_last_pace >= (double)(late.count - start->first.count);
    double rounding = MIN(COARSE_CLOCK_NANOSECONDS, MAX_COARSE_CLOCK_ERROR * longest);
    return polled_throughout && longest >= MIN_DEADLINE_NANOSECONDS &&
           shortest >= (1 - MAX_DEADLINE_DOUBT) * longest &&
           holds_round_time(shortest * (1 - CLOCK_DRIFT), longest * (1 + CLOCK_DRIFT) + rounding);
}

static void look_for_deadline(struct tb_fixed_time *signs, uint64_t last)
{
    for (uint64_t i = signs->nstarts - MIN(signs->nstarts, NSTARTS_KEPT); i < signs->nstarts; i++) {
        const struct polling_start *start = &signs->starts[i % NSTARTS_KEPT];
        if (is_deadline(signs, start, last))
            count_as_timed(signs, start->first.count, read_at(signs, last).count);
    }
}

static void note_start(struct tb_fixed_time *signs, uint64_t number)
{
    signs->starts[signs->nstarts++ % NSTARTS_KEPT] =
        (struct polling_start){ read_at(signs, number), number,
                                read_at(signs, number + 1).nanoseconds };
}

static bool is_steady(const struct tb_fixed_time *signs, uint64_t first, uint64_t last)
{
    for (uint64_t number = first + 1; number < last; number++)
        if (!is_near(lap(signs, number), lap(signs, last), STEADY_TOLERANCE))
            return false;
    return true;
}

/*
 * Polling starts or ends where one lap is much longer than the few beside it. It may also start
 * where laps first become alike, or a lap earlier, since a loop's first pass does more.
 */
static void look_for_edges(struct tb_fixed_time *signs, uint64_t last)
{
    uint64_t first = last - EDGE_NLAPS;
    bool steady = is_steady(signs, first, last);
    if (!first || lap(signs, first) > 2 * (double)ninsns_between(signs, first, last)) {
        note_start(signs, first);
        signs->was_steady = steady;
    } else if (steady && !signs->was_steady) {
        note_start(signs, first - 1);
        note_start(signs, first);
        signs->was_steady = true;
    }
    if (first && lap(signs, last) > 2 * (double)ninsns_between(signs, first - 1, last - 1))
        look_for_deadline(signs, last - 1);
}

void tb_fixed_time_add_read(struct tb_fixed_time *signs, struct tb_clock_read read)
{
    uint64_t number = signs->nreads++;
    signs->reads[number % NREADS_KEPT] = read;
    if (number < EDGE_NLAPS)
        return;
    look_for_trials(signs, number);
    look_for_edges(signs, number);
}

uint64_t tb_fixed_time_finish(struct tb_fixed_time *signs)
{
    if (signs->nreads > EDGE_NLAPS)
        look_for_deadline(signs, signs->nreads - 1);
    return signs->ninsns;
}
