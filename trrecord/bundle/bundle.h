/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* --bundle: records a run, and saves all that it depended on. */
#ifndef TRRECORD_BUNDLE_BUNDLE_H
#define TRRECORD_BUNDLE_BUNDLE_H

#include "trrecord/run/run.h"

/* Takes a run that rec_run_prepare() has filled, and returns the exit status. */
int rec_bundle_record(struct rec_run *run);
/* Lets --timeout and Ctrl-C end the copies that come before and after a run. */
void rec_bundle_heed_interrupts(void);

#endif
