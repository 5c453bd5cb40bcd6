/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Makes the two parts of an outline from a chunk's steps, which must be valid. */
#ifndef LIBTRACE_WRITE_OUTLINER_H
#define LIBTRACE_WRITE_OUTLINER_H

#include "libtrace/format/outline.h"

struct tr_chunk_steps {
    const struct tr_tables *tables;
    uint32_t first_thread; /* as in struct tr_sums */
    const tr_step *steps;
    uint32_t nsteps;
    const uint64_t *tags; /* of its SSC marks, in order */
};

/* Each replaces what its array of the outline held. */
void tr_outline_frames(const struct tr_chunk_steps *chunk, GArray *steps);
void tr_outline_marks(const struct tr_chunk_steps *chunk, GArray *marks);

#endif
