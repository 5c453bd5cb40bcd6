/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Tells the module what to record, and what the trace is to say about the run. */
#ifndef TRRECORD_RUN_SETTINGS_H
#define TRRECORD_RUN_SETTINGS_H

#include "job.h"
#include "trrecord/machine/parts.h"

/* A list for TR_OP_SETTINGS, which the caller frees. */
GString *rec_settings_for_run(const struct rec_options *options, const struct rec_job *job,
                              const struct rec_parts *parts);
/* Asks for the engine's report, if the environment names a file for it. */
void rec_settings_add_engine_report(GString *list);

#endif
