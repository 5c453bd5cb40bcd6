/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "insn_costs.h"

struct tf_insn_costs {
    const uint32_t *block_insns;
    struct tr_pairs parts;  /* of blocks, by their `first` and `length` */
    struct tr_pairs counts; /* struct tf_insn_cost, by key and part */
};

struct tf_insn_costs *tf_insn_costs_new(const struct tr_tables *tables)
{
    struct tf_insn_costs *costs = g_new(struct tf_insn_costs, 1);
    costs->block_insns = (const uint32_t *)tables->block_insns->data;
    tr_pairs_init(&costs->parts, sizeof(struct tr_pair));
    tr_pairs_init(&costs->counts, sizeof(struct tf_insn_cost));
    return costs;
}

void tf_insn_costs_free(struct tf_insn_costs *costs)
{
    if (!costs)
        return;
    tr_pairs_clear(&costs->parts);
    tr_pairs_clear(&costs->counts);
    g_free(costs);
}

static void add(struct tr_pairs *counts, uint32_t key, uint32_t item, uint64_t count)
{
    uint32_t number = tr_pairs_number(counts, key, item);
    tr_pairs_row(counts, struct tf_insn_cost, number)->count += count;
}

void tf_insn_costs_add(struct tf_insn_costs *costs, uint32_t key, const struct tf_walk_event *event)
{
    add(&costs->counts, key,
        tr_pairs_number(&costs->parts, event->insns - costs->block_insns, event->ninsns),
        event->times);
}

uint32_t tf_insn_costs_size(const struct tf_insn_costs *costs)
{
    return costs->counts.rows->len;
}

void tf_insn_costs_move(struct tf_insn_costs *costs, const uint32_t *new_keys)
{
    g_autoptr(GArray) old = g_array_ref(costs->counts.rows);
    tr_pairs_clear(&costs->counts);
    tr_pairs_init(&costs->counts, sizeof(struct tf_insn_cost));
    for (guint i = 0; i < old->len; i++) {
        const struct tf_insn_cost *row = &g_array_index(old, struct tf_insn_cost, i);
        add(&costs->counts, new_keys[row->key.a], row->key.b, row->count);
    }
}

GArray *tf_insn_costs_list(const struct tf_insn_costs *costs, tf_insn_grouper *group, void *data)
{
    struct tr_pairs sums;
    tr_pairs_init(&sums, sizeof(struct tf_insn_cost));
    for (uint32_t i = 0; i < costs->counts.rows->len; i++) {
        const struct tf_insn_cost *row = tr_pairs_row(&costs->counts, struct tf_insn_cost, i);
        const struct tr_pair *part = tr_pairs_row(&costs->parts, struct tr_pair, row->key.b);
        for (uint32_t position = part->a; position < part->a + part->b; position++) {
            uint32_t key = row->key.a, insn = costs->block_insns[position];
            add(&sums, key, group ? group(key, insn, data) : insn, row->count);
        }
    }
    GArray *list = g_array_new(FALSE, FALSE, sizeof(struct tf_insn_cost));
    tr_pairs_sorted(&sums, list);
    tr_pairs_clear(&sums);
    return list;
}
