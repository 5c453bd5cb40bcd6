/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Finds the growing trials by which a benchmark's harness fills a fixed time, in one thread. */
#ifndef BOCHS_INSTR_RECORDER_TRIALS_H
#define BOCHS_INSTR_RECORDER_TRIALS_H

#include "clock_reads.h"

struct tb_trials;

/* Adds what it finds to `timed`, which it borrows. */
struct tb_trials *tb_trials_new(struct tb_timed *timed);
void tb_trials_free(struct tb_trials *trials);
void tb_trials_add_read(struct tb_trials *trials, struct tb_clock_read read);

#endif
