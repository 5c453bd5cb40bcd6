/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "pairs.h"

#include <string.h>

#define FIRST_NSLOTS 64

void tr_pairs_init(struct tr_pairs *pairs, size_t row_nbytes)
{
    *pairs = (struct tr_pairs){ .rows = g_array_new(FALSE, TRUE, row_nbytes),
                                .slots = g_new0(struct tr_pair_slot, FIRST_NSLOTS),
                                .nslots = FIRST_NSLOTS,
                                .seed = tr_hash_new_seed() };
}

void tr_pairs_clear(struct tr_pairs *pairs)
{
    g_array_unref(pairs->rows);
    g_free(pairs->slots);
}

static void grow(struct tr_pairs *pairs)
{
    g_autofree struct tr_pair_slot *old = pairs->slots;
    size_t nold = pairs->nslots;
    pairs->nslots *= 2;
    pairs->slots = g_new0(struct tr_pair_slot, pairs->nslots);
    for (size_t i = 0; i < nold; i++)
        if (old[i].ordinal)
            *tr_pairs_slot(pairs, old[i].key) = old[i];
}

uint32_t tr_pairs_append(struct tr_pairs *pairs, struct tr_pair key)
{
    GArray *rows = pairs->rows;
    uint32_t number = rows->len;
    g_array_set_size(rows, number + 1);
    memcpy(rows->data + (size_t)number * g_array_get_element_size(rows), &key, sizeof key);
    *tr_pairs_slot(pairs, key) = (struct tr_pair_slot){ key, number + 1 };
    if (rows->len > pairs->nslots / 2)
        grow(pairs);
    return number;
}

static int compare_pairs(const void *left, const void *right)
{
    const struct tr_pair *one = left, *other = right;
    if (one->a != other->a)
        return one->a < other->a ? -1 : 1;
    return (one->b > other->b) - (one->b < other->b);
}

void tr_pairs_sorted(const struct tr_pairs *pairs, GArray *list)
{
    g_array_append_vals(g_array_set_size(list, 0), pairs->rows->data, pairs->rows->len);
    g_array_sort(list, compare_pairs);
}
