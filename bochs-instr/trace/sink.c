/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "sink.h"

#include <errno.h>
#include <string.h>
#include <zlib.h>

#include "columns.h"
#include "common/io.h"
#include "member.h"

#define DEFLATE_MEMORY_LEVEL 8

static const int levels[] = { [TR_MEMBER_TABLES] = 6, [TR_MEMBER_SIDE] = 1 };

/* Appends the deflated `plain` to `member`. */
static bool append_deflated(GByteArray *member, const GString *plain, int level)
{
    z_stream z = { .next_in = (Bytef *)plain->str, .avail_in = plain->len };
    if (deflateInit2(&z, level, Z_DEFLATED, -MAX_WBITS, DEFLATE_MEMORY_LEVEL, Z_DEFAULT_STRATEGY))
        return false;
    size_t start = member->len;
    z.avail_out = deflateBound(&z, plain->len);
    z.next_out = g_byte_array_set_size(member, start + z.avail_out)->data + start;
    bool done = deflate(&z, Z_FINISH) == Z_STREAM_END;
    g_byte_array_set_size(member, start + z.total_out);
    deflateEnd(&z);
    return done;
}

static void write_member(struct tr_sink *sink, enum tr_member_role role)
{
    const GString *plain = sink->pending;
    uint8_t trailer[TR_MEMBER_TRAILER_NBYTES];
    g_autoptr(GByteArray) member = g_byte_array_new();
    g_byte_array_set_size(member, sizeof(struct tr_member_head));
    if (!append_deflated(member, plain, levels[role])) {
        tr_sink_fail(sink, "cannot compress the trace");
        return;
    }
    tr_store_u32(trailer, crc32_z(0, (const Bytef *)plain->str, plain->len));
    tr_store_u32(trailer + 4, plain->len);
    g_byte_array_append(member, trailer, sizeof trailer);
    *(struct tr_member_head *)member->data = tr_member_head(member->len, role, sink->written_check);
    if (!tr_write_all(sink->fd, member->data, member->len))
        sink->error = g_strdup(g_strerror(errno));
}

void tr_sink_flush(struct tr_sink *sink, enum tr_member_role role)
{
    if (sink->pending->len && !sink->error)
        write_member(sink, role);
    g_string_truncate(sink->pending, 0);
    sink->written_check = sink->check;
}

static void append_checked(struct tr_sink *sink, const void *bytes, size_t nbytes)
{
    sink->check = crc32_z(sink->check, bytes, nbytes);
    g_string_append_len(sink->pending, bytes, (gssize)nbytes);
}

void tr_sink_record(struct tr_sink *sink, uint8_t type, const GString *payload)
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
    g_string_append_len(sink->pending, (const char *)check, sizeof check);
}

void tr_sink_init(struct tr_sink *sink, int fd)
{
    uint8_t header[TR_HEADER_NBYTES] = TR_MAGIC;
    *sink = (struct tr_sink){ .fd = fd, .pending = g_string_new(NULL) };
    tr_store_u32(header + TR_MAGIC_NBYTES, TR_FORMAT_VERSION);
    append_checked(sink, header, sizeof header);
    tr_sink_flush(sink, TR_MEMBER_HEADER);
}

void tr_sink_clear(struct tr_sink *sink)
{
    g_string_free(sink->pending, TRUE);
    g_free(sink->error);
}

void tr_sink_fail(struct tr_sink *sink, const char *cause)
{
    if (!sink->error)
        sink->error = g_strdup(cause);
}
