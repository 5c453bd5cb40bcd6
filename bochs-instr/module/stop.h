/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Ends a run of trrecord's: first the trace, then the guest's dirty pages, then this process. */
#ifndef BOCHS_INSTR_MODULE_STOP_H
#define BOCHS_INSTR_MODULE_STOP_H

#include <stdbool.h>

#include "guest/protocol/hypercall.h"

/* Only the first cause counts. `text` is for struct tr_outcome. */
_Noreturn void tb_stop_now(enum tr_stop why, const char *text);
/* Init has got to its end. */
_Noreturn void tb_stop_at_exit(int wait_status);
/* For a guest that is alive. It returns if there may be pages to write back: see hypercall.h. */
void tb_stop_gently(enum tr_stop why, const char *text);
bool tb_stop_is_under_way(void);
/* Gives a gentle stop more time, as it is getting somewhere. Safe in a signal handler. */
void tb_stop_be_patient(void);

/* Tells trrecord where a thread is, as far as the recording knows. */
void tb_stop_locate_thread(const struct tr_blocked_thread *thread);

#endif
