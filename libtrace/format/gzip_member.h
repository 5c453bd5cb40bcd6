/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The start of each gzip member that the writer makes. */
#ifndef LIBTRACE_FORMAT_GZIP_MEMBER_H
#define LIBTRACE_FORMAT_GZIP_MEMBER_H

#include <stddef.h>

#include "format.h"

#define TR_MEMBER_TRAILER_NBYTES 8 /* gzip's CRC and inflated length */
#define TR_MEMBER_HEAD_NBYTES 31

/* zlib's own gzip header cannot hold these, as they are known only afterwards. */
struct tr_member_head {
    uint32_t member_nbytes;
    uint8_t role;
    uint32_t check;    /* of the stream before the member */
    bool has_body_crc; /* not in format 1 */
    /* Of all the member's bytes after the head, as they are in the file. It starts from the check
     * at the member's end, so it also tells whether the right member comes next. */
    uint32_t body_crc;
};

/* Returns the head's size. */
size_t tr_member_head_store(uint8_t bytes[TR_MEMBER_HEAD_NBYTES],
                            const struct tr_member_head *head);
/* False when the bytes are some other gzip header, or none. */
bool tr_member_head_load(struct tr_member_head *head, const uint8_t bytes[TR_MEMBER_HEAD_NBYTES]);

#endif
