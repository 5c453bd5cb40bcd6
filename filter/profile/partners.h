/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Which processes and threads of two runs stand for each other. Their rows tell only which ran
 * first, and that may differ. The order in which they were made mostly does not.
 */
#ifndef FILTER_PROFILE_PARTNERS_H
#define FILTER_PROFILE_PARTNERS_H

#include "common/pairs.h"
#include "libtrace/include/model.h"

/*
 * By process, for the caller to free: its row in `lineages`, which holds struct tr_pair and which
 * both runs share. The Nth children of partners are partners.
 */
uint32_t *tf_process_lineages(const struct tr_tables *tables, struct tr_pairs *lineages);
/* By thread, for the caller to free: how many of its process's were made before it. */
uint32_t *tf_thread_ranks(const struct tr_tables *tables);

/* Of a row of `from`: its partner in `to`, or TR_NONE. */
uint32_t tf_partner_process(const struct tr_tables *from, uint32_t process,
                            const struct tr_tables *to);
uint32_t tf_partner_thread(const struct tr_tables *from, uint32_t thread,
                           const struct tr_tables *to);

#endif
