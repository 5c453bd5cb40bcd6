/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* --diverge: where two runs of one program first differ. */
#include "filter/profile/report_group.h"

#include "account.h"
#include "common/text.h"
#include "filter/base/warning.h"
#include "filter/print/output_file.h"

struct settings {
    char *old_path; /* or NULL */
};

static struct settings *settings_of(const struct tf_options *options)
{
    return tf_options_settings(options, &tf_diverge_group);
}

/* What may still differ between runs in which no difference was found. */
static bool warn_of_unseen(const tf_sides *sides, GPtrArray *warnings, GError **error)
{
    const tf_profile *new = sides->of[TF_NEW_SIDE].profile;
    struct tr_totals totals[TF_NSIDES];
    for (int side = 0; side < TF_NSIDES; side++) {
        const tf_profile *profile = sides->of[side].profile;
        g_autoptr(tf_counts) counts =
            tf_counts_new(profile->trace, &profile->selection, false, error);
        if (!counts)
            return false;
        totals[side] = counts->totals;
    }
    tf_profile_warn_if_empty(new, tf_total(&totals[TF_NEW_SIDE]));
    if (totals[TF_NEW_SIDE].unlogged && !tf_selection_cuts(&new->selection) &&
        tf_sides_differ_in_digests(sides))
        g_ptr_array_add(warnings, g_strdup("the execution digests differ, so unlogged code differs "
                                           "in all but its length, or code was loaded elsewhere; "
                                           "record with trrecord --range all"));
    g_autofree char *now = tf_grouped((int64_t)totals[TF_NEW_SIDE].rep_iterations);
    g_autofree char *before = tf_grouped((int64_t)totals[TF_OLD_SIDE].rep_iterations);
    if (!g_str_equal(now, before) && !new->selection.code)
        g_ptr_array_add(warnings,
                        g_strdup_printf("REP iterations differ (new %s, old %s), though the "
                                        "instructions do not",
                                        now, before));
    return true;
}

static bool diverge(const tf_profile *new, const struct tf_output *output, GError **error)
{
    struct tf_options options = *new->options;
    options.numbering = new->tables;
    g_autoptr(tf_profile) old = tf_profile_open(settings_of(&options)->old_path, &options, error);
    if (!old)
        return false;
    if (old->pick_note && g_strcmp0(old->pick_note, new->pick_note) != 0)
        tr_say("old: %s", old->pick_note);
    g_autoptr(GPtrArray) warnings = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < old->warnings->len; i++)
        g_ptr_array_add(warnings, g_strconcat("old: ", old->warnings->pdata[i], NULL));
    g_autoptr(tf_sides) sides = tf_sides_new(new, old, warnings, error);
    struct tf_divergence divergence;
    if (!sides || !tf_divergence_find(sides, &divergence, error) ||
        (!divergence.is_found && !warn_of_unseen(sides, warnings, error)))
        return false;
    g_autoptr(json_t) account = tf_divergence_describe(sides, &divergence, warnings, error);
    if (!account)
        return false;
    for (guint i = 0; i < warnings->len; i++)
        tf_warn("%s", (const char *)warnings->pdata[i]);
    json_t *all = tf_cell_list(new->warnings);
    g_autoptr(json_t) own = tf_cell_list(warnings);
    json_array_extend(all, own);
    json_object_set_new(account, "warnings", all);
    tf_divergence_print(account, output);
    return true;
}

static bool write_report(const tf_profile *new, const struct tf_output *output, GError **error)
{
    return tf_report_listing(diverge, new, output, error);
}

static gboolean take_diverge(const char *name, const char *value, void *data, GError **error)
{
    static const struct tf_report report = { .flags = TF_REPORT_NO_COUNTS,
                                             .name = "--diverge",
                                             .write = write_report };
    struct settings *settings = settings_of(data);
    if (settings->old_path || !*value)
        return tf_fail_usage(error, "%s needs one trace", name);
    settings->old_path = g_strdup(value);
    return tf_options_choose_report(data, &report, error);
}

static const GOptionEntry option_table[] = {
    { "diverge", 0, TF_OPTION_VALUE(take_diverge), "Find where this run first differs from another",
      "OLD" },
    G_OPTION_ENTRY_NULL,
};

static bool check(struct tf_options *options, GError **error)
{
    const char *path = settings_of(options)->old_path;
    if (!path)
        return true;
    if (g_str_equal(path, "-") && g_str_equal(options->traces[0], "-"))
        return tf_fail_usage(error, "only one side of --diverge can be standard input");
    options->skims |= !options->partial && !options->verify;
    return tf_output_file_spares(options->output_path, path, error);
}

static void clear_settings(void *settings)
{
    g_free(((struct settings *)settings)->old_path);
}

const struct tf_report_group tf_diverge_group = { .options = option_table,
                                                  .settings_nbytes = sizeof(struct settings),
                                                  .clear_settings = clear_settings,
                                                  .check = check };
