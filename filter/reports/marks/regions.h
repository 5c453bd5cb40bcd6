/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The regions that a trace marks, and what must be known of them before a walk. */
#ifndef FILTER_REPORTS_MARKS_REGIONS_H
#define FILTER_REPORTS_MARKS_REGIONS_H

#include "filter/profile/profile.h"
#include "libtrace/include/regions.h"

struct tf_region {
    enum tr_region_kind kind;
    const char *name;
};

/* A Callgrind client request or an execve: it acts on the process, whichever thread is selected. */
struct tf_request {
    enum tr_region_action action; /* none for an execve */
    uint32_t thread;
    uint64_t at;
};

typedef struct tf_regions {
    const struct tr_tables *tables;
    GArray *list;                      /* struct tf_region; one for a name in all processes */
    uint32_t *of_mark;                 /* by mark: a region, or TR_NONE */
    uint32_t of_kind[TR_REGION_KINDS]; /* the same, for other tools' marks */
    GPtrArray *requests;               /* by process: a GArray of struct tf_request, in order */
} tf_regions;

/* Those of the selected processes. Borrows the trace. NULL on failure. */
tf_regions *tf_regions_new(const tf_profile *profile, GError **error);
void tf_regions_free(tf_regions *regions);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(tf_regions, tf_regions_free)

static inline const struct tf_region *tf_region_at(const tf_regions *regions, uint32_t region)
{
    return &g_array_index(regions->list, struct tf_region, region);
}

/* Whether a selected process ran a mark of this type. */
bool tf_has_mark(const tf_profile *profile, enum tr_mark_type type);

/* Walks all threads of the selected processes, from the start of the window to their end. */
bool tf_observe_onwards(const tf_profile *profile, const struct tf_observer *observer,
                        GError **error);

#endif
