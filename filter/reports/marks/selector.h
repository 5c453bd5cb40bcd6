/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* --region, and the marks that a selection holds. */
#ifndef FILTER_REPORTS_MARKS_SELECTOR_H
#define FILTER_REPORTS_MARKS_SELECTOR_H

#include "filter/profile/profile.h"

/* Narrows the selection to the regions of these names (char *), and adds their warnings. */
bool tf_select_regions(tf_profile *profile, const GPtrArray *names, GError **error);

/* One execution of a mark. */
struct tf_mark_hit {
    uint32_t number, thread;
    const struct tr_mark *mark;
    struct tr_mark_operand operand; /* if its type has one */
    uint64_t at;
};

typedef void tf_hit_visitor(const struct tf_mark_hit *hit, void *data);

/* Visits, in order, the marks whose instructions lie in the selection. */
bool tf_walk_marks(const tf_profile *profile, tf_hit_visitor *visit, void *data, GError **error);

#endif
