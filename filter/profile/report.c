/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "report.h"

#include "report_group.h"

static const struct {
    const char *noun, *heading;
} kinds[] = {
    [TR_VIEW_REPORT] = { "report", "Reports" },
    [TR_VIEW_EXPORT] = { "export", "Exports" },
};

static GPtrArray *views_of_kind(enum tr_view_kind kind)
{
    GPtrArray *views = g_ptr_array_new();
    for (const struct tr_family *const *family = tr_families; *family; family++)
        for (const struct tr_view *view = (*family)->views; view && view->name; view++)
            if (view->kind == kind)
                g_ptr_array_add(views, (void *)view);
    return views;
}

const struct tr_view *tr_view_find(enum tr_view_kind kind, const char *name, GError **error)
{
    g_autoptr(GString) known = g_string_new(NULL);
    g_autoptr(GPtrArray) views = views_of_kind(kind);
    for (guint i = 0; i < views->len; i++) {
        const struct tr_view *view = views->pdata[i];
        if (g_ascii_strcasecmp(view->name, name) == 0)
            return view;
        g_string_append_printf(known, "%s%s", known->len ? ", " : "; try ", view->name);
    }
    (void)tr_fail_usage(error, "no %s is named '%s'%s", kinds[kind].noun, name, known->str);
    return NULL;
}

const struct tr_view *tr_view_default(enum tr_format format)
{
    return format == TR_FORMAT_TEXT ? tr_families[0]->overview
                                    : tr_view_find(TR_VIEW_REPORT, "summary", NULL);
}

void tr_views_describe(GString *help)
{
    for (size_t kind = 0; kind < G_N_ELEMENTS(kinds); kind++) {
        g_autoptr(GPtrArray) views = views_of_kind(kind);
        g_string_append_printf(help, "%s:\n", kinds[kind].heading);
        for (guint i = 0; i < views->len; i++) {
            const struct tr_view *view = views->pdata[i];
            g_string_append_printf(help, "  %-12s %s\n", view->name, view->summary);
        }
        g_string_append_c(help, '\n');
    }
}
