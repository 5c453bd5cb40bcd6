/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gzip_member.h"

#include <string.h>
#include <zlib.h>

#include "columns.h"

enum { EXTRA_NBYTES = 10, SUBFIELD = 12, SUBFIELD_NBYTES = 14, MEMBER_NBYTES = 16, ROLE = 20 };
enum { CHECK = 21, BODY_CRC = 25 };

size_t tr_member_head_store(uint8_t bytes[TR_MEMBER_HEAD_NBYTES], const struct tr_member_head *head)
{
    /* Deflate, with an extra field and a header CRC; no time, no hints, an unknown system. */
    static const uint8_t start[] = {
        0x1f, 0x8b, 8, 0x06, 0, 0, 0, 0, 0, 0xff, 0, 0, 'T', 'R', 0, 0
    };
    size_t end = BODY_CRC + (head->has_body_crc ? 4 : 0);
    memcpy(bytes, start, sizeof start);
    bytes[EXTRA_NBYTES] = end - SUBFIELD;
    bytes[SUBFIELD_NBYTES] = end - MEMBER_NBYTES;
    tr_store_u32(bytes + MEMBER_NBYTES, head->member_nbytes);
    bytes[ROLE] = head->role;
    tr_store_u32(bytes + CHECK, head->check);
    tr_store_u32(bytes + BODY_CRC, head->body_crc);
    uint32_t crc = crc32_z(0, bytes, end);
    bytes[end] = (uint8_t)crc;
    bytes[end + 1] = (uint8_t)(crc >> 8);
    return end + 2;
}

bool tr_member_head_load(struct tr_member_head *head, const uint8_t bytes[TR_MEMBER_HEAD_NBYTES])
{
    uint8_t right[TR_MEMBER_HEAD_NBYTES];
    *head = (struct tr_member_head){ tr_load_u32(bytes + MEMBER_NBYTES), bytes[ROLE],
                                     tr_load_u32(bytes + CHECK),
                                     bytes[SUBFIELD_NBYTES] > BODY_CRC - MEMBER_NBYTES,
                                     tr_load_u32(bytes + BODY_CRC) };
    size_t nbytes = tr_member_head_store(right, head);
    return head->member_nbytes > nbytes + TR_MEMBER_TRAILER_NBYTES &&
           head->role < TR_MEMBER_ROLES && memcmp(bytes, right, nbytes) == 0;
}
