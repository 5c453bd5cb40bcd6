/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The page's annotated functions and source files: the costliest, within a budget of rows. */
#include "cfg.h"
#include "filter/base/ranking.h"
#include "filter/source/coverage.h"
#include "filter/source/source_text.h"
#include "parts.h"

#define MAX_LISTINGS 200
#define MAX_GRAPHS 40
#define MAX_FILES 50
#define MAX_ROWS 100000 /* of all listings, and again of all files */

struct code_builder {
    tf_code_map *map;
    tf_lister *lister;
    const tf_flow *flow;
    json_t *listings, *graphs;
    size_t nrows;
};

/* [file, number, text] */
static json_t *quote_line(const struct code_builder *builder, const struct tf_listed *listed)
{
    const char *file = listed->line.file;
    const char *line =
        file ? tf_source_line(tf_lister_text(builder->lister, listed->merged.module, file),
                              listed->line.number)
             : NULL;
    return json_pack("[o, I, o]", tf_cell_text(tf_base_name(file)), (json_int_t)listed->line.number,
                     tf_cell_take(g_strchug(tf_source_printable(line ? line : ""))));
}

/* [address, count, text], and then an object if there is more to say. */
static json_t *describe_row(const struct code_builder *builder, const struct tf_listed *listed,
                            struct tf_line previous)
{
    const struct tf_merged_insn *merged = &listed->merged;
    g_autoptr(json_t) more = json_object();
    if (merged->insn.kind == TR_INSN_BRANCH && merged->count)
        json_object_set_new(more, "taken", tf_cell_count(merged->taken));
    if (listed->labels)
        json_object_set_new(more, "label", tf_cell_text(listed->labels->pdata[0]));
    if (listed->target)
        json_object_set_new(more, "target", tf_cell_text(listed->target));
    if (!tf_line_equal(listed->line, previous))
        json_object_set_new(more, "line", quote_line(builder, listed));
    if (listed->follows_gap)
        json_object_set_new(more, "gap", json_true());
    return json_pack("[o, o, o, O*]", tf_cell_address(merged->address),
                     tf_cell_count(merged->count), tf_cell_text(listed->disassembly),
                     json_object_size(more) ? more : NULL);
}

static void add_listing(struct code_builder *builder, uint32_t function)
{
    g_autoptr(GArray) extents = tf_flow_extents(builder->flow, function);
    g_autoptr(GArray) listing = tf_lister_list(builder->lister, extents);
    for (guint i = 0; i < listing->len; i++)
        tf_flow_recount(builder->flow, function,
                        &g_array_index(listing, struct tf_listed, i).merged);
    json_t *rows = json_array(), *graph = NULL;
    for (guint i = 0; i < listing->len; i++)
        json_array_append_new(
            rows, describe_row(builder, tf_listed_at(listing, i),
                               i ? tf_listed_at(listing, i - 1)->line : (struct tf_line){ 0 }));
    builder->nrows += listing->len;
    if (json_array_size(builder->graphs) < MAX_GRAPHS) {
        g_autoptr(GArray) edges = tf_flow_edges(builder->flow, function);
        graph = tf_cfg_new(builder->map, listing, edges);
        json_array_append(builder->graphs, graph);
    }
    json_array_append_new(builder->listings, json_pack("{s:i, s:o, s:o?}", "function", function,
                                                       "rows", rows, "graph", graph));
}

static void add_listings(struct code_builder *builder)
{
    const struct tf_functions *functions = builder->map->profile->functions;
    g_autoptr(GArray) ranking = tf_ranking_new();
    for (uint32_t i = 0; i < functions->list->len; i++)
        if (tf_flow_self(builder->flow, i))
            tf_ranking_add(ranking,
                           (struct tf_rank){ .cost = tf_flow_self(builder->flow, i),
                                             .address = tf_function_at(functions, i)->address,
                                             .item = i });
    tf_ranking_sort(ranking);
    for (guint i = 0; i < MIN(ranking->len, MAX_LISTINGS) && builder->nrows < MAX_ROWS; i++)
        add_listing(builder, tf_rank_at(ranking, i)->item);
}

/* Its counts are [line, instructions, executions, taken, not taken]. */
static json_t *describe_file(const struct tf_covered_file *file, const GPtrArray *text)
{
    json_t *lines = json_array(), *counts = json_array();
    for (guint i = 0; i < text->len; i++)
        json_array_append_new(lines, tf_cell_take(tf_source_printable(text->pdata[i])));
    for (guint i = 0; i < file->lines->len; i++) {
        const struct tf_covered_line *line = tf_covered_line_at(file, i);
        struct tf_covered_branch sum = tf_covered_line_branches(line);
        json_array_append_new(
            counts, json_pack("[o, o, o, o, o]", tf_cell_count(line->number),
                              tf_cell_count(line->instructions), tf_cell_count(line->executions),
                              tf_cell_count(sum.taken), tf_cell_count(sum.not_taken)));
    }
    return json_pack("{s:o, s:o, s:o, s:o}", "path", tf_cell_text(file->path), "instructions",
                     tf_cell_count(file->instructions), "lines", lines, "counts", counts);
}

static bool is_in_set(const char *path, void *set)
{
    return g_hash_table_contains(set, path);
}

/* The files in which something ran, and whose text is on this machine. */
static GArray *cover_files(struct code_builder *builder)
{
    g_autoptr(GHashTable) wanted = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < builder->map->list->len; i++) {
        const struct tf_merged_insn *merged = tf_merged_at(builder->map->list, i);
        const char *file = merged->count ? tf_merged_line(builder->map, merged).file : NULL;
        g_autofree char *found = file && g_hash_table_add(seen, (void *)file)
                                     ? tf_source_find(builder->map, file)
                                     : NULL;
        if (found)
            g_hash_table_add(wanted, (void *)file);
    }
    return g_hash_table_size(wanted) ? tf_coverage_new(builder->map, is_in_set, wanted)
                                     : g_array_new(FALSE, FALSE, 1);
}

static json_t *list_sources(struct code_builder *builder)
{
    g_autoptr(GArray) files = cover_files(builder);
    g_autoptr(GArray) ranking = tf_ranking_new();
    for (guint i = 0; i < files->len; i++)
        tf_ranking_add(
            ranking,
            (struct tf_rank){ .cost = tf_covered_file_at(files, i)->instructions, .item = i });
    tf_ranking_sort(ranking);
    json_t *sources = json_array();
    for (size_t i = 0, nrows = 0; i < MIN(ranking->len, MAX_FILES) && nrows < MAX_ROWS; i++) {
        const struct tf_covered_file *file =
            tf_covered_file_at(files, tf_rank_at(ranking, i)->item);
        const GPtrArray *text = tf_lister_text(builder->lister, file->module, file->path);
        json_array_append_new(sources, describe_file(file, text));
        nrows += text->len;
    }
    return sources;
}

void tf_html_add_code(json_t *side, tf_code_map *map, const tf_flow *flow)
{
    g_autoptr(tf_lister) lister = tf_lister_new(map);
    g_autoptr(json_t) graphs = json_array();
    struct code_builder builder = { map, lister, flow, json_array(), graphs, 0 };
    add_listings(&builder);
    g_autoptr(GError) cause = NULL;
    if (!tf_cfg_lay_out(graphs, &cause))
        tf_sources_warn(
            map->sources,
            "control-flow graphs are tables, since drawing them needs Graphviz's dot: %s",
            cause->message);
    json_object_set_new(side, "listings", builder.listings);
    json_object_set_new(side, "sources", list_sources(&builder));
}
