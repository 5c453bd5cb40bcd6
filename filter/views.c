/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "views.h"

#include "reports/reports.h"

static const struct tr_view views[] = {
    { TR_VIEW_REPORT, TR_VIEW_SHOWS_CAVEATS, "summary",
      "totals, how the run ended, and what it depended on", tr_report_summary },
    { TR_VIEW_REPORT, 0, "insns", "executions of each instruction", tr_report_insns },
    { TR_VIEW_REPORT, 0, "blocks", "executions of each basic block", tr_report_blocks },
    { TR_VIEW_REPORT, 0, "labels", "times each label was reached", tr_report_labels },
    { TR_VIEW_REPORT, TR_VIEW_ALL_SPACES, "spaces", "instructions of each process",
      tr_report_spaces },
    { TR_VIEW_REPORT, 0, "threads", "instructions of each thread", tr_report_threads },
};

static const struct {
    const char *noun, *heading;
} kinds[] = {
    [TR_VIEW_REPORT] = { "report", "Reports" },
    [TR_VIEW_EXPORT] = { "export", "Exports" },
};

const struct tr_view *tr_view_find(enum tr_view_kind kind, const char *name, GError **error)
{
    g_autoptr(GString) known = g_string_new(NULL);
    for (const struct tr_view *view = views; view < views + G_N_ELEMENTS(views); view++) {
        if (view->kind != kind)
            continue;
        if (g_ascii_strcasecmp(view->name, name) == 0)
            return view;
        g_string_append_printf(known, "%s%s", known->len ? ", " : "; try ", view->name);
    }
    (void)tr_fail_usage(error, "no %s is named '%s'%s", kinds[kind].noun, name, known->str);
    return NULL;
}

const struct tr_view *tr_view_default(enum tr_format format)
{
    static const struct tr_view overview = { .flags = TR_VIEW_SHOWS_CAVEATS,
                                             .name = "overview",
                                             .write = tr_report_overview };
    return format == TR_FORMAT_TEXT ? &overview : tr_view_find(TR_VIEW_REPORT, "summary", NULL);
}

void tr_views_describe(GString *help)
{
    for (size_t kind = 0; kind < G_N_ELEMENTS(kinds); kind++) {
        g_autoptr(GString) list = g_string_new(NULL);
        for (const struct tr_view *view = views; view < views + G_N_ELEMENTS(views); view++)
            if (view->kind == kind)
                g_string_append_printf(list, "  %-10s %s\n", view->name, view->summary);
        if (list->len)
            g_string_append_printf(help, "%s:\n%s\n", kinds[kind].heading, list->str);
    }
}
