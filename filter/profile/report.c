/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "report.h"

#include "filter/print/markdown.h"
#include "report_group.h"

static const struct {
    const char *noun, *heading;
} kinds[] = {
    [TF_KIND_REPORT] = { "report", "Reports" },
    [TF_KIND_EXPORT] = { "export", "Exports" },
};

static GPtrArray *reports_of_kind(enum tf_report_kind kind)
{
    GPtrArray *reports = g_ptr_array_new();
    for (const struct tf_report_group *const *group = tf_report_groups; *group; group++)
        for (const struct tf_report *report = (*group)->reports; report && report->name; report++)
            if (report->kind == kind)
                g_ptr_array_add(reports, (void *)report);
    return reports;
}

const struct tf_report *tf_report_find(enum tf_report_kind kind, const char *name, GError **error)
{
    g_autoptr(GString) known = g_string_new(NULL);
    g_autoptr(GPtrArray) reports = reports_of_kind(kind);
    for (guint i = 0; i < reports->len; i++) {
        const struct tf_report *report = reports->pdata[i];
        if (g_ascii_strcasecmp(report->name, name) == 0)
            return report;
        g_string_append_printf(known, "%s%s", known->len ? ", " : "; try ", report->name);
    }
    (void)tf_fail_usage(error, "no %s is named '%s'%s", kinds[kind].noun, name, known->str);
    return NULL;
}

const struct tf_report *tf_report_default(enum tf_format format)
{
    return tf_format_is_for_people(format) ? tf_report_groups[0]->overview
                                           : tf_report_find(TF_KIND_REPORT, "summary", NULL);
}

bool tf_report_listing(tf_report_writer *write, const tf_profile *profile,
                       const struct tf_output *output, GError **error)
{
    if (output->format != TF_FORMAT_MARKDOWN)
        return write(profile, output, error);
    g_autofree char *lines = NULL;
    size_t nbytes;
    struct tf_output text = *output;
    text.format = TF_FORMAT_TEXT;
    text.file = open_memstream(&lines, &nbytes);
    bool written = text.file && write(profile, &text, error);
    if (!text.file || (fclose(text.file) != 0 && written))
        return tf_fail(error, "no memory for the listing");
    if (!written)
        return false;
    g_autofree char *block = tf_markdown_block(lines);
    fputs(block, output->file);
    return true;
}

void tf_reports_describe(GString *help)
{
    for (size_t kind = 0; kind < G_N_ELEMENTS(kinds); kind++) {
        g_autoptr(GPtrArray) reports = reports_of_kind(kind);
        g_string_append_printf(help, "%s:\n", kinds[kind].heading);
        for (guint i = 0; i < reports->len; i++) {
            const struct tf_report *report = reports->pdata[i];
            g_string_append_printf(help, "  %-12s %s\n", report->name, report->summary);
        }
        g_string_append_c(help, '\n');
    }
}
