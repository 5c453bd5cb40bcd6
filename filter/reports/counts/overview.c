/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What is shown when no report is named. It fits 24 lines. */
#include "reports.h"

#define DEFAULT_TOP 5
#define MUCH_UNLOGGED_PERCENT 20

static void suggest_range(const struct tr_totals *totals, FILE *file)
{
    double percent = totals->unlogged ? 100.0 * totals->unlogged / tf_total(totals) : 0;
    if (percent >= MUCH_UNLOGGED_PERCENT)
        fprintf(file, "\n%.1f%% ran unlogged; to see where, record with trrecord --range all\n",
                percent);
}

bool tf_report_overview(const tf_profile *profile, const struct tf_output *output, GError **error)
{
    struct tf_output part = *output;
    part.brief = true;
    part.top = output->top ? output->top : DEFAULT_TOP;
    if (!tf_report_summary(profile, &part, error))
        return false;
    fputs("\nHottest blocks\n", output->file);
    if (!tf_report_blocks(profile, &part, error))
        return false;
    fputs("\nHottest instructions\n", output->file);
    if (!tf_report_insns(profile, &part, error))
        return false;
    suggest_range(&profile->counts->totals, output->file);
    return true;
}
