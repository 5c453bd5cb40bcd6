/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Finds where one thread polls the clock until a round time has passed. */
#ifndef BOCHS_INSTR_RECORDER_DEADLINES_H
#define BOCHS_INSTR_RECORDER_DEADLINES_H

#include "clock_reads.h"

struct tb_deadlines;

/* Adds what it finds to `timed`, which it borrows. For the caller to g_free(). */
struct tb_deadlines *tb_deadlines_new(struct tb_timed *timed);
void tb_deadlines_add_read(struct tb_deadlines *deadlines, struct tb_clock_read read);
/* Call it after the last read. */
void tb_deadlines_finish(struct tb_deadlines *deadlines);

#endif
