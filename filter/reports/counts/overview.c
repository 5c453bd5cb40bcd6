/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What is shown when no report is named. It fits 24 lines. */
#include "filter/profile/naming.h"
#include "reports.h"

#define DEFAULT_TOP 5
#define MUCH_UNLOGGED_PERCENT 20

static void suggest_range(const tf_profile *profile, const struct tf_output *output)
{
    const struct tr_totals *totals = &profile->counts->totals;
    double percent = totals->unlogged ? 100.0 * totals->unlogged / tf_total(totals) : 0;
    if (percent >= MUCH_UNLOGGED_PERCENT)
        fprintf(output->file, "%s%.1f%% ran unlogged; to see where, record with %s\n",
                output->format == TF_FORMAT_MARKDOWN ? "\n" : "", percent,
                tf_how_to_log_all(profile));
}

static void suggest_names(const tf_profile *profile)
{
    g_autofree uint64_t *nameless = tf_nameless_costs_new(profile);
    for (uint32_t insn = 0; insn < profile->tables->insns->len; insn++)
        if (tf_insn_symbol(profile->names, insn) == TR_NONE)
            tf_nameless_costs_add(profile, nameless, tr_insn_at(profile->tables, insn)->module,
                                  profile->counts->insns[insn]);
    tf_nameless_costs_advise(profile, nameless, tf_total(&profile->counts->totals));
}

static void print_heading(const char *title, const struct tf_output *output)
{
    fprintf(output->file, output->format == TF_FORMAT_MARKDOWN ? "\n### %s\n\n" : "\n%s\n", title);
}

bool tf_report_overview(const tf_profile *profile, const struct tf_output *output, GError **error)
{
    struct tf_output part = *output;
    part.brief = true;
    part.top = output->top ? output->top : DEFAULT_TOP;
    if (!tf_report_summary(profile, &part, error))
        return false;
    print_heading("Hottest blocks", output);
    if (!tf_report_blocks(profile, &part, error))
        return false;
    print_heading("Hottest instructions", output);
    if (!tf_report_insns(profile, &part, error))
        return false;
    suggest_range(profile, output);
    suggest_names(profile);
    return true;
}
