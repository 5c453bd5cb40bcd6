/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "ranking.h"

GArray *tf_ranking_new(void)
{
    return g_array_new(FALSE, FALSE, sizeof(struct tf_rank));
}

void tf_ranking_add(GArray *ranking, struct tf_rank rank)
{
    g_array_append_val(ranking, rank);
}

static int by_cost_then_address(const void *left, const void *right)
{
    const struct tf_rank *a = left, *b = right;
    return a->cost != b->cost ? tf_compare(b->cost, a->cost) : tf_compare(a->address, b->address);
}

void tf_ranking_sort(GArray *ranking)
{
    g_array_sort(ranking, by_cost_then_address); /* GLib's sort is stable */
}

void tf_shortlist_add(struct tf_shortlist *shortlist, struct tf_rank rank)
{
    GArray *ranking = shortlist->ranking;
    shortlist->nadded++;
    if (rank.cost < shortlist->least_cost)
        return;
    tf_ranking_add(ranking, rank);
    if (ranking->len / 2 <= shortlist->limit)
        return;
    tf_ranking_sort(ranking);
    shortlist->least_cost = tf_rank_at(ranking, shortlist->limit)->cost;
    g_array_set_size(ranking, shortlist->limit);
}

uint64_t tf_threshold(const uint64_t *costs, size_t ncosts, size_t nabove)
{
    uint64_t low = 0, high = 0;
    for (size_t i = 0; i < ncosts; i++)
        high = MAX(high, costs[i]);
    while (low < high) {
        uint64_t middle = low + (high - low) / 2;
        size_t count = 0;
        for (size_t i = 0; i < ncosts; i++)
            count += costs[i] > middle;
        if (count > nabove)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}
