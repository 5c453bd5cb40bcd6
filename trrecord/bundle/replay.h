/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* --replay: runs a bundle again, with none of the host's files, and compares the traces. */
#ifndef TRRECORD_BUNDLE_REPLAY_H
#define TRRECORD_BUNDLE_REPLAY_H

#include "trrecord/run/run.h"

/* Takes a run that is only initialised, and returns the exit status. */
int rec_replay(struct rec_run *run);

#endif
