/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Sums like the stored ones, made by a walk of a selection that those cannot tell apart. */
#ifndef FILTER_PROFILE_RECOUNT_H
#define FILTER_PROFILE_RECOUNT_H

#include "filter/walk/selection.h"
#include "libtrace/include/model.h"

/* A block or part of one, as one process ran it. */
struct tf_run {
    const uint32_t *insns;
    uint32_t ninsns, process;
    uint32_t from; /* unless TR_NONE, this counts only how often that fell through to `insns` */
    struct tr_block_count count;
};

/* What the kernel did for one cause. */
struct tf_kernel_work {
    uint64_t ncalls, ninsns;
};

struct tf_recount {
    struct tr_totals *lanes;       /* by tr_lane_index() */
    struct tf_kernel_work *causes; /* by cause */
    GArray *runs;                  /* struct tf_run, sorted by process */
};

/* NULL on failure. */
struct tf_recount *tf_recount_new(struct tr_trace *trace, const struct tf_selection *selection,
                                  GError **error);
void tf_recount_free(struct tf_recount *recount);
/* Those of one process, or of all for TR_NONE. */
const struct tf_run *tf_recount_runs(const struct tf_recount *recount, uint32_t process,
                                     size_t *nruns);

#endif
