/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Writes ChampSim traces. Several may share what is known of each instruction. */
#ifndef FILTER_REPORTS_STUDY_CHAMPSIM_H
#define FILTER_REPORTS_STUDY_CHAMPSIM_H

#include "stream.h"

typedef struct tf_champsim tf_champsim;

/* Borrows `profile`. NULL on failure. */
tf_champsim *tf_champsim_new(const tf_profile *profile, GError **error);
void tf_champsim_free(tf_champsim *champsim);

/* Walks `stream`, of which only the selection need be set. `path` decides on gzip. */
bool tf_champsim_write(tf_champsim *champsim, struct tf_stream *stream, FILE *file,
                       const char *path, GError **error);
/* Warns of what the records written so far could not hold. */
void tf_champsim_warn(const tf_champsim *champsim);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(tf_champsim, tf_champsim_free)

#endif
