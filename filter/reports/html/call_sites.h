/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What each call instruction led to, with costs that add up under recursion too. */
#ifndef FILTER_REPORTS_HTML_CALL_SITES_H
#define FILTER_REPORTS_HTML_CALL_SITES_H

#include "common/pairs.h"
#include "filter/source/code_map.h"
#include "measures.h"

struct tf_site_call {
    struct tr_pair key;
    uint32_t caller, callee;
    uint32_t site; /* an index in the code map, or TR_NONE */
    uint64_t calls;
    /* As in --report calls: a callee's rows add up to its inclusive cost. */
    struct tf_measures of_callee;
    /*
     * What ran in these calls while the caller had no frame above them. A caller's rows and its
     * self cost add up to its inclusive cost.
     */
    struct tf_measures of_caller;
};

typedef struct tf_call_sites tf_call_sites;

/* Borrows `map`. The caller's own walk fills it through `observer`, and then finishes it. */
tf_call_sites *tf_call_sites_start(const tf_code_map *map, struct tf_observer *observer);
void tf_call_sites_finish(tf_call_sites *sites);
void tf_call_sites_free(tf_call_sites *sites);

/* Until it is finished: the number of a call's row, or TR_NONE if it has no caller, and that row.
 */
uint32_t tf_call_sites_number(tf_call_sites *sites, struct tf_call call, uint32_t callee);
struct tf_site_call *tf_call_sites_row(tf_call_sites *sites, uint32_t number);
/* The call of the frame above `caller`. In a loop of tail calls, its own `call` may name another.
 */
struct tf_call tf_call_above(const struct tf_frame *caller);

/* struct tf_site_call, in order of caller, site and callee. */
const GArray *tf_call_sites_list(const tf_call_sites *sites);
/* The part of that list which is of one instruction. */
const struct tf_site_call *tf_call_sites_at(const tf_call_sites *sites, uint32_t caller,
                                            uint32_t site, size_t *ncalls);

#endif
