/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Puts into words where a signal struck, and where deadlocked threads wait. */
#ifndef TRRECORD_RUN_BACKTRACES_H
#define TRRECORD_RUN_BACKTRACES_H

#include <glib.h>

/* Each takes an array of struct tr_backtrace, and returns a text that the caller frees. */
char *rec_describe_signal(int number, const GArray *backtraces);
char *rec_describe_deadlock(const GArray *backtraces);

#endif
