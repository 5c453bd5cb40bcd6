/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "cfg.h"

#include "filter/base/ranking.h"

/* More would be unreadable, and slow to lay out. */
#define MAX_NODES 60
#define MAX_EDGES 150

struct cfg_row {
    bool flows_on; /* the next row is in the same basic block */
    uint32_t node; /* TR_NONE when its basic block is not shown */
};

struct cfg_builder {
    const GArray *listing;
    const GArray *edges; /* struct tf_edge, between rows */
    struct cfg_row *rows;
};

static const struct tf_merged_insn *merged_of(const struct cfg_builder *builder, uint32_t row)
{
    return &tf_listed_at(builder->listing, row)->merged;
}

GArray *tf_cfg_edges(const tf_code_map *map, const GArray *listing, const GArray *edges)
{
    g_autoptr(GHashTable) ordinals = g_hash_table_new(NULL, NULL);
    for (guint row = 0; row < listing->len; row++) {
        uint32_t insn = tf_listed_at(listing, row)->merged.row;
        if (insn != TR_NONE)
            g_hash_table_insert(ordinals, GUINT_TO_POINTER(map->of_insn[insn]),
                                GUINT_TO_POINTER(row + 1));
    }
    GArray *between = g_array_new(FALSE, FALSE, sizeof(struct tf_edge));
    for (guint i = 0; i < edges->len; i++) {
        struct tf_edge edge = g_array_index(edges, struct tf_edge, i);
        edge.from =
            GPOINTER_TO_UINT(g_hash_table_lookup(ordinals, GUINT_TO_POINTER(edge.from))) - 1;
        edge.to = GPOINTER_TO_UINT(g_hash_table_lookup(ordinals, GUINT_TO_POINTER(edge.to))) - 1;
        if (edge.from != TR_NONE && edge.to != TR_NONE)
            g_array_append_val(between, edge);
    }
    return between;
}

/* Unlike in the blocks report, a call that always returns ends no basic block. */
static bool is_within_basic_block(const struct cfg_builder *builder, const struct tf_edge *edge)
{
    const struct tf_merged_insn *from = merged_of(builder, edge->from);
    bool jumps = from->insn.kind >= TR_INSN_BRANCH && from->insn.kind <= TR_INSN_JUMP_INDIRECT;
    return edge->to == edge->from + 1 && !jumps && edge->count == from->count &&
           edge->count == merged_of(builder, edge->to)->count;
}

/* Each rank's item is a basic block's first row, and its address the row after its last. */
static GArray *rank_basic_blocks(struct cfg_builder *builder)
{
    for (guint i = 0; i < builder->edges->len; i++) {
        const struct tf_edge *edge = &g_array_index(builder->edges, struct tf_edge, i);
        builder->rows[edge->from].flows_on |= is_within_basic_block(builder, edge);
    }
    GArray *ranking = tf_ranking_new();
    for (uint32_t row = 0, first = 0; row < builder->listing->len; row++) {
        builder->rows[row].node = TR_NONE;
        if (builder->rows[row].flows_on)
            continue;
        uint64_t cost = merged_of(builder, row)->count * (row + 1 - first);
        if (cost)
            tf_ranking_add(ranking,
                           (struct tf_rank){ .cost = cost, .address = row + 1, .item = first });
        first = row + 1;
    }
    tf_ranking_sort(ranking);
    return ranking;
}

static int by_row(const void *left, const void *right)
{
    return tf_compare(((const struct tf_rank *)left)->item, ((const struct tf_rank *)right)->item);
}

/* In order of address, which is the order that dot draws best. */
static json_t *list_nodes(struct cfg_builder *builder, GArray *basic_blocks)
{
    g_array_sort(g_array_set_size(basic_blocks, MIN(basic_blocks->len, MAX_NODES)), by_row);
    json_t *nodes = json_array();
    for (guint node = 0; node < basic_blocks->len; node++) {
        const struct tf_rank *basic_block = tf_rank_at(basic_blocks, node);
        for (uint32_t row = basic_block->item; row < basic_block->address; row++)
            builder->rows[row].node = node;
        json_array_append_new(nodes, json_pack("{s:i, s:i}", "row", basic_block->item, "length",
                                               (int)(basic_block->address - basic_block->item)));
    }
    return nodes;
}

static json_t *list_edges(const struct cfg_builder *builder)
{
    const struct tf_edge *all = (const struct tf_edge *)builder->edges->data;
    g_autoptr(GArray) ranking = tf_ranking_new();
    for (guint i = 0; i < builder->edges->len; i++) {
        const struct cfg_row *from = &builder->rows[all[i].from];
        if (!from->flows_on && from->node != TR_NONE && builder->rows[all[i].to].node != TR_NONE)
            tf_ranking_add(ranking,
                           (struct tf_rank){ .cost = all[i].count,
                                             .address = (uint64_t)all[i].from << 32 | all[i].to,
                                             .item = i });
    }
    tf_ranking_sort(ranking);
    json_t *edges = json_array();
    for (guint i = 0; i < MIN(ranking->len, MAX_EDGES); i++) {
        const struct tf_edge *edge = &all[tf_rank_at(ranking, i)->item];
        json_array_append_new(
            edges, json_pack("{s:i, s:i, s:o}", "from", builder->rows[edge->from].node, "to",
                             builder->rows[edge->to].node, "count", tf_cell_count(edge->count)));
    }
    return edges;
}

json_t *tf_cfg_new(const GArray *listing, const GArray *edges)
{
    g_autofree struct cfg_row *rows = g_new0(struct cfg_row, listing->len);
    struct cfg_builder builder = { listing, edges, rows };
    g_autoptr(GArray) basic_blocks = rank_basic_blocks(&builder);
    int nbasic_blocks = (int)basic_blocks->len;
    json_t *nodes = list_nodes(&builder, basic_blocks);
    return json_pack("{s:o, s:o, s:i}", "nodes", nodes, "edges", list_edges(&builder), "blocks",
                     nbasic_blocks);
}
