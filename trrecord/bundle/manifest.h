/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A bundle's description of its run. docs/bundles.md gives the format, which releases must keep. */
#ifndef TRRECORD_BUNDLE_MANIFEST_H
#define TRRECORD_BUNDLE_MANIFEST_H

#include "trrecord/run/run.h"

#define REC_MANIFEST_NAME "manifest"
#define REC_MANIFEST_MAGIC "trfilter-bundle"
#define REC_MANIFEST_VERSION 2
#define REC_MANIFEST_MAX_NBYTES (64 << 20)

/* What a manifest says beyond the struct rec_run. */
struct rec_manifest {
    char *release, *emulator, *hardware; /* what made it: a version and two hashes */
    int64_t version;
    struct rec_fingerprint fingerprint; /* format 1 has only the SHA-256 */
    int64_t status;
    int64_t input_file; /* standard input's number in the journal */
    GHashTable *hashes; /* of each member, by name */
    GPtrArray *members; /* for each of the journal's files, a member's name or NULL */
    GPtrArray *strings; /* what the run's options point to */
};

void rec_manifest_init(struct rec_manifest *manifest);
void rec_manifest_clear(struct rec_manifest *manifest);

/* `members` are of struct rec_member. The caller frees the text. */
GString *rec_manifest_write(const struct rec_manifest *manifest, const struct rec_run *run,
                            const GArray *members);
/*
 * Fills `manifest`, and the run's options, job, places, streams and journal. `text` is changed.
 * Returns NULL, or a message that the caller frees.
 */
char *rec_manifest_read(char *text, struct rec_manifest *manifest, struct rec_run *run);

#endif
