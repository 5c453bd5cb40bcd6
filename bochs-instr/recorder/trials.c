/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * A harness starts every trial's timer at one depth of the stack, and stops it at another. Other
 * reads may come between, so each pair of depths has a series of its own.
 */
#include "trials.h"

#define NDEPTHS_KEPT 32
#define MAX_SERIES 1024
#define MIN_LAST_TRIAL_NINSNS 1000000
/* Where one function starts and stops the timer, every other span of a series is no trial. */
#define MAX_STRIDE 2

#define MIN_DOUBLINGS 6
#define NSPANS_KEPT ((MIN_DOUBLINGS + 1) * MAX_STRIDE)
/* A sweep over sizes may double too, but sets up and prints between its trials. */
#define MAX_NINSNS_BETWEEN_DOUBLINGS 10000

/* Two trials of at least 10 and 100 passes, each with the odd span that follows it. */
#define NSTREAKS_KEPT 5
#define MIN_PAUSED_PASSES 10
#define MAX_STREAK_RATIO 1.5

#define RATIO_TOLERANCE 0.04
#define AIM_TOLERANCE 0.015
#define PACE_TOLERANCE 0.25
#define MIN_AIMED_RATIO 1.15

/* Its trials grow by `factor` until one can be aimed at `margin` times the time that is wanted. */
static const struct harness {
    double factor, margin, default_nanoseconds;
} harnesses[] = {
    { 10, 1.4, 0.5e9 }, /* Google Benchmark */
    { 100, 1.2, 1e9 },  /* Go's testing.B */
};

struct span {
    uint64_t start, ninsns, nanoseconds;
    bool is_lap; /* it holds no other read */
};

/* Consecutive spans of about one length. */
struct streak {
    uint64_t start, nspans;
};

struct series {
    uint64_t depths; /* the key, so it comes first */
    struct span spans[NSPANS_KEPT];
    uint64_t nspans;
    struct streak streaks[NSTREAKS_KEPT]; /* the latest first */
    uint64_t timed_until[MAX_STRIDE];     /* by stride - 1: `nspans` at the latest timed trial */
};

/* The trials of a series, from the latest, which is number 0, backwards. */
struct view {
    const struct series *series;
    unsigned stride;
};

struct tb_trials {
    struct tb_timed *timed;
    struct tb_clock_read latest[NDEPTHS_KEPT]; /* at each depth, most recent first */
    unsigned ndepths;
    GHashTable *series;
};

struct tb_trials *tb_trials_new(struct tb_timed *timed)
{
    struct tb_trials *trials = g_new0(struct tb_trials, 1);
    trials->timed = timed;
    trials->series = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
    return trials;
}

void tb_trials_free(struct tb_trials *trials)
{
    if (trials)
        g_hash_table_unref(trials->series);
    g_free(trials);
}

/* Empty if there is none. */
static struct span trial(struct view view, unsigned number)
{
    unsigned back = number * view.stride + 1;
    if (back > MIN(view.series->nspans, NSPANS_KEPT))
        return (struct span){ 0 };
    return view.series->spans[(view.series->nspans - back) % NSPANS_KEPT];
}

/* By how much a trial is longer than the one before it, or 0. */
static double growth(struct view view, unsigned number)
{
    uint64_t before = trial(view, number + 1).ninsns;
    return before ? (double)trial(view, number).ninsns / (double)before : 0;
}

/* How many of the trials before the latest grew by a factor between these. */
static unsigned count_steps(struct view view, double least, double most)
{
    unsigned nsteps = 0;
    while (growth(view, nsteps + 1) >= least && growth(view, nsteps + 1) <= most)
        nsteps++;
    return nsteps;
}

/* Fixed work on growing sizes ends on a whole step, or on a half, a fifth or the like of one. */
static bool ends_as_sizes_do(struct view view)
{
    static const double parts_of_step[] = { 0.301, 1.0 / 3, 2.0 / 3, 0.699, 1 };
    double part = log(growth(view, 0)) / log(growth(view, 1));
    for (size_t i = 0; i < G_N_ELEMENTS(parts_of_step); i++)
        if (fabs(part - parts_of_step[i]) < 0.03)
            return true;
    return false;
}

/* The instructions between a trial and the one before it. */
static double gap(struct view view, unsigned number)
{
    struct span before = trial(view, number + 1);
    return (double)(trial(view, number).start - before.start - before.ninsns);
}

/* How long the latest trial should take, going by the one before it. */
static double predicted_nanoseconds(struct view view)
{
    return (double)trial(view, 1).nanoseconds * growth(view, 0);
}

/* The harness rounds to whole passes, of which the trial before had `factor` or more. */
static bool is_aimed_at_round_time(struct view view, const struct harness *harness)
{
    double last = growth(view, 0), wanted = predicted_nanoseconds(view) / harness->margin;
    double doubt = AIM_TOLERANCE + 0.5 / harness->factor / last;
    bool sets_up_alike = fabs(gap(view, 0) - gap(view, 1)) <=
                         PACE_TOLERANCE * (gap(view, 1) + (double)trial(view, 1).ninsns);
    /* Fixed work often grows by a whole number, so then only the default time will do. */
    return sets_up_alike && (tb_is_near(last, round(last), RATIO_TOLERANCE / 10)
                                 ? tb_is_near(wanted, harness->default_nanoseconds, doubt)
                                 : tb_holds_round_time(wanted * (1 - doubt), wanted * (1 + doubt)));
}

/* A slow pass leaves room for no step: the second trial is aimed at once. */
static bool follows_one_pass(struct view view, const struct harness *harness)
{
    double npasses = round(harness->margin * harness->default_nanoseconds /
                           (double)MAX(trial(view, 1).nanoseconds, 1));
    bool was_busy = 2 * trial(view, 0).ninsns >= trial(view, 0).nanoseconds;
    return was_busy && tb_is_near(growth(view, 0), npasses, AIM_TOLERANCE);
}

/* These three return how many trials before the latest belong with it, or 0 if it shows no sign. */
static unsigned find_aimed(struct view view, const struct harness *harness)
{
    double factor = harness->factor;
    if (growth(view, 0) < MIN_AIMED_RATIO || growth(view, 0) > 1.5 * factor)
        return 0;
    unsigned nexact =
        count_steps(view, factor * (1 - RATIO_TOLERANCE), factor * (1 + RATIO_TOLERANCE));
    unsigned nrough = count_steps(view, 0.8 * factor, 1.6 * factor);
    if ((nexact >= 2 || nrough >= 3) && !ends_as_sizes_do(view))
        return nrough + 1;
    bool is_aimed =
        tb_is_near((double)trial(view, 0).nanoseconds, predicted_nanoseconds(view),
                   PACE_TOLERANCE) &&
        (nexact ? is_aimed_at_round_time(view, harness) : follows_one_pass(view, harness));
    return is_aimed ? nrough + 1 : 0;
}

/* Python's timeit goes by 1, 2, 5, 10. */
static unsigned find_doubled(struct view view)
{
    for (unsigned i = 0; i < MIN_DOUBLINGS; i++)
        if ((!tb_is_near(growth(view, i), 2, RATIO_TOLERANCE) &&
             !tb_is_near(growth(view, i), 2.5, RATIO_TOLERANCE)) ||
            !trial(view, i).is_lap || gap(view, i) > MAX_NINSNS_BETWEEN_DOUBLINGS)
            return 0;
    return MIN_DOUBLINGS;
}

/* A harness repeats its last trial on request, and lengthens one that fell short. */
static unsigned find_repeated(struct view view)
{
    const struct series *series = view.series;
    uint64_t until = series->timed_until[view.stride - 1];
    return until && until + view.stride == series->nspans && growth(view, 0) > 0.8 &&
           growth(view, 0) < 2.5;
}

static void judge(struct tb_trials *trials, struct series *series, unsigned stride)
{
    struct view view = { series, stride };
    unsigned nbefore = MAX(find_repeated(view), find_doubled(view));
    for (size_t i = 0; !nbefore && i < G_N_ELEMENTS(harnesses); i++)
        nbefore = find_aimed(view, &harnesses[i]);
    if (!nbefore)
        return;
    series->timed_until[stride - 1] = series->nspans;
    tb_timed_add(trials->timed, trial(view, nbefore).start,
                 trial(view, 0).start + trial(view, 0).ninsns);
}

/* Where each pass pauses the timer, a trial is a streak, and the way to the next breaks it. */
static void follow_streak(struct tb_trials *trials, struct series *series)
{
    struct view view = { series, 1 };
    struct span span = trial(view, 0);
    struct streak *streaks = series->streaks;
    if (growth(view, 0) > MAX_STREAK_RATIO || growth(view, 0) < 1 / MAX_STREAK_RATIO) {
        memmove(streaks + 1, streaks, (NSTREAKS_KEPT - 1) * sizeof *streaks);
        streaks[0] = (struct streak){ span.start, 0 };
    }
    if (++streaks[0].nspans > streaks[2].nspans && streaks[1].nspans == 1 &&
        streaks[3].nspans == 1 && streaks[4].nspans >= MIN_PAUSED_PASSES &&
        streaks[2].nspans == 10 * streaks[4].nspans)
        tb_timed_add(trials->timed, streaks[4].start, span.start + span.ninsns);
}

static struct series *series_of(struct tb_trials *trials, uint32_t start_depth, uint32_t stop_depth)
{
    uint64_t depths = (uint64_t)start_depth << 32 | (start_depth * 31 + stop_depth);
    struct series *series = g_hash_table_lookup(trials->series, &depths);
    if (series)
        return series;
    if (g_hash_table_size(trials->series) == MAX_SERIES)
        g_hash_table_remove_all(trials->series);
    series = g_new0(struct series, 1);
    series->depths = depths;
    g_hash_table_add(trials->series, series);
    return series;
}

static void add_span(struct tb_trials *trials, struct tb_clock_read from, struct tb_clock_read to)
{
    struct span span = { from.count, to.count - from.count, to.nanoseconds - from.nanoseconds,
                         from.count == trials->latest[0].count };
    struct series *series = series_of(trials, from.depth, to.depth);
    series->spans[series->nspans++ % NSPANS_KEPT] = span;
    follow_streak(trials, series);
    for (unsigned stride = 1; span.ninsns >= MIN_LAST_TRIAL_NINSNS && stride <= MAX_STRIDE;
         stride++)
        judge(trials, series, stride);
}

/* A read may stop a timer that any read since the last at its depth started, or that one. */
void tb_trials_add_read(struct tb_trials *trials, struct tb_clock_read read)
{
    unsigned place = 0;
    for (; place < trials->ndepths; place++) {
        add_span(trials, trials->latest[place], read);
        if (trials->latest[place].depth == read.depth)
            break;
    }
    place = MIN(place, NDEPTHS_KEPT - 1);
    trials->ndepths = MAX(trials->ndepths, place + 1);
    memmove(trials->latest + 1, trials->latest, place * sizeof read);
    trials->latest[0] = read;
}
