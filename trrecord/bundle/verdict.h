/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Whether a replay ran as the bundle's own run did. */
#ifndef TRRECORD_BUNDLE_VERDICT_H
#define TRRECORD_BUNDLE_VERDICT_H

#include "logging.h"
#include "manifest.h"

/* `status` is the replayed run's. Says what was found, and returns trrecord's exit status. */
int rec_verdict(const struct rec_manifest *manifest, const struct rec_logging *logging,
                const struct rec_run *run, int status, bool has_altered_members);

#endif
