/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Makes a folder, with a digest, of what --root names. */
#ifndef TRRECORD_ROOT_OPEN_H
#define TRRECORD_ROOT_OPEN_H

#include <stdbool.h>

/* Says why it fails. The caller frees both strings. */
bool rec_root_open(const char *path, char **folder, char **digest);

#endif
