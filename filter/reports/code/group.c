/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "reports.h"

static const struct tf_report reports[] = {
    { TF_KIND_REPORT, 0, "lines", "instructions of each source line", tf_report_lines },
    { TF_KIND_REPORT, 0, "branches",
      "how often each conditional branch was taken, and mispredicted", tf_report_branches },
    { TF_KIND_REPORT, 0, "mix", "instructions by mnemonic, class or ISA extension", tf_report_mix },
    { TF_KIND_EXPORT, 0, "lcov", "line, function and branch coverage, for genhtml",
      tf_export_lcov },
    { 0 },
};

static gboolean take_annotate(const char *name, const char *value, void *data, GError **error)
{
    static const struct tf_report report = { .name = "--annotate", .write = tf_annotate };
    struct tf_code_settings *settings = tf_code_settings(data);
    if (settings->annotate || !*value)
        return tf_fail_usage(error, "%s takes one function or source file", name);
    settings->annotate = g_strdup(value);
    return tf_options_choose_report(data, &report, error);
}

static gboolean take_mix_by(const char *name, const char *value, void *data, GError **error)
{
    for (size_t i = 0; i < TF_MIX_WAYS; i++) {
        if (g_ascii_strcasecmp(value, tf_mix_words[i]) == 0) {
            tf_code_settings(data)->mix_by = i;
            return tf_options_choose_report(data, tf_report_find(TF_KIND_REPORT, "mix", NULL),
                                            error);
        }
    }
    return tf_fail_usage(error, "%s '%s': expected one of mnemonic, class, extension", name, value);
}

static gboolean take_source_dir(const char *name, const char *value, void *data, GError **error)
{
    if (!g_file_test(value, G_FILE_TEST_IS_DIR))
        return tf_fail_usage(error, "%s '%s': no such directory", name, value);
    g_free(tf_code_settings(data)->source_dir);
    tf_code_settings(data)->source_dir = g_strdup(value);
    return true;
}

static const GOptionEntry option_table[] = {
    { "annotate", 0, TF_OPTION_VALUE(take_annotate), "List a function or source file with counts",
      "NAME" },
    { "source-dir", 0, TF_OPTION_VALUE(take_source_dir), "Where the source files are now", "DIR" },
    { "mix-by", 0, TF_OPTION_VALUE(take_mix_by), "mnemonic (default), class or extension", "WHAT" },
    G_OPTION_ENTRY_NULL,
};

static void clear_settings(void *data)
{
    struct tf_code_settings *settings = data;
    g_free(settings->annotate);
    g_free(settings->source_dir);
}

const struct tf_report_group tf_code_group = {
    .reports = reports,
    .options = option_table,
    .settings_nbytes = sizeof(struct tf_code_settings),
    .clear_settings = clear_settings,
};
