/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The regions that a trace marks, and what must be known of them before a walk. */
#ifndef FILTER_REPORTS_MARKS_REGIONS_H
#define FILTER_REPORTS_MARKS_REGIONS_H

#include "filter/profile/profile.h"
#include "libtrace/include/regions.h"

struct tf_region {
    enum tr_region_kind kind;
    const char *name;
    bool is_dump; /* what Callgrind would write to one of its files */
    enum tr_text_status name_status;
};

/* A part of a process's run, up to a zero or a dump, or to its end. */
struct tf_period {
    bool is_kept;  /* no zero discards it */
    uint32_t dump; /* the region of what Callgrind counts in it, or TR_NONE */
};

struct tf_requests {
    GArray *list; /* struct tf_request, in order */
    struct tf_period first;
};

/* A Callgrind client request or an execve: it acts on the process, whichever thread is selected. */
struct tf_request {
    enum tr_region_action action; /* none for an execve */
    uint32_t thread;
    uint64_t at;
    uint32_t mark;         /* or TR_NONE */
    struct tf_period next; /* if it ends a period, the one that follows */
};

typedef struct tf_regions {
    const struct tr_tables *tables;
    GArray *list;                      /* struct tf_region; one for a name in all processes */
    uint32_t *of_mark;                 /* by mark: a region, or TR_NONE */
    uint32_t of_kind[TR_REGION_KINDS]; /* the same, for other tools' marks */
    struct tf_requests *requests;      /* by process */
    enum tr_region_kind counted_kind;  /* the one that Callgrind's dumps divide */
    bool starts_unasked;               /* the program dumps, but neither starts nor toggles */
    GStringChunk *names;
} tf_regions;

/* Those of the selected processes. Borrows the trace. NULL on failure. */
tf_regions *tf_regions_new(const tf_profile *profile, GError **error);
void tf_regions_free(tf_regions *regions);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(tf_regions, tf_regions_free)

static inline const struct tf_region *tf_region_at(const tf_regions *regions, uint32_t region)
{
    return &g_array_index(regions->list, struct tf_region, region);
}

/* Whether the request ends a period. An execve does only where no mark starts the counting. */
static inline bool tf_request_ends_period(const tf_regions *regions,
                                          const struct tf_request *request)
{
    return request->action == TR_ZEROES || request->action == TR_DUMPS ||
           (request->action == TR_NO_ACTION && regions->starts_unasked);
}

uint32_t tf_regions_add(tf_regions *regions, struct tf_region region);

/* Whether a selected process ran a mark of this type. */
bool tf_has_mark(const tf_profile *profile, enum tr_mark_type type);

/* Walks all threads of the selected processes, from the start of the window to their end. */
bool tf_observe_onwards(const tf_profile *profile, const struct tf_observer *observer,
                        GError **error);

#endif
