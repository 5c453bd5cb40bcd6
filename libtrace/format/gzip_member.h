/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The start of each gzip member that the writer makes. */
#ifndef LIBTRACE_FORMAT_GZIP_MEMBER_H
#define LIBTRACE_FORMAT_GZIP_MEMBER_H

#include <stddef.h>

#include "format.h"

#define TR_MEMBER_TRAILER_NBYTES 8 /* gzip's CRC and inflated length */

/* zlib's own gzip header cannot hold the member's size, which is known only afterwards. */
struct tr_member_head {
    uint8_t gzip[10], extra_nbytes[2], subfield_id[2], subfield_nbytes[2];
    uint8_t member_nbytes[4], role, check[4];
    uint8_t head_crc[2];
};

struct tr_member_head tr_member_head(uint32_t member_nbytes, uint8_t role, uint32_t check);
bool tr_member_head_is_valid(const struct tr_member_head *head);

#endif
