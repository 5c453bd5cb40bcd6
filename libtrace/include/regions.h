/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The rules by which marks open and close regions. */
#ifndef LIBTRACE_INCLUDE_REGIONS_H
#define LIBTRACE_INCLUDE_REGIONS_H

#include "marks.h"

enum tr_region_kind {
    TR_REGION_NAMED,   /* TR_BEGIN to TR_END; the only kind that nests */
    TR_REGION_TOGGLED, /* from one of Callgrind's toggles to the next */
    TR_REGION_STARTED, /* Callgrind's start to its stop; the only kind that spans all threads */
    TR_REGION_SSC,
    TR_REGION_KINDS
};

struct tr_region_effect {
    enum tr_region_action {
        TR_NO_ACTION,
        TR_OPENS,
        TR_CLOSES,
        TR_TOGGLES,
        TR_ZEROES,
        TR_DUMPS
    } action;
    enum tr_region_kind kind;
};

/* `tag` is an SSC mark's operand. */
static inline struct tr_region_effect tr_mark_effect(enum tr_mark_type type, uint64_t tag)
{
    static const struct tr_region_effect effects[TR_MARK_TYPES] = {
        [TR_MARK_BEGIN] = { TR_OPENS, TR_REGION_NAMED },
        [TR_MARK_END] = { TR_CLOSES, TR_REGION_NAMED },
        [TR_MARK_TOGGLE] = { TR_TOGGLES, TR_REGION_TOGGLED },
        [TR_MARK_START] = { TR_OPENS, TR_REGION_STARTED },
        [TR_MARK_STOP] = { TR_CLOSES, TR_REGION_STARTED },
        [TR_MARK_ZERO] = { TR_ZEROES, TR_REGION_STARTED },
        [TR_MARK_DUMP] = { TR_DUMPS, TR_REGION_STARTED },
    };
    if (type == TR_MARK_SSC && (tag == TR_SSC_START || tag == TR_SSC_STOP))
        return (struct tr_region_effect){ tag == TR_SSC_START ? TR_OPENS : TR_CLOSES,
                                          TR_REGION_SSC };
    return effects[type];
}

/* How many times the region is open afterwards. An end that has no begin closes nothing. */
static inline uint64_t tr_region_depth(struct tr_region_effect effect, uint64_t depth)
{
    if (effect.action == TR_OPENS)
        return effect.kind == TR_REGION_NAMED ? depth + 1 : 1;
    if (effect.action == TR_CLOSES)
        return depth - (depth > 0);
    return effect.action == TR_TOGGLES ? !depth : depth;
}

#endif
