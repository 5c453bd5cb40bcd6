/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Writes ChampSim traces. Several may share what is known of each instruction. */
#ifndef FILTER_REPORTS_STUDY_CHAMPSIM_H
#define FILTER_REPORTS_STUDY_CHAMPSIM_H

#include "stream.h"

typedef struct tf_champsim tf_champsim;

/* Borrows `profile`. */
tf_champsim *tf_champsim_new(const tf_profile *profile);
void tf_champsim_free(tf_champsim *champsim);

/* ChampSim reads ahead of what it retires, and starts a file again when it reaches the end. */
#define TF_CHAMPSIM_TAIL_NRECORDS 4096

struct tf_champsim_file {
    FILE *file;
    const char *path; /* which decides on compression */
    bool has_tail;
    uint64_t warmup_end; /* the number of the first instruction after the warm-up */
    /* The rest are results, without the tail. */
    uint64_t nrecords, nwarmup_records;
};

/* Walks `stream`, of which only the selection need be set. */
bool tf_champsim_write(tf_champsim *champsim, struct tf_stream *stream,
                       struct tf_champsim_file *out, GError **error);
/* Warns of what the records written so far could not hold. */
void tf_champsim_warn(const tf_champsim *champsim);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(tf_champsim, tf_champsim_free)

#endif
