/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Chooses how hard zlib works on each gzip member. No choice here shows in the inflated stream. */
#ifndef LIBTRACE_WRITE_DEFLATER_H
#define LIBTRACE_WRITE_DEFLATER_H

#include <glib.h>

#include "libtrace/format/array.h"
#include "libtrace/format/format.h"

/* Appends the deflated `plain` to `member`. Its last `nnoisy` bytes may be stored as they are. */
bool tr_deflate_member(GByteArray *member, const struct tr_bytes *plain, enum tr_member_role role,
                       size_t nnoisy);

#endif
