/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* --bundle: records a run, and saves all that it depended on. */
#ifndef TR_RECORD_BUNDLE_H
#define TR_RECORD_BUNDLE_H

#include "run.h"

/* Takes a run that tr_run_prepare() has filled, and returns the exit status. */
int tr_bundle_record(struct tr_run *run);
/* Lets --timeout and Ctrl-C end the copies that come before and after a run. */
void tr_bundle_heed_interrupts(void);

#endif
