/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The order of a report's rows: by cost, ties by address, then as they were added. */
#ifndef FILTER_BASE_RANKING_H
#define FILTER_BASE_RANKING_H

#include <glib.h>
#include <stdint.h>

struct tf_rank {
    uint64_t cost, address;
    uint32_t item;    /* the report's own number for the row */
    uint32_t process; /* where the item alone does not tell */
    uint64_t detail;  /* for the report's own use */
};

/* An array of struct tf_rank. */
GArray *tf_ranking_new(void);
void tf_ranking_add(GArray *ranking, struct tf_rank rank);
void tf_ranking_sort(GArray *ranking);

/* A ranking that forgets the rows that cannot be among its first `limit`. */
struct tf_shortlist {
    GArray *ranking; /* needs a last tf_ranking_sort() */
    uint64_t limit, nadded;
    uint64_t least_cost;
};

void tf_shortlist_add(struct tf_shortlist *shortlist, struct tf_rank rank);

static inline const struct tf_rank *tf_rank_at(const GArray *ranking, size_t index)
{
    return &g_array_index(ranking, struct tf_rank, index);
}

static inline int tf_compare(uint64_t a, uint64_t b)
{
    return (a > b) - (a < b);
}

/* The least number that at most `nabove` of the costs exceed. */
uint64_t tf_threshold(const uint64_t *costs, size_t ncosts, size_t nabove);

#endif
