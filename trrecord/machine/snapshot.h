/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* One snapshot: a flat directory that the module fills, and a manifest that shows it is whole. */
#ifndef TRRECORD_MACHINE_SNAPSHOT_H
#define TRRECORD_MACHINE_SNAPSHOT_H

#include "emulator.h"

/* Boots the machine and saves it in an empty directory. Success is TR_STOP_SNAPSHOT. */
struct rec_finish rec_snapshot_make(const struct rec_machine *machine, const char *dir);
/* Reads every file, and says whether all are as they were made. An interrupt makes it false. */
bool rec_snapshot_check(const char *dir);
/* The same, but it trusts a check of the last day if no file was touched since. */
bool rec_snapshot_is_whole(const char *dir);

#endif
