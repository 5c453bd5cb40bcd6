/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A bundle's description of its run. docs/bundles.md gives the format, which releases must keep. */
#ifndef TRRECORD_BUNDLE_MANIFEST_H
#define TRRECORD_BUNDLE_MANIFEST_H

#include "trrecord/run/run.h"

#define TR_MANIFEST_NAME "manifest"
#define TR_MANIFEST_MAGIC "trfilter-bundle"
#define TR_MANIFEST_VERSION 1
#define TR_MANIFEST_MAX_NBYTES (64 << 20)

/* What a manifest says beyond the struct tr_run. */
struct tr_manifest {
    char *release, *emulator, *hardware; /* what made it: a version and two hashes */
    char *trace_sha256;
    int64_t status;
    int64_t input_file; /* standard input's number in the journal */
    GHashTable *hashes; /* of each member, by name */
    GPtrArray *members; /* for each of the journal's files, a member's name or NULL */
    GPtrArray *strings; /* what the run's options point to */
};

void tr_manifest_init(struct tr_manifest *manifest);
void tr_manifest_clear(struct tr_manifest *manifest);

/* `members` are of struct tr_member. The caller frees the text. */
GString *tr_manifest_write(const struct tr_manifest *manifest, const struct tr_run *run,
                           const GArray *members);
/*
 * Fills `manifest`, and the run's options, job, places, streams and journal. `text` is changed.
 * Returns NULL, or a message that the caller frees.
 */
char *tr_manifest_read(char *text, struct tr_manifest *manifest, struct tr_run *run);

#endif
