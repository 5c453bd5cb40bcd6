/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What a replay logs: the bundle's choices, under those of the command line. */
#ifndef TRRECORD_BUNDLE_LOGGING_H
#define TRRECORD_BUNDLE_LOGGING_H

#include "manifest.h"

struct rec_logging {
    GPtrArray *ranges, *probes;
    GArray *windows;
    bool children, kernel, only_regions, mem, physical;

    bool differs, adds_children; /* from the bundle's run */
};

/* Moves the command line's choices out of `options`, before the manifest fills it. */
void rec_logging_take(struct rec_logging *logging, struct rec_options *options);
/* Puts them back. Returns NULL, or why they cannot be followed. */
const char *rec_logging_apply(struct rec_logging *logging, const struct rec_manifest *manifest,
                              struct rec_options *options);
void rec_logging_clear(struct rec_logging *logging);

#endif
