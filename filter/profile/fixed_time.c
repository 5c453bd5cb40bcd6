/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Whether the clock, not the input, decided how much the program did. */
#include <math.h>

#include "blind_spots.h"
#include "common/fast_clock.h"
#include "filter/print/cell.h"

/* A runtime's timers and the order of its threads move a total by less. */
#define MAX_STEADY_PERCENT 10
#define MIN_TIMED_PERCENT 10

#define ADVICE "a regression may not show, so give the program a fixed amount of work"

static void judge_second_run(tf_profile *profile, uint64_t fast_total, uint64_t fast_status)
{
    struct tf_blind_spots *found = &profile->blind_spots;
    double total =
        (double)tf_threads_total(profile, &(struct tf_selection){ TR_NONE, .thread = TR_NONE });
    double percent = total ? 100 * ((double)fast_total - total) / total : 0;
    int status = tr_trace_ending(profile->trace)->exit_status;
    found->has_clock_check = true;
    found->fast_clock_total = fast_total;
    found->clock_steered = fabs(percent) > MAX_STEADY_PERCENT || fast_status != (uint64_t)status;
    if (!found->clock_steered || !tf_profile_shows_total(profile))
        return;
    g_autofree char *number = tf_grouped((int64_t)fast_total);
    g_autofree char *ending =
        g_strdup_printf(" and exited with status %d", (int)MIN(fast_status, INT_MAX));
    tf_profile_warn(profile,
                    "the clock steered the run: at %d times the rate it took %s "
                    "instructions (%+.1f%%)%s; " ADVICE,
                    TR_FAST_CLOCK_FACTOR, number, percent,
                    fast_status == (uint64_t)status ? "" : ending);
}

static void judge_signs(tf_profile *profile)
{
    enum { THREAD, NINSNS, NFIELDS };
    const struct tr_tables *tables = profile->tables;
    uint64_t fields[NFIELDS];
    struct tf_selection user = { profile->selection.process, .thread = profile->selection.thread };
    double ninsns = 0, total = (double)tf_threads_total(profile, &user);
    for (uint32_t i = 0; i < tables->metadata->len; i++) {
        const struct tr_metadata *item = tr_metadata_at(tables, i);
        if (g_str_equal(item->key, "fixed_time") &&
            tf_parse_numbers(item->value, fields, NFIELDS) &&
            fields[THREAD] < tables->threads->len &&
            tf_selection_has_thread(&profile->selection, tables, fields[THREAD]))
            ninsns += (double)fields[NINSNS];
    }
    if (total && 100 * ninsns > MIN_TIMED_PERCENT * total)
        tf_profile_warn(profile,
                        "the clock seems to have steered %.0f%% of the run, as in a "
                        "benchmark of fixed time (trrecord --check-clock tells for sure); " ADVICE,
                        100 * MIN(ninsns / total, 1));
}

void tf_find_fixed_time(tf_profile *profile)
{
    enum { TOTAL, STATUS, NFIELDS };
    const char *check = tr_tables_metadata(profile->tables, "fast_clock");
    uint64_t fields[NFIELDS];
    if (check && !profile->stopped && tf_parse_numbers(check, fields, NFIELDS))
        judge_second_run(profile, fields[TOTAL], fields[STATUS]);
    else if (tf_profile_shows_total(profile))
        judge_signs(profile);
}
