/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Tells the module what to record, and what the trace is to say about the run. */
#ifndef TRRECORD_RUN_SETTINGS_H
#define TRRECORD_RUN_SETTINGS_H

#include "job.h"
#include "trrecord/machine/parts.h"

/* A list for TR_OP_SETTINGS, which the caller frees. */
GString *tr_settings_for_run(const struct tr_options *options, const struct tr_job *job,
                             const struct tr_parts *parts);

#endif
