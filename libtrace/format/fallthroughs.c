/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "fallthroughs.h"

#define FIRST_NSLOTS 64

void tr_fallthroughs_init(struct tr_fallthroughs *fallthroughs)
{
    /* No file can foresee the seed, so none can make all its joins collide. */
    *fallthroughs = (struct tr_fallthroughs){ .slots = g_new0(struct tr_fallthrough, FIRST_NSLOTS),
                                              .nslots = FIRST_NSLOTS,
                                              .seed = tr_hash_mix((uintptr_t)fallthroughs,
                                                                  g_get_monotonic_time()) };
}

void tr_fallthroughs_clear(struct tr_fallthroughs *fallthroughs)
{
    g_free(fallthroughs->slots);
    *fallthroughs = (struct tr_fallthroughs){ 0 };
}

void tr_fallthroughs_grow(struct tr_fallthroughs *fallthroughs)
{
    struct tr_fallthroughs old = *fallthroughs;
    fallthroughs->nslots *= 2;
    fallthroughs->nfallthroughs = 0;
    fallthroughs->slots = g_new0(struct tr_fallthrough, fallthroughs->nslots);
    for (size_t i = 0; i < old.nslots; i++)
        if (old.slots[i].count)
            tr_fallthroughs_add(fallthroughs, old.slots[i]);
    g_free(old.slots);
}

static int compare_fallthroughs(const void *left, const void *right)
{
    const struct tr_fallthrough *a = left, *b = right;
    if (a->from != b->from)
        return a->from < b->from ? -1 : 1;
    return (a->to > b->to) - (a->to < b->to);
}

void tr_fallthroughs_list(const struct tr_fallthroughs *fallthroughs, GArray *list)
{
    g_array_set_size(list, 0);
    for (size_t i = 0; i < fallthroughs->nslots; i++)
        if (fallthroughs->slots[i].count)
            g_array_append_val(list, fallthroughs->slots[i]);
    g_array_sort(list, compare_fallthroughs);
}
