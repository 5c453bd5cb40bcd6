/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "insn_costs.h"

struct tf_places {
    const uint32_t *members;
    struct tr_pairs slices; /* of runs, by first member and length */
    struct tr_pairs counts; /* struct tf_place_count, by key and slice */
};

struct tf_places *tf_places_new(const struct tr_tables *tables)
{
    struct tf_places *places = g_new(struct tf_places, 1);
    places->members = (const uint32_t *)tables->members->data;
    tr_pairs_init(&places->slices, sizeof(struct tr_pair));
    tr_pairs_init(&places->counts, sizeof(struct tf_place_count));
    return places;
}

void tf_places_free(struct tf_places *places)
{
    if (!places)
        return;
    tr_pairs_clear(&places->slices);
    tr_pairs_clear(&places->counts);
    g_free(places);
}

static void add(struct tr_pairs *counts, uint32_t key, uint32_t item, uint64_t count)
{
    uint32_t number = tr_pairs_number(counts, key, item);
    tr_pairs_row(counts, struct tf_place_count, number)->count += count;
}

void tf_places_add(struct tf_places *places, uint32_t key, const struct tf_walk_event *event)
{
    add(&places->counts, key,
        tr_pairs_number(&places->slices, event->insns - places->members, event->ninsns), 1);
}

GArray *tf_places_list(const struct tf_places *places, tf_place_grouper *group, void *data)
{
    struct tr_pairs sums;
    tr_pairs_init(&sums, sizeof(struct tf_place_count));
    for (uint32_t i = 0; i < places->counts.rows->len; i++) {
        const struct tf_place_count *row = tr_pairs_row(&places->counts, struct tf_place_count, i);
        const struct tr_pair *slice = tr_pairs_row(&places->slices, struct tr_pair, row->key.b);
        for (uint32_t member = slice->a; member < slice->a + slice->b; member++) {
            uint32_t key = row->key.a, insn = places->members[member];
            add(&sums, key, group ? group(key, insn, data) : insn, row->count);
        }
    }
    GArray *list = g_array_new(FALSE, FALSE, sizeof(struct tf_place_count));
    tr_pairs_sorted(&sums, list);
    tr_pairs_clear(&sums);
    return list;
}
