/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The options that narrow every report and export. */
#include "filter/profile/report_group.h"

#include <inttypes.h>
#include <string.h>

#include "common/number.h"
#include "common/range.h"
#include "select.h"

struct select_settings {
    GPtrArray *functions, *modules, *ranges; /* char *; NULL when not given */
    struct tf_place from, to;
    uint64_t skip, limit; /* 0 when not given */
    bool with_threads;
    bool no_inlines;
};

static struct select_settings *settings_of(const struct tf_options *options)
{
    return tf_options_settings(options, &tf_select_group);
}

bool tf_selects_functions(const struct tf_options *options)
{
    return settings_of(options)->functions;
}

static bool append(GPtrArray **list, const char *name, const char *value, GError **error)
{
    if (!*list)
        *list = g_ptr_array_new_with_free_func(g_free);
    char *word = g_strstrip(g_strdup(value));
    g_ptr_array_add(*list, word);
    return *word || tf_fail_usage(error, "%s needs a name", name);
}

static gboolean take_function(const char *name, const char *value, void *data, GError **error)
{
    return append(&settings_of(data)->functions, name, value, error);
}

static gboolean take_module(const char *name, const char *value, void *data, GError **error)
{
    return append(&settings_of(data)->modules, name, value, error);
}

static gboolean take_range(const char *name, const char *value, void *data, GError **error)
{
    g_autofree char *word = g_strstrip(g_strdup(value));
    struct tr_range range;
    const char *problem = tr_range_parse(word, &range);
    if (problem)
        return tf_fail_usage(error, "%s '%s': %s", name, value, problem);
    return append(&settings_of(data)->ranges, name, value, error);
}

static gboolean take_place(const char *name, const char *value, void *data, GError **error)
{
    struct select_settings *settings = settings_of(data);
    struct tf_place *place = g_str_equal(name, "--from") ? &settings->from : &settings->to;
    if (place->text)
        return tf_fail_usage(error, "%s may be given only once", name);
    place->text = g_strdup(value);
    char *colon = strrchr(place->text, ':');
    if (colon && tr_parse_count(colon + 1, &place->occurrence)) {
        *colon = '\0';
        if (!place->occurrence)
            return tf_fail_usage(error, "%s '%s': lines and occurrences count from 1", name, value);
    }
    return *g_strstrip(place->text) ||
           tf_fail_usage(error, "%s needs a label, symbol, address or FILE:LINE", name);
}

static gboolean take_skip(const char *name, const char *value, void *data, GError **error)
{
    return tr_parse_count(value, &settings_of(data)->skip) ||
           tf_fail_usage(error, "%s '%s': expected a number of instructions", name, value);
}

static gboolean take_limit(const char *name, const char *value, void *data, GError **error)
{
    uint64_t *limit = &settings_of(data)->limit;
    return (tr_parse_count(value, limit) && *limit) ||
           tf_fail_usage(error, "%s '%s': expected a number of instructions from 1 up", name,
                         value);
}

static gboolean take_with_threads(const char *name G_GNUC_UNUSED, const char *value G_GNUC_UNUSED,
                                  void *data, GError **error G_GNUC_UNUSED)
{
    settings_of(data)->with_threads = true;
    return true;
}

static gboolean take_no_inlines(const char *name G_GNUC_UNUSED, const char *value G_GNUC_UNUSED,
                                void *data, GError **error G_GNUC_UNUSED)
{
    settings_of(data)->no_inlines = true;
    return true;
}

static const GOptionEntry option_table[] = {
    { "function", 0, TF_OPTION_VALUE(take_function),
      "Only this function and its callees; * is any text", "NAME" },
    { "no-inlines", 0, TF_OPTION_SWITCH(take_no_inlines), "Without that function's inlined copies",
      NULL },
    { "with-threads", 0, TF_OPTION_SWITCH(take_with_threads),
      "Also other threads, while a function or region is open", NULL },
    { "module", 0, TF_OPTION_VALUE(take_module), "Only this program's or library's code", "NAME" },
    { "range", 0, TF_OPTION_VALUE(take_range), "Only text, a library or 0xLO-0xHI", "WHAT" },
    { "from", 0, TF_OPTION_VALUE(take_place), "Start at a label, symbol, address or FILE:LINE",
      "PLACE[:N]" },
    { "to", 0, TF_OPTION_VALUE(take_place), "Stop before one; N picks the occurrence",
      "PLACE[:N]" },
    { "skip", 0, TF_OPTION_VALUE(take_skip), "Leave out the first N instructions", "N" },
    { "limit", 0, TF_OPTION_VALUE(take_limit), "Take only the next N instructions", "N" },
    G_OPTION_ENTRY_NULL,
};

static void describe_place(struct tf_selection *selection, const char *option,
                           const struct tf_place *place)
{
    if (place->occurrence)
        tf_selection_describe(selection, "%s %s:%" PRIu64, option, place->text, place->occurrence);
    else if (place->text)
        tf_selection_describe(selection, "%s %s", option, place->text);
}

static bool select_window(tf_profile *profile, const struct select_settings *settings,
                          GError **error)
{
    struct tf_selection *selection = &profile->selection;
    bool between = settings->from.text || settings->to.text;
    if (!between && !settings->skip && !settings->limit)
        return true;
    struct tf_window window = { settings->skip, UINT64_MAX };
    if (settings->limit && settings->limit < UINT64_MAX - settings->skip)
        window.end = settings->skip + settings->limit;
    selection->windows = g_new(struct tf_window, profile->tables->processes->len);
    for (uint32_t process = 0; process < profile->tables->processes->len; process++)
        selection->windows[process] = window;

    describe_place(selection, "--from", &settings->from);
    describe_place(selection, "--to", &settings->to);
    if (settings->skip)
        tf_selection_describe(selection, "--skip %" PRIu64, settings->skip);
    if (settings->limit)
        tf_selection_describe(selection, "--limit %" PRIu64, settings->limit);
    return !between || tf_select_between(profile, &settings->from, &settings->to, error);
}

/* --partial must find all damage before it counts. */
static bool check(struct tf_options *options, GError **error)
{
    const struct select_settings *settings = settings_of(options);
    options->skims |= settings->skip && !options->partial && !options->verify;
    options->first_wanted = options->verify ? 0 : settings->skip;
    options->selects_by_name = settings->functions || settings->from.text || settings->to.text;
    return !settings->with_threads || !options->thread ||
           tf_fail_usage(error, "--with-threads counts other threads, and --thread only one");
}

static bool prepare(tf_profile *profile, GError **error)
{
    const struct select_settings *settings = settings_of(profile->options);
    profile->selection.with_threads = settings->with_threads;
    if (settings->with_threads)
        tf_selection_describe(&profile->selection, "--with-threads");
    return (!settings->functions ||
            tf_select_functions(profile, settings->functions, !settings->no_inlines, error)) &&
           (!settings->modules || tf_select_modules(profile, settings->modules, error)) &&
           (!settings->ranges || tf_select_ranges(profile, settings->ranges, error)) &&
           select_window(profile, settings, error);
}

static void clear_settings(void *data)
{
    struct select_settings *settings = data;
    g_clear_pointer(&settings->functions, g_ptr_array_unref);
    g_clear_pointer(&settings->modules, g_ptr_array_unref);
    g_clear_pointer(&settings->ranges, g_ptr_array_unref);
    g_free(settings->from.text);
    g_free(settings->to.text);
}

const struct tf_report_group tf_select_group = { .options = option_table,
                                                 .settings_nbytes = sizeof(struct select_settings),
                                                 .clear_settings = clear_settings,
                                                 .check = check,
                                                 .prepare = prepare };
