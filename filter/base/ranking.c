/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "ranking.h"

GArray *tr_ranking_new(void)
{
    return g_array_new(FALSE, FALSE, sizeof(struct tr_rank));
}

void tr_ranking_add(GArray *ranking, struct tr_rank rank)
{
    g_array_append_val(ranking, rank);
}

static int by_cost_then_address(const void *left, const void *right)
{
    const struct tr_rank *a = left, *b = right;
    return a->cost != b->cost ? tr_compare(b->cost, a->cost) : tr_compare(a->address, b->address);
}

void tr_ranking_sort(GArray *ranking)
{
    g_array_sort(ranking, by_cost_then_address); /* GLib's sort is stable */
}
