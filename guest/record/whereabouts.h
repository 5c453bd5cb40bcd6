/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Puts into words where a signal struck, and where deadlocked threads wait. */
#ifndef TR_RECORD_WHEREABOUTS_H
#define TR_RECORD_WHEREABOUTS_H

#include <glib.h>

/* Each takes an array of struct tr_whereabouts, and returns a text that the caller frees. */
char *tr_whereabouts_of_signal(int number, const GArray *whereabouts);
char *tr_whereabouts_of_deadlock(const GArray *whereabouts);

#endif
