/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "reports.h"

static const struct tr_report reports[] = {
    { TR_KIND_REPORT, 0, "lines", "instructions of each source line", tr_report_lines },
    { TR_KIND_REPORT, 0, "branches",
      "how often each conditional branch was taken, and mispredicted", tr_report_branches },
    { TR_KIND_REPORT, 0, "mix", "instructions by mnemonic, class or ISA extension", tr_report_mix },
    { TR_KIND_EXPORT, 0, "lcov", "line, function and branch coverage, for genhtml",
      tr_export_lcov },
    { 0 },
};

static gboolean take_annotate(const char *name, const char *value, void *data, GError **error)
{
    static const struct tr_report report = { .name = "--annotate", .write = tr_annotate };
    struct tr_code_settings *settings = tr_code_settings(data);
    if (settings->annotate || !*value)
        return tr_fail_usage(error, "%s takes one function or source file", name);
    settings->annotate = g_strdup(value);
    return tr_options_choose_report(data, &report, error);
}

static gboolean take_mix_by(const char *name, const char *value, void *data, GError **error)
{
    for (size_t i = 0; i < TR_MIX_WAYS; i++) {
        if (g_ascii_strcasecmp(value, tr_mix_words[i]) == 0) {
            tr_code_settings(data)->mix_by = i;
            return tr_options_choose_report(data, tr_report_find(TR_KIND_REPORT, "mix", NULL), error);
        }
    }
    return tr_fail_usage(error, "%s '%s': expected one of mnemonic, class, extension", name, value);
}

static gboolean take_source_dir(const char *name, const char *value, void *data, GError **error)
{
    if (!g_file_test(value, G_FILE_TEST_IS_DIR))
        return tr_fail_usage(error, "%s '%s': no such directory", name, value);
    g_free(tr_code_settings(data)->source_dir);
    tr_code_settings(data)->source_dir = g_strdup(value);
    return true;
}

static const GOptionEntry options[] = {
    { "annotate", 0, TR_OPTION_VALUE(take_annotate), "List a function or source file with counts",
      "NAME" },
    { "source-dir", 0, TR_OPTION_VALUE(take_source_dir), "Where the source files are now", "DIR" },
    { "mix-by", 0, TR_OPTION_VALUE(take_mix_by), "mnemonic (default), class or extension", "WHAT" },
    G_OPTION_ENTRY_NULL,
};

static void clear_settings(void *data)
{
    struct tr_code_settings *settings = data;
    g_free(settings->annotate);
    g_free(settings->source_dir);
}

const struct tr_report_group tr_code_group = {
    .reports = reports,
    .options = options,
    .settings_nbytes = sizeof(struct tr_code_settings),
    .clear_settings = clear_settings,
};
