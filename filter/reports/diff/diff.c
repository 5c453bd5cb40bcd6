/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "filter/profile/naming.h"
#include "filter/reports/counts/summary.h"
#include "parts.h"

static json_t *find_warnings(const json_t *old, const json_t *new, bool force, GError **error)
{
    g_autoptr(GPtrArray) texts = g_ptr_array_new_with_free_func(g_free);
    tf_diff_objections(old, new, texts);
    if (texts->len && !force) {
        g_ptr_array_add(texts, NULL);
        g_autofree char *list = g_strjoinv("; ", (char **)texts->pdata);
        (void)tf_fail(error, "cannot compare: %s; --force compares anyway", list);
        return NULL;
    }
    tf_diff_warnings(old, new, texts);
    return tf_cell_list(texts);
}

static void warn_of_uneven_names(json_t *warnings, const tf_profile *old, const tf_profile *new)
{
    g_autoptr(GPtrArray) texts = g_ptr_array_new_with_free_func(g_free);
    tf_list_uneven_names(old, new, "old", texts);
    tf_list_uneven_names(new, old, "new", texts);
    for (guint i = 0; i < texts->len; i++)
        json_array_append_new(warnings, tf_cell_text(texts->pdata[i]));
}

/* In whole numbers, so that a change of exactly the limit passes on every machine. */
static bool is_over_limit(const struct tf_diff_settings *settings, uint64_t old, uint64_t new)
{
    if (new <= old || !settings->limit_is_relative)
        return new > old &&new - old > settings->limit;
    return (unsigned __int128)(new - old) * 100 * TF_PERCENT_SCALE >
           (unsigned __int128)old * settings->limit;
}

static void add_total(json_t *totals, const char *key, const json_t *old, const json_t *new)
{
    const json_t *before = json_object_get(old, key), *after = json_object_get(new, key);
    if (json_is_integer(before) && json_integer_value(before) >= 0 && json_is_integer(after))
        json_object_set_new(totals, key,
                            tf_diff_change(json_integer_value(before), json_integer_value(after)));
}

static void add_totals(json_t *result, const json_t *old, const json_t *new)
{
    static const char *const keys[] = { "total", "instructions", "unlogged", "rep_iterations",
                                        "ir_instructions" };
    static const char *const rare_keys[] = { "spinning", "other_threads", "other_processes" };
    json_t *totals = json_object();
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++)
        add_total(totals, keys[i], old, new);
    for (size_t i = 0; i < G_N_ELEMENTS(rare_keys); i++)
        if (tf_number_at(old, rare_keys[i]) || tf_number_at(new, rare_keys[i]))
            add_total(totals, rare_keys[i], old, new);
    json_object_set_new(result, "totals", totals);
}

static void add_limit(json_t *result, const struct tf_diff_settings *settings, const json_t *old,
                      const json_t *new)
{
    bool over = is_over_limit(settings, tf_number_at(old, "total"), tf_number_at(new, "total"));
    json_object_set_new(result, "limit", tf_cell_text(settings->limit_text));
    json_object_set_new(result, "over_limit",
                        settings->limit_text ? json_boolean(over) : json_null());
}

/* Replaces the summary of a side that has inlined copies, when the other cannot know of any. */
static bool even_out_inlining(tf_profile *profile, json_t **summary, const json_t *other,
                              GError **error)
{
    if (!profile || !tf_diff_has_more_inlining(*summary, other))
        return true;
    if (!tf_profile_drop_inlined_copies(profile, error))
        return false;
    g_ptr_array_add(
        profile->warnings,
        g_strdup("--function's inlined copies are left out, as the other side was counted "
                 "without them; to compare them too, save its summary while its build is there"));
    json_decref(*summary);
    return (*summary = tf_summary_new(profile, error)) != NULL;
}

static bool fill(struct tf_diff *diff, tf_profile *profile, GError **error)
{
    const struct tf_diff_settings *settings = tf_diff_settings(profile->options);
    g_autoptr(json_t) old = tf_baseline_open(profile->options, &diff->old, error);
    g_autoptr(json_t) new = old ? tf_summary_new(profile, error) : NULL;
    if (!new || !even_out_inlining(profile, &new, old, error) ||
        !even_out_inlining(diff->old, &old, new, error))
        return false;
    g_autoptr(json_t) warnings = find_warnings(old, new, settings->force, error);
    if (!warnings)
        return false;
    if (diff->old)
        warn_of_uneven_names(warnings, diff->old, profile);
    json_t *functions = diff->old ? tf_diff_functions(diff->old, profile, error) : json_null();
    if (!functions)
        return false;
    add_totals(diff->result, old, new);
    add_limit(diff->result, settings, old, new);
    json_object_set_new(diff->result, "functions", functions);
    json_object_set_new(diff->result, "inputs", tf_diff_inputs(old, new));
    json_object_set(diff->result, "warnings", warnings);
    json_object_set(diff->result, "old", old);
    json_object_set(diff->result, "new", new);
    return true;
}

struct tf_diff *tf_diff_new(tf_profile *new, GError **error)
{
    struct tf_diff *diff = g_new0(struct tf_diff, 1);
    diff->result = json_object();
    if (!fill(diff, new, error))
        g_clear_pointer(&diff, tf_diff_free);
    return diff;
}

void tf_diff_free(struct tf_diff *diff)
{
    if (!diff)
        return;
    json_decref(diff->result);
    tf_profile_free(diff->old);
    g_free(diff);
}

bool tf_diff_judge(const struct tf_diff *diff, const struct tf_options *options, GError **error)
{
    if (!json_is_true(json_object_get(diff->result, "over_limit")))
        return true;
    const json_t *total = json_object_get(json_object_get(diff->result, "totals"), "total");
    const json_t *percent = json_object_get(total, "percent");
    g_autofree char *change = tf_grouped(tf_number_at(total, "change"));
    g_autofree char *relative =
        json_is_real(percent) ? g_strdup_printf(" (%.2f%%)", json_real_value(percent)) : NULL;
    g_set_error(error, TF_FAILURE, TF_EXIT_OVER_LIMIT, "the total grew by %s%s; the limit is %s",
                change, relative ? relative : "", tf_diff_settings(options)->limit_text);
    return false;
}
