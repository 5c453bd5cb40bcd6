/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Behind a link, a library's $ORIGIN is the link's folder. This tells whether that matters. */
#ifndef TRRECORD_FS_ORIGIN_H
#define TRRECORD_FS_ORIGIN_H

#include <glib.h>
#include <stdbool.h>

/* `cached` has the host's path for each name of a library with the same ABI. */
bool rec_origin_matters(const char *library, const char *link_folder, GHashTable *cached);

#endif
