/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "pairs.h"

#include <string.h>

void tr_pairs_init(struct tr_pairs *pairs, size_t row_nbytes)
{
    pairs->rows = g_array_new(FALSE, TRUE, row_nbytes);
    tr_pair_index_init(&pairs->index);
}

void tr_pairs_clear(struct tr_pairs *pairs)
{
    g_array_unref(pairs->rows);
    tr_pair_index_clear(&pairs->index);
}

uint32_t tr_pairs_append(struct tr_pairs *pairs, struct tr_pair key)
{
    GArray *rows = pairs->rows;
    uint32_t number = rows->len;
    g_array_set_size(rows, number + 1);
    memcpy(rows->data + (size_t)number * g_array_get_element_size(rows), &key, sizeof key);
    tr_pair_index_add(&pairs->index, key, number);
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
