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

struct maker {
    tr_sites *sites;
    tr_lister *lister;
    const tr_flow *flow;
    json_t *listings, *graphs;
    size_t nrows;
};

/* [file, number, text] */
static json_t *quote_line(const struct maker *maker, const struct tr_listed *listed)
{
    const char *file = listed->line.file;
    const char *line =
        file ? tr_source_line(tr_lister_text(maker->lister, listed->site.module, file),
                              listed->line.number)
             : NULL;
    return json_pack("[o, I, o]", tr_cell_text(tr_base_name(file)), (json_int_t)listed->line.number,
                     tr_cell_take(g_strchug(tr_source_printable(line ? line : ""))));
}

/* [address, count, text], and then an object if there is more to say. */
static json_t *describe_row(const struct maker *maker, const struct tr_listed *listed,
                            struct tr_line previous)
{
    const struct tr_site *site = &listed->site;
    g_autoptr(json_t) more = json_object();
    if (site->insn.kind == TR_INSN_BRANCH && site->count)
        json_object_set_new(more, "taken", tr_cell_count(site->taken));
    if (listed->labels)
        json_object_set_new(more, "label", tr_cell_text(listed->labels->pdata[0]));
    if (listed->target)
        json_object_set_new(more, "target", tr_cell_text(listed->target));
    if (!tr_line_equal(listed->line, previous))
        json_object_set_new(more, "line", quote_line(maker, listed));
    if (listed->follows_gap)
        json_object_set_new(more, "gap", json_true());
    return json_pack("[o, o, o, O*]", tr_cell_address(site->address), tr_cell_count(site->count),
                     tr_cell_text(listed->disassembly), json_object_size(more) ? more : NULL);
}

static void add_listing(struct maker *maker, uint32_t function)
{
    g_autoptr(GArray) extents = tr_flow_extents(maker->flow, function);
    g_autoptr(GArray) listing = tr_lister_list(maker->lister, extents);
    for (guint i = 0; i < listing->len; i++)
        tr_flow_recount(maker->flow, function, &g_array_index(listing, struct tr_listed, i).site);
    json_t *rows = json_array(), *graph = NULL;
    for (guint i = 0; i < listing->len; i++)
        json_array_append_new(
            rows, describe_row(maker, tr_listed_at(listing, i),
                               i ? tr_listed_at(listing, i - 1)->line : (struct tr_line){ 0 }));
    maker->nrows += listing->len;
    if (json_array_size(maker->graphs) < MAX_GRAPHS) {
        g_autoptr(GArray) edges = tr_flow_edges(maker->flow, function);
        graph = tr_cfg_new(maker->sites, listing, edges);
        json_array_append(maker->graphs, graph);
    }
    json_array_append_new(maker->listings, json_pack("{s:i, s:o, s:o?}", "function", function,
                                                     "rows", rows, "graph", graph));
}

static void add_listings(struct maker *maker)
{
    const struct tr_functions *functions = maker->sites->profile->functions;
    g_autoptr(GArray) ranking = tr_ranking_new();
    for (uint32_t i = 0; i < functions->list->len; i++)
        if (tr_flow_self(maker->flow, i))
            tr_ranking_add(ranking,
                           (struct tr_rank){ .cost = tr_flow_self(maker->flow, i),
                                             .address = tr_function_at(functions, i)->address,
                                             .item = i });
    tr_ranking_sort(ranking);
    for (guint i = 0; i < MIN(ranking->len, MAX_LISTINGS) && maker->nrows < MAX_ROWS; i++)
        add_listing(maker, tr_rank_at(ranking, i)->item);
}

/* Its counts are [line, instructions, executions, taken, not taken]. */
static json_t *describe_file(const struct tr_covered_file *file, const GPtrArray *text)
{
    json_t *lines = json_array(), *counts = json_array();
    for (guint i = 0; i < text->len; i++)
        json_array_append_new(lines, tr_cell_take(tr_source_printable(text->pdata[i])));
    for (guint i = 0; i < file->lines->len; i++) {
        const struct tr_covered_line *line = tr_covered_line_at(file, i);
        struct tr_covered_branch sum = tr_covered_line_branches(line);
        json_array_append_new(
            counts, json_pack("[o, o, o, o, o]", tr_cell_count(line->number),
                              tr_cell_count(line->instructions), tr_cell_count(line->executions),
                              tr_cell_count(sum.taken), tr_cell_count(sum.not_taken)));
    }
    return json_pack("{s:o, s:o, s:o, s:o}", "path", tr_cell_text(file->path), "instructions",
                     tr_cell_count(file->instructions), "lines", lines, "counts", counts);
}

static bool is_in_set(const char *path, void *set)
{
    return g_hash_table_contains(set, path);
}

/* Those in which something ran and whose text is here. */
static GArray *cover_files(struct maker *maker)
{
    g_autoptr(GHashTable) wanted = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < maker->sites->list->len; i++) {
        const struct tr_site *site = tr_site_at(maker->sites->list, i);
        const char *file = site->count ? tr_site_line(maker->sites, site).file : NULL;
        g_autofree char *found = file && g_hash_table_add(seen, (void *)file)
                                     ? tr_source_find(maker->sites, file)
                                     : NULL;
        if (found)
            g_hash_table_add(wanted, (void *)file);
    }
    return g_hash_table_size(wanted) ? tr_coverage_new(maker->sites, is_in_set, wanted)
                                     : g_array_new(FALSE, FALSE, 1);
}

static json_t *list_sources(struct maker *maker)
{
    g_autoptr(GArray) files = cover_files(maker);
    g_autoptr(GArray) ranking = tr_ranking_new();
    for (guint i = 0; i < files->len; i++)
        tr_ranking_add(
            ranking,
            (struct tr_rank){ .cost = tr_covered_file_at(files, i)->instructions, .item = i });
    tr_ranking_sort(ranking);
    json_t *sources = json_array();
    for (size_t i = 0, nrows = 0; i < MIN(ranking->len, MAX_FILES) && nrows < MAX_ROWS; i++) {
        const struct tr_covered_file *file =
            tr_covered_file_at(files, tr_rank_at(ranking, i)->item);
        const GPtrArray *text = tr_lister_text(maker->lister, file->module, file->path);
        json_array_append_new(sources, describe_file(file, text));
        nrows += text->len;
    }
    return sources;
}

void tr_html_add_code(json_t *side, tr_sites *sites, const tr_flow *flow)
{
    g_autoptr(tr_lister) lister = tr_lister_new(sites);
    g_autoptr(json_t) graphs = json_array();
    struct maker maker = { sites, lister, flow, json_array(), graphs, 0 };
    add_listings(&maker);
    g_autoptr(GError) cause = NULL;
    if (!tr_cfg_lay_out(graphs, &cause))
        tr_sources_warn(
            sites->sources,
            "control-flow graphs are tables, since drawing them needs Graphviz's dot: %s",
            cause->message);
    json_object_set_new(side, "listings", maker.listings);
    json_object_set_new(side, "sources", list_sources(&maker));
}
