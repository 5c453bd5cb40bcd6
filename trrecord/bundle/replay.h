/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* --replay: runs a bundle again, with none of the host's files, and compares the traces. */
#ifndef TR_RECORD_REPLAY_H
#define TR_RECORD_REPLAY_H

#include "run.h"

/* Takes a run that is only initialised, and returns the exit status. */
int tr_replay(struct tr_run *run);

#endif
