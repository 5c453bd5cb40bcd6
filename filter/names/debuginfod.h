/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Debug files from the servers that DEBUGINFOD_URLS names. Without it, nothing is asked. */
#ifndef FILTER_NAMES_DEBUGINFOD_H
#define FILTER_NAMES_DEBUGINFOD_H

#include "libtrace/include/model.h"

bool tf_debuginfod_is_set_up(void);
/* The file's path in the client's cache, for the caller to free, or NULL. Warns of a failure. */
char *tf_debuginfod_fetch(const struct tr_module *module);

#endif
