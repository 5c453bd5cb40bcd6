/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "options.h"

#include "common/number.h"
#include "report_group.h"

void *tf_options_settings(const struct tf_options *options, const struct tf_report_group *group)
{
    return g_hash_table_lookup(options->settings, group);
}

static bool is_subject_of(const struct tf_report *report, const struct tf_report *export)
{
    return report && export && report->kind == TF_KIND_REPORT &&
           export->flags & TF_REPORT_OF_SUITES;
}

bool tf_options_choose_report(struct tf_options *options, const struct tf_report *report,
                              GError **error)
{
    const struct tf_report **place = &options->report;
    if (is_subject_of(report, *place)) {
        place = &options->subject;
    } else if (is_subject_of(*place, report)) {
        options->subject = g_steal_pointer(place);
    }
    if (*place && *place != report)
        return tf_fail_usage(error, "name one report or export, not both %s and %s", (*place)->name,
                             report->name);
    *place = report;
    return true;
}

static struct tf_options *options_of(void *data)
{
    return data;
}

static bool is_word(const char *text, const char *word)
{
    return g_ascii_strcasecmp(text, word) == 0;
}

/* The index of `value` among `words`, which end with NULL; -1 on failure. */
static int choose(const char *name, const char *value, char **words, GError **error)
{
    for (int i = 0; words[i]; i++)
        if (is_word(value, words[i]))
            return i;
    g_autofree char *list = g_strjoinv(", ", words);
    (void)tf_fail_usage(error, "%s '%s': expected one of %s", name, value, list);
    return -1;
}

static gboolean take_report(const char *name, const char *value, void *data, GError **error)
{
    struct tf_options *options = options_of(data);
    enum tf_report_kind kind = is_word(name, "--export") ? TF_KIND_EXPORT : TF_KIND_REPORT;
    const struct tf_report *report = tf_report_find(kind, value, error);
    return report && tf_options_choose_report(options, report, error);
}

static gboolean take_format(const char *name, const char *value, void *data, GError **error)
{
    const char *word = is_word(value, "md") ? "markdown" : value;
    int format = choose(name, word, (char *[]){ "text", "csv", "json", "markdown", NULL }, error);
    options_of(data)->format = MAX(format, 0);
    return format >= 0;
}

static gboolean take_mode(const char *name, const char *value, void *data, GError **error)
{
    int mode = choose(name, value, (char *[]){ "user", "kernel", "both", NULL }, error);
    options_of(data)->mode = TR_MODE_USER + mode;
    return mode >= 0;
}

static gboolean take_syntax(const char *name, const char *value, void *data, GError **error)
{
    const char *word = is_word(value, "at&t") ? "att" : value;
    int syntax = choose(name, word, (char *[]){ "att", "intel", NULL }, error);
    options_of(data)->syntax = MAX(syntax, 0);
    return syntax >= 0;
}

static gboolean take_top(const char *name, const char *value, void *data, GError **error)
{
    uint64_t top = 0;
    if (!is_word(value, "all") && !tr_parse_count(value, &top))
        return tf_fail_usage(error, "%s '%s': expected a number of rows, or all", name, value);
    options_of(data)->top = top ? top : TF_ALL_ROWS;
    return true;
}

static gboolean take_cr3(const char *name, const char *value, void *data, GError **error)
{
    struct tf_options *options = options_of(data);
    if (is_word(value, "auto"))
        options->cr3_choice = TF_CR3_AUTO;
    else if (is_word(value, "all"))
        options->cr3_choice = TF_CR3_ALL;
    else if (tr_parse_address(value, &options->cr3))
        options->cr3_choice = TF_CR3_VALUE;
    else
        return tf_fail_usage(error, "%s '%s': expected auto, all or a hexadecimal value", name,
                             value);
    return true;
}

static bool parse_ordinal(const char *name, const char *value, uint64_t *number, GError **error)
{
    if (!tr_parse_count(value, number) || *number == 0)
        return tf_fail_usage(error, "%s '%s': expected a number from 1 up", name, value);
    return true;
}

static gboolean take_process(const char *name, const char *value, void *data, GError **error)
{
    return parse_ordinal(name, value, &options_of(data)->process, error);
}

static gboolean take_thread(const char *name, const char *value, void *data, GError **error)
{
    return parse_ordinal(name, value, &options_of(data)->thread, error);
}

#define PATH(field) 0, G_OPTION_ARG_FILENAME, field
#define SWITCH(field) 0, G_OPTION_ARG_NONE, field

static GOptionGroup *describe_options(struct tf_options *o)
{
    const GOptionEntry option_table[] = {
        { "report", 0, TF_OPTION_VALUE(take_report), "Print one of the reports below", "NAME" },
        { "export", 0, TF_OPTION_VALUE(take_report), "Write a file for another tool", "NAME" },
        { "format", 0, TF_OPTION_VALUE(take_format), "text (default), csv, json or markdown",
          "FORMAT" },
        { "top", 0, TF_OPTION_VALUE(take_top), "Show only N rows, or all", "N" },
        { "output", 'o', PATH(&o->output_path), "Write to FILE, not standard output", "FILE" },
        { "syntax", 0, TF_OPTION_VALUE(take_syntax), "att (default) or intel", "SYNTAX" },
        { "cr3", 0, TF_OPTION_VALUE(take_cr3), "The process: auto (default), all or a CR3 value",
          "WHICH" },
        { "space", 0, TF_OPTION_VALUE(take_process), "Process N of --report spaces", "N" },
        { "thread", 0, TF_OPTION_VALUE(take_thread), "Thread N of --report threads", "N" },
        { "mode", 0, TF_OPTION_VALUE(take_mode), "Whose code: user (default), kernel or both",
          "MODE" },
        { "elf", 0, PATH(&o->elf_path), "The program's ELF file, or a debug file", "PATH" },
        { "partial", 0, SWITCH(&o->partial), "Report what precedes a trace's damage", NULL },
        { "verify", 0, SWITCH(&o->verify), "Count every step, not the stored sums", NULL },
        { "help", 'h', SWITCH(&o->help), "Show this help", NULL },
        { "version", 0, SWITCH(&o->version), "Show the version", NULL },
        { G_OPTION_REMAINING, 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &o->traces, NULL, NULL },
        G_OPTION_ENTRY_NULL,
    };
    GOptionGroup *all = g_option_group_new("trfilter", "", "", o, NULL);
    g_option_group_add_entries(all, option_table);
    for (const struct tf_report_group *const *group = tf_report_groups; *group; group++) {
        g_hash_table_insert(o->settings, (void *)*group, g_malloc0((*group)->settings_nbytes));
        if ((*group)->options)
            g_option_group_add_entries(all, (*group)->options);
    }
    return all;
}

static char *help_text(GOptionContext *context)
{
    g_option_context_set_summary(
        context, "Count the instructions in a trace made by trrecord. TRACE may be -,\n"
                 "or a folder of traces for --diff and the exports baseline and bencher.\n"
                 "With no report named, print the summary and the hottest code.");
    g_autofree char *usage = g_option_context_get_help(context, TRUE, NULL);
    GString *help = g_string_new(usage);
    g_string_replace(help, "\u2026", "...", 0);
    tf_reports_describe(help);
    g_string_append(help, "Exit status: 0 done, 1 bad trace or other failure, 2 usage,\n"
                          "3 the limit of --fail-above was passed.\n");
    return g_string_free(help, FALSE);
}

static bool complete(struct tf_options *options, GError **error)
{
    if (!options->traces)
        return tf_fail_usage(error, "no trace named; see --help");
    if (options->output_path && !*options->output_path)
        return tf_fail_usage(error, "-o needs a file's name");
    if (!options->report && !options->old_path)
        options->report = options->implied_report;
    if (!options->report)
        options->report = tf_report_default(options->format);
    if (options->traces[1] && !g_str_equal(options->report->name, "summary"))
        return tf_fail_usage(error, "unexpected '%s': only --report summary takes several traces",
                             options->traces[1]);
    for (const struct tf_report_group *const *group = tf_report_groups; *group; group++)
        if ((*group)->check && !(*group)->check(options, error))
            return false;
    return true;
}

bool tf_options_parse(struct tf_options *options, char **argv, GError **error)
{
    *options = (struct tf_options){ .settings = g_hash_table_new_full(NULL, NULL, NULL, g_free) };
    g_autoptr(GOptionContext) context = g_option_context_new("TRACE...");
    g_option_context_set_help_enabled(context, FALSE);
    g_option_context_set_main_group(context, describe_options(options));

    g_auto(GStrv) args = g_strdupv(argv);
    g_autoptr(GError) cause = NULL;
    if (!g_option_context_parse_strv(context, &args, &cause))
        return tf_fail_usage(error, "%s%s", cause->message,
                             cause->domain == G_OPTION_ERROR ? "; see --help" : "");
    if (options->help)
        options->reply = help_text(context);
    else if (options->version)
        options->reply = g_strdup("trfilter " TR_VERSION "\n");
    return options->reply || complete(options, error);
}

void tf_options_clear(struct tf_options *options)
{
    for (const struct tf_report_group *const *group = tf_report_groups; *group; group++)
        if ((*group)->clear_settings)
            (*group)->clear_settings(tf_options_settings(options, *group));
    g_hash_table_unref(options->settings);
    g_free(options->reply);
    g_strfreev(options->traces);
    g_free(options->output_path);
    g_free(options->elf_path);
    g_free(options->old_path);
    json_decref(options->found_functions);
}
