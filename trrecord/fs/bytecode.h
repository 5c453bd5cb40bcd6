/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Python's caches. A .pyc holds its source's time, which the guest does not see. So one that is
 * opened for an import gets the time that the guest does see if it is valid on the host, and 0 if
 * it is not. Like the guest's own files, that is done below a journal.
 */
#ifndef TRRECORD_FS_BYTECODE_H
#define TRRECORD_FS_BYTECODE_H

#include "host_times.h"

/*
 * Until the next call, the cache at this path, unless NULL, is opened for an import. The source's
 * is NULL if the guest wrote that.
 */
void rec_bytecode_import(const char *path, const char *source_path, enum rec_time_view view);
/* Takes a descriptor that reads this path, and returns the one to use or a negative errno. */
int rec_bytecode_adapt(const char *path, int fd);

#endif
