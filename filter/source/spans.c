/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "spans.h"

#include "common/search.h"
#include "filter/base/ranking.h"
#include "libtrace/include/model.h"

GArray *tf_spans_new(void)
{
    return g_array_new(FALSE, FALSE, sizeof(struct tf_span));
}

void tf_spans_add(GArray *spans, uint64_t low, uint64_t high, uint32_t item)
{
    struct tf_span span = { low, high, item, TR_NONE };
    if (low < high)
        g_array_append_val(spans, span);
}

static int outer_first(const void *left, const void *right)
{
    const struct tf_span *a = left, *b = right;
    return a->low != b->low ? tf_compare(a->low, b->low) : tf_compare(b->high, a->high);
}

/* The first span that holds `address`, from `index` outwards. */
static uint32_t climb(const GArray *spans, uint32_t index, uint64_t address)
{
    while (index != TR_NONE && tf_span_at(spans, index)->high <= address)
        index = tf_span_at(spans, index)->outer;
    return index;
}

void tf_spans_sort(GArray *spans)
{
    g_array_sort(spans, outer_first);
    for (uint32_t i = 1; i < spans->len; i++)
        tf_span_at(spans, i)->outer = climb(spans, i - 1, tf_span_at(spans, i)->low);
}

uint32_t tf_spans_item(const GArray *spans, uint64_t address)
{
    uint32_t low = TR_PARTITION_POINT(spans->len, tf_span_at(spans, middle)->low <= address);
    uint32_t index = climb(spans, low ? low - 1 : TR_NONE, address);
    return index == TR_NONE ? TR_NONE : tf_span_at(spans, index)->item;
}
