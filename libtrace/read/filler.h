/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Turns a decoder's steps into the rows of a caller's batch. */
#ifndef LIBTRACE_READ_FILLER_H
#define LIBTRACE_READ_FILLER_H

#include "libtrace/format/array.h"
#include "libtrace/packed/decoder.h"
#include "templates.h"

struct tr_filler {
    /* These are the cursor's to set. */
    const struct tr_tables *tables;
    uint32_t process; /* or TR_NONE for all */
    enum tr_mode modes;
    uint64_t first, end; /* the window */
    uint64_t *retired;   /* by process */
    struct tr_steps steps;
    size_t next; /* of `steps` */

    /* The rest is private, and starts zeroed. */
    struct tr_template *templates; /* by instruction, made on demand */
    struct tr_array *texts;        /* char *: those of the batch's marks */
    uint32_t ntaken;               /* of the next step's instructions, by earlier batches */
    uint32_t thread;
    uint64_t *at; /* its process's entry in `retired`; NULL while its steps are passed over */
    uint8_t mode; /* the thread's */
    bool shows;   /* the steps of this mode */
    uint64_t *open_target; /* in the batch: the last instruction's, if the next block decides it */
};

/* Forgets its place, and sets `retired` to 0. */
void tr_filler_rewind(struct tr_filler *filler);
/* Forgets the last batch. */
void tr_filler_start_batch(struct tr_filler *filler);
/* Adds to the batch. Returns true if it has used up the steps, and would take more. */
bool tr_filler_fill(struct tr_filler *filler, struct tr_batch *batch);

#endif
