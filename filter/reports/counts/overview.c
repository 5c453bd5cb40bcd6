/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What is shown when no report is named. It fits 24 lines. */
#include "filter/profile/naming.h"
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
    suggest_range(&profile->counts->totals, output->file);
    suggest_names(profile);
    return true;
}
