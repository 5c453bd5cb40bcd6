/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Address ranges that may nest, and the innermost one at an address. */
#ifndef FILTER_SOURCE_SPANS_H
#define FILTER_SOURCE_SPANS_H

#include <glib.h>
#include <stdint.h>

struct tf_span {
    uint64_t low, high; /* `high` is the first address outside */
    uint32_t item;      /* the caller's own number */
    uint32_t outer;     /* set by tf_spans_sort() */
};

/* An array of struct tf_span. */
GArray *tf_spans_new(void);
/* An empty range is left out. Of equal ranges, the later counts as the inner. */
void tf_spans_add(GArray *spans, uint64_t low, uint64_t high, uint32_t item);
void tf_spans_sort(GArray *spans);
/* In sorted spans. TR_NONE when none holds the address. */
uint32_t tf_spans_item(const GArray *spans, uint64_t address);

static inline struct tf_span *tf_span_at(const GArray *spans, size_t index)
{
    return &g_array_index(spans, struct tf_span, index);
}

#endif
