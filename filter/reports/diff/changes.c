/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The rows of a diff. */
#include <math.h>

#include "filter/base/ranking.h"
#include "parts.h"

#define PERCENT_RESOLUTION 1e4

json_t *tf_diff_change(json_int_t old, json_int_t new)
{
    double percent = old ? 100.0 * (double)(new - old) / (double)old : 0;
    return json_pack("{s:I, s:I, s:I, s:o}", "old", old, "new", new, "change", new - old, "percent",
                     old ? json_real(round(percent * PERCENT_RESOLUTION) / PERCENT_RESOLUTION)
                         : json_null());
}

char *tf_diff_describe_change(json_int_t before, json_int_t after)
{
    g_autofree char *from = tf_grouped(before), *to = tf_grouped(after);
    g_autofree char *change = tf_grouped(after - before);
    g_autofree char *percent =
        before ? g_strdup_printf(", %+.2f%%", 100.0 * (double)(after - before) / (double)before)
               : g_strdup("");
    return g_strdup_printf("from %s to %s (%s%s%s)", from, to, after >= before ? "+" : "", change,
                           percent);
}

json_t *tf_diff_ranked(const json_t *rows, const GArray *ranking)
{
    json_t *sorted = json_array();
    for (guint i = 0; i < ranking->len; i++)
        json_array_append(sorted, json_array_get(rows, tf_rank_at(ranking, i)->item));
    return sorted;
}

void tf_diff_add_totals(json_t *totals, const json_t *old, const json_t *new,
                        const char *const *keys)
{
    for (; *keys; keys++)
        if (tf_count_at(old, *keys) >= 0 && tf_count_at(new, *keys) >= 0)
            json_object_set_new(totals, *keys,
                                tf_diff_change(tf_number_at(old, *keys), tf_number_at(new, *keys)));
}

void tf_diff_add_to(json_t *object, const char *key, json_int_t amount)
{
    json_int_t sum;
    bool overflows = __builtin_add_overflow(tf_number_at(object, key), amount, &sum);
    json_object_set_new(object, key, json_integer(overflows ? INT64_MAX : sum));
}

/* Adds `side` to the row of each input, in an object whose keys are paths. */
static void add_inputs(json_t *rows, const json_t *summary, const char *side)
{
    const json_t *inputs = json_object_get(summary, "inputs");
    for (size_t i = 0; i < json_array_size(inputs); i++) {
        const json_t *input = json_array_get(inputs, i);
        const char *path = tf_text_at(input, "path");
        if (!path)
            continue;
        if (!json_object_get(rows, path))
            json_object_set_new(rows, path,
                                json_pack("{s:s, s:n, s:n}", "path", path, "old", "new"));
        json_object_set_new(json_object_get(rows, path), side,
                            tf_cell_text(tf_text_at(input, "sha256")));
    }
}

json_t *tf_diff_inputs(const json_t *old, const json_t *new)
{
    g_autoptr(json_t) rows = json_object();
    if (json_object_get(old, "inputs")) {
        add_inputs(rows, old, "old");
        add_inputs(rows, new, "new");
    }
    json_t *changed = json_array();
    for (void *at = json_object_iter(rows); at; at = json_object_iter_next(rows, at)) {
        json_t *row = json_object_iter_value(at);
        const char *before = tf_text_at(row, "old"), *after = tf_text_at(row, "new");
        const char *lone = before ? "removed" : "added";
        json_object_set_new(row, "change", json_string(before && after ? "changed" : lone));
        if (g_strcmp0(before, after) != 0)
            json_array_append(changed, row);
    }
    return changed;
}
