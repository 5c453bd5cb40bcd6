/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The regions that a trace marks, and what must be known of them before a replay. */
#ifndef FILTER_REPORTS_MARKS_REGIONS_H
#define FILTER_REPORTS_MARKS_REGIONS_H

#include "filter/profile/profile.h"

enum tr_region_kind {
    TR_REGION_NAMED,   /* TR_BEGIN to TR_END */
    TR_REGION_TOGGLED, /* from one of Callgrind's toggles to the next */
    TR_REGION_STARTED, /* Callgrind's start to its stop; the only kind that spans all threads */
    TR_REGION_SSC,
    TR_REGION_KINDS
};

struct tr_region {
    enum tr_region_kind kind;
    const char *name;
};

/* What one thread does to its whole process. It applies even when that thread is not selected. */
struct tr_request {
    enum { TR_REQUEST_START, TR_REQUEST_STOP, TR_REQUEST_ZERO, TR_REQUEST_EXEC } kind;
    uint32_t thread;
    uint64_t at;
};

typedef struct tr_regions {
    const struct tr_tables *tables;
    GArray *list;                      /* struct tr_region; one for a name in all processes */
    uint32_t *of_mark;                 /* by mark: a region, or TR_NONE */
    uint32_t of_kind[TR_REGION_KINDS]; /* the same, for other tools' marks */
    GPtrArray *requests;               /* by space: a GArray of struct tr_request, in order */
} tr_regions;

/* Those of the selected processes. Borrows the trace. NULL on failure. */
tr_regions *tr_regions_new(const tr_profile *profile, GError **error);
void tr_regions_free(tr_regions *regions);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(tr_regions, tr_regions_free)

static inline const struct tr_region *tr_region_at(const tr_regions *regions, uint32_t region)
{
    return &g_array_index(regions->list, struct tr_region, region);
}

/* Whether a selected process ran a mark of this type. */
bool tr_has_mark(const tr_profile *profile, enum tr_mark_type type);

/* All threads of the selected processes, from the start of the window to their end. */
bool tr_observe_onwards(const tr_profile *profile, const struct tr_observer *observer,
                        GError **error);

#endif
