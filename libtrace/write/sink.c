/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "sink.h"

#include <errno.h>
#include <string.h>
#include <zlib.h>

#include "common/io.h"
#include "libtrace/format/columns.h"
#include "libtrace/format/gzip_member.h"

#define DEFLATE_MEMORY_LEVEL 8
#define SECTION_NBYTES (1U << 17)
#define SECTION_OVERHEAD 64 /* more than the heads of its deflate blocks take */
#define SAMPLE_NBYTES (1U << 11)
#define WORTHWHILE_PERCENT 30 /* of the sample, at most, is left */

static const int levels[] = { [TR_MEMBER_TABLES] = 1,
                              [TR_MEMBER_SUMS] = 1,
                              [TR_MEMBER_PATHS] = 1,
                              [TR_MEMBER_SIDE] = 1,
                              [TR_MEMBER_SEQUENCE] = 1 };

/* Ends a deflate block, so that the level may change and `total_out` is up to date. */
static bool deflate_part(z_stream *z, size_t nbytes, int level)
{
    if (!nbytes)
        return true;
    if (deflateParams(z, level, Z_DEFAULT_STRATEGY) != Z_OK)
        return false;
    z->avail_in = nbytes;
    return deflate(z, Z_BLOCK) == Z_OK && !z->avail_in;
}

/* Deflate is slowest where it gains least, so a sample decides for each section. */
static bool deflate_if_worthwhile(z_stream *z, size_t nbytes, int level)
{
    size_t nsampled = MIN(nbytes, SAMPLE_NBYTES), before = z->total_out;
    if (!deflate_part(z, nsampled, level))
        return false;
    bool shrinks = (z->total_out - before) * 100 <= nsampled * WORTHWHILE_PERCENT;
    return deflate_part(z, nbytes - nsampled, shrinks ? level : Z_NO_COMPRESSION);
}

/* Appends the deflated `plain` to `member`. Its last `nnoisy` bytes may be stored as they are. */
static bool append_deflated(GByteArray *member, const GString *plain, size_t nnoisy, int level)
{
    z_stream z = { .next_in = (Bytef *)plain->str };
    if (deflateInit2(&z, level, Z_DEFLATED, -MAX_WBITS, DEFLATE_MEMORY_LEVEL, Z_DEFAULT_STRATEGY))
        return false;
    size_t start = member->len;
    z.avail_out = deflateBound(&z, plain->len) + (nnoisy / SECTION_NBYTES + 2) * SECTION_OVERHEAD;
    z.next_out = g_byte_array_set_size(member, start + z.avail_out)->data + start;
    bool done = !nnoisy || deflate_part(&z, plain->len - nnoisy, level);
    for (; nnoisy && done; nnoisy -= MIN(nnoisy, SECTION_NBYTES))
        done = deflate_if_worthwhile(&z, MIN(nnoisy, SECTION_NBYTES), level);
    z.avail_in = plain->len - z.total_in;
    done = done && deflate(&z, Z_FINISH) == Z_STREAM_END;
    g_byte_array_set_size(member, start + z.total_out);
    deflateEnd(&z);
    return done;
}

static void write_member(struct tr_sink *sink, enum tr_member_role role)
{
    const GString *plain = sink->pending;
    uint8_t trailer[TR_MEMBER_TRAILER_NBYTES];
    GByteArray *member = g_byte_array_set_size(sink->member, TR_MEMBER_HEAD_NBYTES);
    if (!append_deflated(member, plain, sink->nnoisy, levels[role])) {
        tr_sink_fail(sink, "cannot compress the trace");
        return;
    }
    tr_store_u32(trailer, sink->pending_crc);
    tr_store_u32(trailer + 4, plain->len);
    g_byte_array_append(member, trailer, sizeof trailer);
    uint32_t body_crc =
        crc32_z(0, member->data + TR_MEMBER_HEAD_NBYTES, member->len - TR_MEMBER_HEAD_NBYTES);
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
    g_string_truncate(sink->pending, 0);
    sink->nnoisy = sink->pending_crc = 0;
    sink->written_check = sink->check;
}

/* Returns the bytes' CRC, so that one pass over them serves both gzip's check and the records'. */
static uint32_t append(struct tr_sink *sink, const void *bytes, size_t nbytes)
{
    uint32_t crc = crc32_z(0, bytes, nbytes);
    sink->pending_crc = crc32_combine(sink->pending_crc, crc, (z_off_t)nbytes);
    g_string_append_len(sink->pending, bytes, (gssize)nbytes);
    return crc;
}

static void append_checked(struct tr_sink *sink, const void *bytes, size_t nbytes)
{
    sink->check = crc32_combine(sink->check, append(sink, bytes, nbytes), (z_off_t)nbytes);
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
    append(sink, check, sizeof check);
    sink->nnoisy = type == TR_RECORD_ACCESSES ? payload->len + sizeof check : 0;
}

void tr_sink_init(struct tr_sink *sink, int fd)
{
    uint8_t header[TR_HEADER_NBYTES] = TR_MAGIC;
    *sink =
        (struct tr_sink){ .fd = fd, .pending = g_string_new(NULL), .member = g_byte_array_new() };
    tr_store_u32(header + TR_MAGIC_NBYTES, TR_FORMAT_VERSION);
    append_checked(sink, header, sizeof header);
    tr_sink_flush(sink, TR_MEMBER_HEADER);
}

void tr_sink_clear(struct tr_sink *sink)
{
    g_string_free(sink->pending, TRUE);
    g_byte_array_unref(sink->member);
    g_free(sink->error);
}

void tr_sink_fail(struct tr_sink *sink, const char *cause)
{
    if (!sink->error)
        sink->error = g_strdup(cause);
}
