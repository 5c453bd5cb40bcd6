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

/* What `write` writes, for the caller to free. NULL on failure. */
static char *capture(tf_report_writer *write, const tf_profile *profile, struct tf_output output,
                     GError **error)
{
    g_autofree char *text = NULL;
    size_t nbytes;
    output.file = open_memstream(&text, &nbytes);
    bool written = output.file && write(profile, &output, error);
    if (!output.file || (fclose(output.file) != 0 && written))
        written = tf_fail(error, "no memory for the report");
    return written ? g_steal_pointer(&text) : NULL;
}

bool tf_report_listing(tf_report_writer *write, const tf_profile *profile,
                       const struct tf_output *output, GError **error)
{
    if (output->format != TF_FORMAT_MARKDOWN)
        return write(profile, output, error);
    struct tf_output text = *output;
    text.format = TF_FORMAT_TEXT;
    g_autofree char *lines = capture(write, profile, text, error);
    if (!lines)
        return false;
    g_autofree char *block = tf_markdown_block(lines);
    fputs(block, output->file);
    return true;
}

json_t *tf_report_rows(const struct tf_report *report, const tf_profile *profile, uint64_t top,
                       GError **error)
{
    struct tf_output output = { .format = TF_FORMAT_JSON,
                                .top = top,
                                .all_processes = profile->selection.process == TR_NONE };
    g_autofree char *text = capture(report->write, profile, output, error);
    return text ? json_loads(text, 0, NULL) : NULL;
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
