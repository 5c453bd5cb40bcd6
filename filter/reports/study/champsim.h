/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Writes ChampSim traces. Several may share what is known of each instruction. */
#ifndef FILTER_REPORTS_STUDY_CHAMPSIM_H
#define FILTER_REPORTS_STUDY_CHAMPSIM_H

#include "stream.h"

typedef struct tr_champsim tr_champsim;

/* Borrows `profile`. NULL on failure. */
tr_champsim *tr_champsim_new(const tr_profile *profile, GError **error);
void tr_champsim_free(tr_champsim *champsim);

/* Runs `stream`, of which only the selection need be set. `path` decides on gzip. */
bool tr_champsim_write(tr_champsim *champsim, struct tr_stream *stream, FILE *file,
                       const char *path, GError **error);
/* Of what the records written so far could not hold. */
void tr_champsim_warn(const tr_champsim *champsim);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(tr_champsim, tr_champsim_free)

#endif
