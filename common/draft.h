/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A file that takes its name only once it is whole, so that an earlier one lasts until then. */
#ifndef COMMON_DRAFT_H
#define COMMON_DRAFT_H

#include <stdbool.h>

/* Starts zeroed. */
struct tr_draft {
    char *path;         /* absolute, with links followed */
    char *partial_path; /* until it is named; NULL for a device or a pipe, which is written as it is
                         */
};

/* What `path` would be, or NULL. The file need not exist. The caller frees it. */
char *tr_draft_resolve(const char *name);
/* Returns a descriptor, or -1. This and the next set errno on failure. Two may be open at once. */
int tr_draft_open(struct tr_draft *draft, const char *name);
bool tr_draft_name(struct tr_draft *draft);
/* Removes the file unless it was named. */
void tr_draft_clear(struct tr_draft *draft);
/* For a sudden exit. Safe in a signal handler. */
void tr_drafts_remove(void);

#endif
