/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* How each function changed: between two traces, or within one benchmark. */
#include <stdlib.h>
#include <string.h>

#include "filter/reports/calls/graph.h"
#include "parts.h"

const char *const tf_function_lists[] = {
    [TF_INSTRUCTIONS] = "functions",
    [TF_WITH_KERNEL] = "function_kernel",
    [TF_CYCLES] = "function_cycles",
    NULL,
};

struct match {
    const char *name;
    const char *old_name; /* NULL when the old side lacks it */
    struct tf_function_cost costs[TF_SIDES];
    uint64_t unsaved; /* the most that it cost, if a baseline left it out */
};

typedef struct matches {
    tf_pairing *pairing;
    GArray *list;         /* struct match */
    GHashTable *ordinals; /* by name, which it owns */
} matches;

static matches matches_new(const struct tf_diff_settings *settings)
{
    return (matches){ tf_pairing_new(settings->renames, true),
                      g_array_new(FALSE, FALSE, sizeof(struct match)),
                      g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL) };
}

static void matches_clear(matches *all)
{
    g_hash_table_unref(all->ordinals);
    g_array_unref(all->list);
    tf_pairing_free(all->pairing);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(matches, matches_clear)

static const char *lead_of(const char *name)
{
    return g_str_has_prefix(name, TF_UNLOGGED_UNDER) ? TF_UNLOGGED_UNDER
           : g_str_has_prefix(name, TF_KERNEL_UNDER) ? TF_KERNEL_UNDER
                                                     : "";
}

/* What ran under a function is paired as the function is. */
static void add_name(matches *all, enum tf_side side, const char *function)
{
    tf_pairing_add(all->pairing, side, function + strlen(lead_of(function)));
}

static struct match *find_match(matches *all, enum tf_side side, const char *function)
{
    const char *lead = lead_of(function);
    g_autofree char *name =
        g_strconcat(lead, tf_pairing_row(all->pairing, side, function + strlen(lead)), NULL);
    guint ordinal = GPOINTER_TO_UINT(g_hash_table_lookup(all->ordinals, name));
    if (!ordinal) {
        g_array_append_vals(all->list, &(struct match){ .name = name }, 1);
        ordinal = all->list->len;
        g_hash_table_insert(all->ordinals, g_steal_pointer(&name), GUINT_TO_POINTER(ordinal));
    }
    struct match *match = &g_array_index(all->list, struct match, ordinal - 1);
    if (side == TF_OLD && (!match->old_name || strlen(function) < strlen(match->old_name)))
        match->old_name = function;
    return match;
}

/* Returns whether some row has several of the side's names. */
static bool add_costs(matches *all, enum tf_side side, const tf_profile *profile,
                      const tf_graph *graph)
{
    g_autoptr(GHashTable) first_names = g_hash_table_new(NULL, NULL);
    bool has_clones = false;
    for (uint32_t function = 0; function < profile->functions->list->len; function++) {
        if (!tf_graph_shows(graph, profile, function))
            continue;
        const char *name = tf_function_name(profile->functions, function);
        struct match *match = find_match(all, side, name);
        match->costs[side].self += graph->costs[function].self;
        match->costs[side].inclusive += graph->costs[function].inclusive;
        match->costs[side].calls += graph->costs[function].calls;
        const char *first = g_hash_table_lookup(first_names, match->name);
        has_clones |= first && !g_str_equal(first, name);
        g_hash_table_insert(first_names, (char *)match->name, (char *)name);
    }
    return has_clones;
}

/* When f goes on in f.part.0, that is no second call, and f's inclusive count holds it already. */
static bool remove_inner_calls(matches *all, enum tf_side side, const tf_profile *profile,
                               GError **error)
{
    g_autoptr(tf_graph) graph = tf_graph_new(profile, TF_GRAPH_ARCS, error);
    for (uint32_t i = 0; graph && i < graph->arcs.rows->len; i++) {
        const struct tf_arc *arc = tf_arc_at(graph, i);
        if (arc->call.caller == TR_NONE || !tf_graph_shows(graph, profile, arc->call.caller) ||
            !tf_graph_shows(graph, profile, arc->callee))
            continue;
        const char *caller = tf_function_name(profile->functions, arc->call.caller);
        const char *callee = tf_function_name(profile->functions, arc->callee);
        struct match *match = find_match(all, side, callee);
        if (g_str_equal(caller, callee) || match != find_match(all, side, caller))
            continue;
        match->costs[side].inclusive -= arc->inclusive;
        match->costs[side].calls -= strlen(callee) > strlen(caller) ? arc->calls : 0;
    }
    return graph;
}

static json_t *change_row(const struct match *match)
{
    json_t *row = json_pack("{s:o}", "function", tf_cell_text(match->name));
    json_object_update_new(row, tf_diff_change((json_int_t)match->costs[TF_OLD].self,
                                               (json_int_t)match->costs[TF_NEW].self));
    return row;
}

static void add_ranked(json_t *rows, GArray *ranking, json_t *row, const struct match *match,
                       uint64_t weight)
{
    json_object_set_new(row, "old_function", tf_cell_text(match->old_name));
    tf_ranking_add(ranking, (struct tf_rank){ .cost = weight, .item = json_array_size(rows) });
    json_array_append_new(rows, row);
}

static json_t *rows_with_calls(const matches *all)
{
    g_autoptr(json_t) rows = json_array();
    g_autoptr(GArray) ranking = tf_ranking_new();
    for (guint i = 0; i < all->list->len; i++) {
        const struct match *match = &g_array_index(all->list, struct match, i);
        const struct tf_function_cost *old = &match->costs[TF_OLD], *new = &match->costs[TF_NEW];
        json_t *row = change_row(match);
        json_object_set_new(row, "old_inclusive", tf_cell_count(old->inclusive));
        json_object_set_new(row, "new_inclusive", tf_cell_count(new->inclusive));
        json_object_set_new(row, "old_calls", tf_cell_count(old->calls));
        json_object_set_new(row, "new_calls", tf_cell_count(new->calls));
        add_ranked(rows, ranking, row, match, llabs(tf_number_at(row, "change")));
    }
    tf_ranking_sort(ranking);
    return tf_diff_ranked(rows, ranking);
}

json_t *tf_diff_functions(tf_profile *const *profiles, GError **error)
{
    g_auto(matches) all = matches_new(tf_diff_settings(profiles[TF_NEW]->options));
    g_autoptr(tf_graph) new = tf_graph_new(profiles[TF_NEW], TF_GRAPH_COSTS, error);
    g_autoptr(tf_graph) old = new ? tf_graph_new(profiles[TF_OLD], TF_GRAPH_COSTS, error) : NULL;
    const tf_graph *graphs[TF_SIDES] = { old, new };
    if (!old)
        return NULL;
    for (int side = 0; side < TF_SIDES; side++)
        for (uint32_t function = 0; function < profiles[side]->functions->list->len; function++)
            if (tf_graph_shows(graphs[side], profiles[side], function))
                add_name(&all, side, tf_function_name(profiles[side]->functions, function));
    for (int side = TF_NEW; side >= TF_OLD; side--)
        if (add_costs(&all, side, profiles[side], graphs[side]) &&
            !remove_inner_calls(&all, side, profiles[side], error))
            return NULL;
    return rows_with_calls(&all);
}

static json_t *rows_that_changed(const matches *all)
{
    g_autoptr(json_t) rows = json_array();
    g_autoptr(GArray) ranking = tf_ranking_new();
    for (guint i = 0; i < all->list->len; i++) {
        const struct match *match = &g_array_index(all->list, struct match, i);
        uint64_t old = match->costs[TF_OLD].self, new = match->costs[TF_NEW].self;
        uint64_t unsaved = match->unsaved;
        bool is_unknown = unsaved && !match->old_name;
        uint64_t weight = is_unknown ? MAX(new, unsaved) - unsaved : MAX(old, new) - MIN(old, new);
        if (!weight)
            continue;
        json_t *row = change_row(match);
        if (is_unknown)
            json_object_update_new(row, json_pack("{s:n, s:n}", "old", "change"));
        add_ranked(rows, ranking, row, match, weight);
    }
    tf_ranking_sort(ranking);
    return tf_diff_ranked(rows, ranking);
}

static void add_list(matches *all, const char *key, const struct tf_benchmark *sides)
{
    const char *name;
    json_t *cost;
    for (int side = TF_NEW; side >= TF_OLD; side--) {
        json_object_foreach (json_object_get(sides[side].counts, key), name, cost) {
            if (g_str_equal(name, TF_UNSAVED_FUNCTIONS))
                continue;
            struct match *match = find_match(all, side, name);
            match->costs[side].self += json_integer_value(cost);
            match->unsaved =
                tf_number_at(json_object_get(sides[TF_OLD].counts, key), TF_UNSAVED_FUNCTIONS);
        }
    }
}

json_t *tf_diff_explain(const struct tf_diff_settings *settings, const struct tf_benchmark *sides)
{
    enum tf_metric metric = settings->metric;
    const char *keys[] = { tf_function_lists[metric == TF_CYCLES ? metric : TF_INSTRUCTIONS],
                           metric == TF_WITH_KERNEL ? tf_function_lists[metric] : NULL, NULL };
    g_auto(matches) all = matches_new(settings);
    const char *name;
    json_t *cost;
    for (int side = 0; side < TF_SIDES; side++) {
        if (!json_object_get(sides[side].counts, *keys))
            return json_null();
        for (const char **key = keys; *key; key++)
            json_object_foreach (json_object_get(sides[side].counts, *key), name, cost)
                add_name(&all, side, name);
    }
    for (const char **key = keys; *key; key++)
        add_list(&all, *key, sides);
    return rows_that_changed(&all);
}
