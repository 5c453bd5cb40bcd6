/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Address ranges that may nest, and the innermost one at an address. */
#ifndef FILTER_SOURCE_SPANS_H
#define FILTER_SOURCE_SPANS_H

#include <glib.h>
#include <stdint.h>

struct tr_span {
    uint64_t low, high; /* `high` is the first address outside */
    uint32_t item;      /* the caller's own number */
    uint32_t outer;     /* set by tr_spans_sort() */
};

/* An array of struct tr_span. */
GArray *tr_spans_new(void);
/* An empty range is left out. Of equal ranges, the later counts as the inner. */
void tr_spans_add(GArray *spans, uint64_t low, uint64_t high, uint32_t item);
void tr_spans_sort(GArray *spans);
/* In sorted spans. TR_NONE when none holds the address. */
uint32_t tr_spans_item(const GArray *spans, uint64_t address);

static inline struct tr_span *tr_span_at(const GArray *spans, size_t index)
{
    return &g_array_index(spans, struct tr_span, index);
}

#endif
