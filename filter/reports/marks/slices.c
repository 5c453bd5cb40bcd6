/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "slices.h"

#include <stdbool.h>

#include "filter/base/ranking.h"

void tf_slices_init(struct tf_slices *slices, uint64_t limit)
{
    *slices = (struct tf_slices){ .kept = g_array_new(FALSE, FALSE, sizeof(struct tf_slice)),
                                  .limit = limit };
}

void tf_slices_clear(struct tf_slices *slices)
{
    g_array_unref(slices->kept);
}

static int by_length(const void *a, const void *b)
{
    const struct tf_slice *x = a, *y = b;
    int order = tf_compare(y->end - y->start, x->end - x->start);
    return order ? order : tf_compare(x->serial, y->serial);
}

static int by_time(const void *a, const void *b)
{
    const struct tf_slice *x = a, *y = b;
    int order = tf_compare(x->thread, y->thread);
    order = order ? order : tf_compare(x->start, y->start);
    order = order ? order : tf_compare(y->end, x->end);
    return order ? order : tf_compare(y->serial, x->serial);
}

static void prune(struct tf_slices *slices)
{
    if (slices->kept->len <= slices->limit)
        return;
    g_array_sort(slices->kept, by_length);
    g_array_set_size(slices->kept, slices->limit);
    const struct tf_slice *last = &g_array_index(slices->kept, struct tf_slice, slices->limit - 1);
    slices->floor = last->end - last->start + 1;
}

void tf_slices_add(struct tf_slices *slices, struct tf_slice slice)
{
    slice.serial = slices->nadded++;
    if (slice.end - slice.start < slices->floor)
        return;
    g_array_append_val(slices->kept, slice);
    if (slices->kept->len / 2 >= slices->limit)
        prune(slices);
}

/* A lane holds the slices that are open on it, the innermost last. */
static bool fit(GPtrArray *lane, struct tf_slice *slice)
{
    for (; lane->len; g_ptr_array_set_size(lane, (int)lane->len - 1)) {
        const struct tf_slice *top = lane->pdata[lane->len - 1];
        if (top->thread != slice->thread || top->end <= slice->start)
            continue;
        if (top->end < slice->end)
            return false;
        break;
    }
    g_ptr_array_add(lane, slice);
    return true;
}

static void free_lane(void *lane)
{
    g_ptr_array_unref(lane);
}

void tf_slices_arrange(struct tf_slices *slices)
{
    prune(slices);
    g_array_sort(slices->kept, by_time);
    g_autoptr(GPtrArray) lanes = g_ptr_array_new_with_free_func(free_lane);
    for (guint i = 0; i < slices->kept->len; i++) {
        struct tf_slice *slice = &g_array_index(slices->kept, struct tf_slice, i);
        for (slice->lane = 0;; slice->lane++) {
            if (slice->lane == lanes->len)
                g_ptr_array_add(lanes, g_ptr_array_new());
            if (fit(lanes->pdata[slice->lane], slice))
                break;
        }
    }
}
