/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The page's annotated functions, costliest first. Those after a budget is spent get less. */
#include <string.h>

#include "cfg.h"
#include "filter/base/ranking.h"
#include "parts.h"

#define MAX_WHOLE_ROWS 40000 /* then only instructions that ran are listed */
#define MAX_ROWS 150000      /* then only functions that a table leads to */
#define MAX_GRAPH_NODES 2000

struct listings_builder {
    struct tf_html_side *side;
    json_t *listings, *graphs;
    json_t *texts;            /* of instructions, which often repeat */
    GHashTable *text_numbers; /* plus 1 */
    size_t nrows, nnodes;
};

static json_t *number_text(struct listings_builder *builder, const char *text)
{
    size_t ordinal = GPOINTER_TO_SIZE(g_hash_table_lookup(builder->text_numbers, text));
    if (!ordinal) {
        json_array_append_new(builder->texts, tf_cell_text(text));
        ordinal = json_array_size(builder->texts);
        g_hash_table_insert(builder->text_numbers, g_strdup(text), GSIZE_TO_POINTER(ordinal));
    }
    return tf_cell_count(ordinal - 1);
}

/* [callee, calls, cost], or NULL if the instruction called nothing. */
static json_t *list_callees(const struct tf_html_side *side, uint32_t function,
                            const struct tf_merged_insn *merged)
{
    size_t ncalls = 0;
    const struct tf_site_call *calls =
        merged->row == TR_NONE ? NULL
                               : tf_call_sites_at(side->analysis->call_sites, function,
                                                  side->map->of_insn[merged->row], &ncalls);
    json_t *rows = ncalls ? json_array() : NULL;
    for (size_t i = 0; i < ncalls; i++)
        json_array_append_new(rows,
                              json_pack("[i, o, o]", calls[i].callee, tf_cell_count(calls[i].calls),
                                        tf_cell_measures(&calls[i].of_caller)));
    return rows;
}

/* Most instructions cost just a cycle each time, which the page assumes unless it is told. */
static void add_measures(json_t *more, const struct tf_html_side *side, uint32_t function,
                         const struct tf_merged_insn *merged)
{
    const tf_ledger *ledger = side->analysis->ledger;
    uint32_t index = side->map->of_insn[merged->row];
    struct tf_measures cost = tf_ledger_of_insn(ledger, function, index);
    struct tf_measures usual = { .of[TF_IN_CYCLES] = ledger->has_cycles ? merged->count : 0 };
    if (memcmp(&cost, &usual, sizeof cost) == 0)
        return;
    cost.of[TF_IN_INSNS] = merged->count;
    json_object_set_new(more, "cost", tf_cell_measures(&cost));
    json_t *causes = tf_ledger_causes(ledger, function, index);
    if (causes)
        json_object_set_new(more, "causes", causes);
}

/* NULL if there is nothing more to say. */
static json_t *describe_more(struct tf_html_side *side, uint32_t function,
                             const struct tf_listed *listed, struct tf_line previous)
{
    const struct tf_merged_insn *merged = &listed->merged;
    g_autoptr(json_t) more = json_object();
    json_t *callees = list_callees(side, function, merged);
    if (callees)
        json_object_set_new(more, "calls", callees);
    if (merged->row != TR_NONE)
        add_measures(more, side, function, merged);
    if (merged->insn.kind == TR_INSN_BRANCH && merged->count)
        json_object_set_new(more, "taken", tf_cell_count(merged->taken));
    if (listed->labels)
        json_object_set_new(more, "label", tf_cell_text(listed->labels->pdata[0]));
    if (listed->target)
        json_object_set_new(more, "target", tf_cell_text(listed->target));
    if (!tf_line_equal(listed->line, previous))
        json_object_set_new(more, "line", tf_html_quote(side, merged->module, listed->line));
    return json_object_size(more) ? g_steal_pointer(&more) : NULL;
}

/* [place, count, text, more]. The place is an address after a gap, and else a step in bytes. */
static json_t *describe_row(struct listings_builder *builder, uint32_t function,
                            const struct tf_listed *listed, const struct tf_listed *previous)
{
    const struct tf_merged_insn *merged = &listed->merged;
    bool follows = previous && !listed->follows_gap && previous->merged.module == merged->module;
    return json_pack("[o, o, o, o*]",
                     follows ? tf_cell_count(merged->address - previous->merged.address)
                             : tf_cell_address(merged->address),
                     tf_cell_count(merged->count), number_text(builder, listed->disassembly),
                     describe_more(builder->side, function, listed,
                                   previous ? previous->line : (struct tf_line){ 0 }));
}

/* [from, to, count], between rows. */
static json_t *list_jumps(const GArray *listing, const GArray *edges)
{
    json_t *jumps = json_array();
    for (guint i = 0; i < edges->len; i++) {
        const struct tf_edge *edge = &g_array_index(edges, struct tf_edge, i);
        if (edge->to != edge->from + 1 ||
            tf_listed_at(listing, edge->from)->merged.insn.kind == TR_INSN_JUMP_INDIRECT)
            json_array_append_new(
                jumps, json_pack("[i, i, o]", edge->from, edge->to, tf_cell_count(edge->count)));
    }
    return jumps;
}

static json_t *add_graph(struct listings_builder *builder, const GArray *listing,
                         const GArray *edges)
{
    if (builder->nnodes >= MAX_GRAPH_NODES)
        return NULL;
    json_t *graph = tf_cfg_new(listing, edges);
    builder->nnodes += json_array_size(json_object_get(graph, "nodes"));
    json_array_append(builder->graphs, graph);
    return graph;
}

static void add_listing(struct listings_builder *builder, uint32_t function)
{
    const tf_flow *flow = builder->side->analysis->flow;
    bool whole = builder->nrows < MAX_WHOLE_ROWS;
    g_autoptr(GArray) extents = tf_flow_extents(flow, function, whole);
    g_autoptr(GArray) listing = tf_lister_list(builder->side->lister, extents);
    json_t *rows = json_array();
    for (guint i = 0; i < listing->len; i++) {
        struct tf_listed *listed = &g_array_index(listing, struct tf_listed, i);
        tf_flow_recount(flow, function, &listed->merged);
        json_array_append_new(rows, describe_row(builder, function, listed, i ? listed - 1 : NULL));
    }
    builder->nrows += listing->len;
    g_autoptr(GArray) in_map = tf_flow_edges(flow, function);
    g_autoptr(GArray) edges = tf_cfg_edges(builder->side->map, listing, in_map);
    json_array_append_new(builder->listings,
                          json_pack("{s:i, s:b, s:o, s:o, s:o*}", "function", function, "whole",
                                    whole, "rows", rows, "jumps", list_jumps(listing, edges),
                                    "graph", add_graph(builder, listing, edges)));
}

static GArray *rank_functions(const struct tf_html_side *side)
{
    const struct tf_functions *functions = side->profile->functions;
    const tf_ledger *ledger = side->analysis->ledger;
    GArray *ranking = tf_ranking_new();
    for (uint32_t i = 0; i < functions->list->len; i++) {
        struct tf_rank rank = { .cost = tf_measures_weight(&ledger->self[i], &ledger->total),
                                .address = tf_function_at(functions, i)->address,
                                .item = i };
        if (tf_flow_self(side->analysis->flow, i))
            tf_ranking_add(ranking, rank);
    }
    tf_ranking_sort(ranking);
    return ranking;
}

void tf_html_add_listings(struct tf_html_side *side)
{
    g_autoptr(json_t) graphs = json_array();
    g_autoptr(GHashTable) numbers = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    struct listings_builder builder = { side, json_array(), graphs, json_array(),
                                        .text_numbers = numbers };
    g_autoptr(GArray) ranking = rank_functions(side);
    for (guint i = 0; i < ranking->len; i++)
        if (builder.nrows < MAX_ROWS || side->is_linked[tf_rank_at(ranking, i)->item])
            add_listing(&builder, tf_rank_at(ranking, i)->item);
    g_autoptr(GError) cause = NULL;
    if (!tf_cfg_lay_out(graphs, &cause))
        tf_sources_warn(
            side->map->sources,
            "control-flow graphs are tables, since drawing them needs Graphviz's dot: %s",
            cause->message);
    json_object_set_new(side->data, "listings", builder.listings);
    json_object_set_new(side->data, "texts", builder.texts);
}
