/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The rows of a diff. */
#include <math.h>
#include <stdlib.h>

#include "filter/base/ranking.h"
#include "filter/reports/calls/graph.h"
#include "parts.h"

#define PERCENT_RESOLUTION 1e4

enum { OLD, NEW, NSIDES };

struct match {
    const char *name;
    struct tf_function_cost costs[NSIDES];
};

json_t *tf_diff_change(json_int_t old, json_int_t new)
{
    double percent = old ? 100.0 * (double)(new - old) / (double)old : 0;
    return json_pack("{s:I, s:I, s:I, s:o}", "old", old, "new", new, "change", new - old, "percent",
                     old ? json_real(round(percent * PERCENT_RESOLUTION) / PERCENT_RESOLUTION)
                         : json_null());
}

static struct match *find_match(GArray *matches, GHashTable *ordinals, const char *name)
{
    guint ordinal = GPOINTER_TO_UINT(g_hash_table_lookup(ordinals, name));
    if (!ordinal) {
        g_array_append_vals(matches, &(struct match){ .name = name }, 1);
        ordinal = matches->len;
        g_hash_table_insert(ordinals, (char *)name, GUINT_TO_POINTER(ordinal));
    }
    return &g_array_index(matches, struct match, ordinal - 1);
}

static bool add_side(GArray *matches, GHashTable *ordinals, const tf_profile *profile, int side,
                     GError **error)
{
    g_autoptr(tf_graph) graph = tf_graph_new(profile, TF_GRAPH_COSTS, error);
    for (uint32_t function = 0; graph && function < profile->functions->list->len; function++) {
        if (!tf_graph_shows(graph, profile, function))
            continue;
        const char *name = tf_function_name(profile->functions, function);
        struct tf_function_cost *sum = &find_match(matches, ordinals, name)->costs[side];
        sum->self += graph->costs[function].self;
        sum->inclusive += graph->costs[function].inclusive;
        sum->calls += graph->costs[function].calls;
    }
    return graph != NULL;
}

static json_t *function_row(const struct match *match)
{
    const struct tf_function_cost *old = &match->costs[OLD], *new = &match->costs[NEW];
    json_t *row = json_pack("{s:o}", "function", tf_cell_text(match->name));
    json_object_update_new(row, tf_diff_change((json_int_t)old->self, (json_int_t) new->self));
    json_object_set_new(row, "old_inclusive", tf_cell_count(old->inclusive));
    json_object_set_new(row, "new_inclusive", tf_cell_count(new->inclusive));
    json_object_set_new(row, "old_calls", tf_cell_count(old->calls));
    json_object_set_new(row, "new_calls", tf_cell_count(new->calls));
    return row;
}

json_t *tf_diff_functions(const tf_profile *old, const tf_profile *new, GError **error)
{
    g_autoptr(GArray) matches = g_array_new(FALSE, FALSE, sizeof(struct match));
    g_autoptr(GHashTable) ordinals = g_hash_table_new(g_str_hash, g_str_equal);
    if (!add_side(matches, ordinals, new, NEW, error) ||
        !add_side(matches, ordinals, old, OLD, error))
        return NULL;
    g_autoptr(GArray) ranking = tf_ranking_new();
    for (guint i = 0; i < matches->len; i++) {
        const struct tf_function_cost *costs = g_array_index(matches, struct match, i).costs;
        uint64_t change = llabs((json_int_t)(costs[NEW].self - costs[OLD].self));
        tf_ranking_add(ranking, (struct tf_rank){ .cost = change, .item = i });
    }
    tf_ranking_sort(ranking);
    json_t *rows = json_array();
    for (guint i = 0; i < ranking->len; i++)
        json_array_append_new(rows, function_row(&g_array_index(matches, struct match,
                                                                tf_rank_at(ranking, i)->item)));
    return rows;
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
    add_inputs(rows, old, "old");
    add_inputs(rows, new, "new");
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
