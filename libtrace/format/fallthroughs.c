/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "fallthroughs.h"

#define FIRST_NSLOTS 64

void tr_joins_init(struct tr_joins *joins)
{
    /* No file can foresee the seed, so none can make all its joins collide. */
    *joins = (struct tr_joins){ .slots = g_new0(struct tr_join, FIRST_NSLOTS),
                                .nslots = FIRST_NSLOTS,
                                .seed = tr_hash_mix((uintptr_t)joins, g_get_monotonic_time()) };
}

void tr_joins_clear(struct tr_joins *joins)
{
    g_free(joins->slots);
    *joins = (struct tr_joins){ 0 };
}

void tr_joins_grow(struct tr_joins *joins)
{
    struct tr_joins old = *joins;
    joins->nslots *= 2;
    joins->njoins = 0;
    joins->slots = g_new0(struct tr_join, joins->nslots);
    for (size_t i = 0; i < old.nslots; i++)
        if (old.slots[i].count)
            tr_joins_add(joins, old.slots[i]);
    g_free(old.slots);
}

static int compare_joins(const void *left, const void *right)
{
    const struct tr_join *a = left, *b = right;
    if (a->from != b->from)
        return a->from < b->from ? -1 : 1;
    return (a->to > b->to) - (a->to < b->to);
}

void tr_joins_list(const struct tr_joins *joins, GArray *list)
{
    g_array_set_size(list, 0);
    for (size_t i = 0; i < joins->nslots; i++)
        if (joins->slots[i].count)
            g_array_append_val(list, joins->slots[i]);
    g_array_sort(list, compare_joins);
}
