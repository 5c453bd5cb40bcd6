/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gzip_member.h"

#include <string.h>
#include <zlib.h>

#include "columns.h"

struct tr_member_head tr_member_head(uint32_t member_nbytes, uint8_t role, uint32_t check)
{
    /* Deflate, with an extra field and a header CRC; no time, no hints, an unknown system. */
    struct tr_member_head head = { .gzip = { 0x1f, 0x8b, 8, 0x06, 0, 0, 0, 0, 0, 0xff },
                                   .extra_nbytes = { 13 },
                                   .subfield_id = { 'T', 'R' },
                                   .subfield_nbytes = { 9 },
                                   .role = role };
    tr_store_u32(head.member_nbytes, member_nbytes);
    tr_store_u32(head.check, check);
    uint32_t crc = crc32_z(0, (const Bytef *)&head, offsetof(struct tr_member_head, head_crc));
    head.head_crc[0] = (uint8_t)crc;
    head.head_crc[1] = (uint8_t)(crc >> 8);
    return head;
}

bool tr_member_head_is_valid(const struct tr_member_head *head)
{
    uint32_t nbytes = tr_load_u32(head->member_nbytes);
    struct tr_member_head right = tr_member_head(nbytes, head->role, tr_load_u32(head->check));
    return nbytes > sizeof *head + TR_MEMBER_TRAILER_NBYTES &&
           memcmp(head, &right, sizeof right) == 0;
}
