/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "sink.h"

#include <errno.h>
#include <string.h>
#include <zlib.h>

#include "common/io.h"
#include "deflater.h"
#include "libtrace/format/columns.h"
#include "libtrace/format/gzip_member.h"

static void write_member(struct tr_sink *sink, enum tr_member_role role)
{
    const struct tr_bytes *plain = sink->pending;
    uint8_t trailer[TR_MEMBER_TRAILER_NBYTES];
    GByteArray *member = g_byte_array_set_size(sink->member, TR_MEMBER_HEAD_NBYTES);
    if (!tr_deflate_member(member, plain, role, sink->nnoisy)) {
        tr_sink_fail(sink, "cannot compress the trace");
        return;
    }
    tr_store_u32(trailer, sink->pending_crc);
    tr_store_u32(trailer + 4, plain->len);
    g_byte_array_append(member, trailer, sizeof trailer);
    uint32_t body_crc = crc32_z(sink->check, member->data + TR_MEMBER_HEAD_NBYTES,
                                member->len - TR_MEMBER_HEAD_NBYTES);
    tr_member_head_store(
        member->data,
        &(struct tr_member_head){ member->len, role, sink->written_check, true, body_crc });
    if (!tr_write_all(sink->fd, member->data, member->len))
        sink->error = g_strdup(g_strerror(errno));
}

void tr_sink_flush(struct tr_sink *sink, enum tr_member_role role)
{
    if (sink->pending->len && !sink->error)
        write_member(sink, role);
    tr_bytes_resize(sink->pending, 0);
    sink->nnoisy = sink->pending_crc = 0;
    sink->written_check = sink->check;
}

/* Returns the bytes' CRC, so that one pass over them serves both gzip's check and the records'. */
static uint32_t append(struct tr_sink *sink, const void *bytes, size_t nbytes)
{
    uint32_t crc = crc32_z(0, bytes, nbytes);
    sink->pending_crc = crc32_combine(sink->pending_crc, crc, (z_off_t)nbytes);
    tr_bytes_append(sink->pending, bytes, nbytes);
    return crc;
}

static void append_checked(struct tr_sink *sink, const void *bytes, size_t nbytes)
{
    sink->check = crc32_combine(sink->check, append(sink, bytes, nbytes), (z_off_t)nbytes);
}

void tr_sink_record(struct tr_sink *sink, uint8_t type, const struct tr_bytes *payload)
{
    uint8_t head[TR_RECORD_HEAD_NBYTES] = { type }, check[4];
    if (payload->len > TR_MAX_RECORD_NBYTES) {
        tr_sink_fail(sink, "a record is larger than the format's limit");
        return;
    }
    tr_store_u32(head + 1, payload->len);
    append_checked(sink, head, sizeof head);
    append_checked(sink, payload->str, payload->len);
    tr_store_u32(check, sink->check);
    append(sink, check, sizeof check);
    sink->nnoisy = type == TR_RECORD_ACCESSES ? payload->len + sizeof check : 0;
}

void tr_sink_init(struct tr_sink *sink, int fd)
{
    uint8_t header[TR_HEADER_NBYTES] = TR_MAGIC;
    *sink = (struct tr_sink){ .fd = fd, .pending = tr_bytes_new(), .member = g_byte_array_new() };
    tr_store_u32(header + TR_MAGIC_NBYTES, TR_FORMAT_VERSION);
    append_checked(sink, header, sizeof header);
    tr_sink_flush(sink, TR_MEMBER_HEADER);
}

void tr_sink_clear(struct tr_sink *sink)
{
    tr_bytes_free(sink->pending);
    g_byte_array_unref(sink->member);
    g_free(sink->error);
}

void tr_sink_fail(struct tr_sink *sink, const char *cause)
{
    if (!sink->error)
        sink->error = g_strdup(cause);
}
