/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* --bundle-emulator: the portable form of this build, as members of a bundle. */
#ifndef TRRECORD_BUNDLE_PORTABLE_H
#define TRRECORD_BUNDLE_PORTABLE_H

#include "trrecord/host/tar.h"

#define REC_PORTABLE_FOLDER "portable/" /* in a bundle */

/* Appends to `members`. Returns NULL, or a message that the caller frees. */
char *rec_portable_add(struct rec_spool *spool, GArray *members);

#endif
