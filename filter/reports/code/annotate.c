/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "annotate.h"

#include "common/text.h"
#include "filter/base/suggest.h"
#include "filter/source/settings.h"
#include "reports.h"

void tf_annotate_heading(const tf_code_map *map, const char *title, uint64_t instructions,
                         FILE *out)
{
    uint64_t total = tf_total(&map->profile->counts->totals);
    g_autofree char *printable = tr_printable(title);
    g_autofree char *number = tf_grouped((int64_t)instructions);
    fprintf(out, "%s: %s instructions, %.1f%% of the total\n", printable, number,
            total ? 100.0 * (double)instructions / (double)total : 0.0);
}

char *tf_describe_taken(uint64_t taken, uint64_t count)
{
    g_autofree char *part = tf_grouped((int64_t)taken);
    g_autofree char *whole = tf_grouped((int64_t)count);
    double percent = 100.0 * (double)taken / (double)count;
    /* 0% and 100% are kept for never and always. */
    return g_strdup_printf("taken %s of %s (%.1f%%)", part, whole,
                           CLAMP(percent, taken ? 0.1 : 0, taken < count ? 99.9 : 100));
}

static bool fail_to_find(tf_code_map *map, const char *name, GPtrArray *files, GError **error)
{
    const char *advice = g_file_test(name, G_FILE_TEST_IS_REGULAR) || files->len == 0
                             ? "; a file needs the recorded build, made with -g"
                             : "; it may be inlined, unlogged or stripped: see --report functions";
    tf_list_function_names(map, files);
    g_autofree char *near = tf_suggest(name, files);
    return tf_fail(error, "no function or source file is named '%s'%s", name,
                   *near && !g_file_test(name, G_FILE_TEST_IS_REGULAR) ? near : advice);
}

static bool annotate(const tf_profile *profile, const struct tf_output *output, GError **error)
{
    const char *name = tf_code_settings(profile->options)->annotate;
    g_autoptr(tf_code_map) map = tf_code_map_new(profile, error);
    g_autoptr(GArray) subjects = map ? tf_find_subjects(map, name, error) : NULL;
    if (!subjects)
        return false;
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GArray) files = subjects->len ? NULL : tf_find_files(map, name, names);
    if (files && !files->len)
        return fail_to_find(map, name, names, error);
    g_autoptr(tf_costs) costs = NULL;
    if (!tf_costs_for_report(profile, TF_COSTS_INSNS, &costs, error))
        return false;
    if (files)
        tf_annotate_files(map, files, name, costs, output);
    else
        tf_annotate_functions(map, subjects, costs, output);
    tf_warn_of_zeros(map);
    return true;
}

bool tf_annotate(const tf_profile *profile, const struct tf_output *output, GError **error)
{
    return tf_report_listing(annotate, profile, output, error);
}
