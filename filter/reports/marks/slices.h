/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A timeline's slices: keeps the longest, and puts them in lanes within which they nest. */
#ifndef FILTER_REPORTS_MARKS_SLICES_H
#define FILTER_REPORTS_MARKS_SLICES_H

#include <glib.h>
#include <stdint.h>

struct tf_slice {
    const char *name;
    uint64_t start, end, ninsns;
    uint32_t thread;
    uint32_t lane;   /* 0 unless it partly overlaps another of its thread */
    uint64_t serial; /* breaks ties: of two equal slices, the one added later is the outer */
};

struct tf_slices {
    GArray *kept; /* struct tf_slice */
    uint64_t limit, nadded;
    uint64_t floor; /* no slice shorter than this can be kept any more */
};

void tf_slices_init(struct tf_slices *slices, uint64_t limit);
void tf_slices_clear(struct tf_slices *slices);
void tf_slices_add(struct tf_slices *slices, struct tf_slice slice);
/* Keeps the `limit` longest, sorts them by thread and start, and gives each its lane. */
void tf_slices_arrange(struct tf_slices *slices);

#endif
