/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "records.h"

#include <string.h>
#include <zlib.h>

#include "libtrace/format/columns.h"
#include "libtrace/format/definitions.h"
#include "libtrace/format/gzip_member.h"

static struct tr_records records_of(struct tr_input *input, uint32_t version)
{
    return (struct tr_records){ input, version, .framing = tr_bytes_new(),
                                .payload = tr_bytes_new() };
}

void tr_records_init(struct tr_records *records, int fd)
{
    *records = records_of(tr_input_new(fd), 0);
}

void tr_records_share(struct tr_records *records, const struct tr_records *scanned)
{
    *records = records_of(tr_input_share(scanned->input), scanned->version);
}

void tr_records_clear(struct tr_records *records)
{
    tr_bytes_free(records->payload);
    tr_bytes_free(records->framing);
    tr_input_free(records->input);
}

/* For a failure that the input has reported. */
static bool fail_input(const struct tr_records *records, uint64_t offset, const char *context,
                       const char *cause, struct tr_error *err)
{
    tr_error_set(err, offset, "%s%s", context, cause);
    if ((err->system_error = tr_input_system_error(records->input)))
        err->code = TR_ERROR_SYSTEM;
    return false;
}

static bool read_exactly(struct tr_records *records, struct tr_bytes *to, size_t nbytes,
                         struct tr_error *err)
{
    if (tr_input_append(records->input, tr_bytes_resize(to, 0), nbytes))
        return true;
    const char *cause = tr_input_error(records->input);
    uint64_t offset = tr_input_offset(records->input);
    if (!cause && !offset)
        cause = "the file is empty";
    else if (!cause && offset == records->offset)
        cause = "the trace is cut short: it has no end record";
    return fail_input(records, offset, "", cause ? cause : "the trace is cut short", err);
}

static const uint8_t *bytes_of(const struct tr_bytes *string)
{
    return (const uint8_t *)string->str;
}

bool tr_records_read_header(struct tr_records *records, struct tr_error *err)
{
    struct tr_bytes *header = records->framing;
    records->offset = records->skippable_nbytes = 0;
    bool whole = read_exactly(records, header, TR_HEADER_NBYTES, err);
    if (memcmp(header->str, TR_MAGIC, MIN(header->len, TR_MAGIC_NBYTES)) != 0)
        return tr_error_set(err, 0, "not a trace file");
    if (!whole)
        return false;
    uint32_t version = records->version = tr_load_u32(bytes_of(header) + TR_MAGIC_NBYTES);
    if (!version || version > TR_FORMAT_VERSION)
        return tr_error_set(err, TR_MAGIC_NBYTES, "format version %u is %s than this program's, %u",
                            version, version > TR_FORMAT_VERSION ? "newer" : "older",
                            TR_FORMAT_VERSION);
    records->check = crc32_z(0, bytes_of(header), header->len);
    return true;
}

bool tr_records_rewind(struct tr_records *records, struct tr_error *err)
{
    tr_input_rewind(records->input);
    return tr_records_read_header(records, err);
}

/* The tables' limits bound what other records can hold, but these could be endless filler. */
static bool may_skip(struct tr_records *records, uint32_t nbytes)
{
    records->skippable_nbytes += nbytes;
    return records->skippable_nbytes <=
           TR_SKIPPABLE_FREE_NBYTES + TR_SKIPPABLE_MAX_RATIO * tr_input_file_nbytes(records->input);
}

/* A chunk's page map can deflate as well as filler does, but it has only one, after its accesses.
 */
static bool is_chunks_own(const struct tr_records *records)
{
    return records->type == TR_RECORD_PAGES && records->last_type == TR_RECORD_ACCESSES;
}

static bool check_type(const struct tr_records *records, struct tr_error *err)
{
    unsigned type = records->type;
    unsigned last_in_chunk = records->version > 1 ? TR_RECORD_PATHS : TR_RECORD_ACCESSES;
    return tr_record_is_definition(type) || (type >= TR_RECORD_SUMS && type <= last_in_chunk) ||
           type >= TR_RECORD_END ||
           tr_error_set(err, records->offset,
                        "a record of type %u is unknown: a later release may read it", type);
}

bool tr_records_next(struct tr_records *records, struct tr_error *err)
{
    struct tr_bytes *framing = records->framing, *payload = records->payload;
    records->offset = tr_input_offset(records->input);
    if (!read_exactly(records, framing, TR_RECORD_HEAD_NBYTES, err))
        return false;
    records->last_type = records->type;
    records->type = bytes_of(framing)[0];
    uint32_t nbytes = tr_load_u32(bytes_of(framing) + 1);
    if (nbytes > TR_MAX_RECORD_NBYTES)
        return tr_error_set(err, records->offset, "a record is larger than the format's limit");
    records->check = crc32_z(records->check, bytes_of(framing), framing->len);
    if (!read_exactly(records, payload, nbytes, err) || !read_exactly(records, framing, 4, err))
        return false;
    records->check = crc32_z(records->check, bytes_of(payload), payload->len);
    if (records->check != tr_load_u32(bytes_of(framing)))
        return tr_error_set(err, records->offset, "a record fails its checksum");
    if (records->type & TR_RECORD_SKIPPABLE && !is_chunks_own(records) &&
        !may_skip(records, nbytes))
        return tr_error_set(err, records->offset,
                            "optional records inflate past the format's limit");
    return check_type(records, err);
}

bool tr_records_check_trailer(struct tr_records *records, struct tr_error *err)
{
    struct tr_input_position position;
    const char *cause =
        tr_input_tell(records->input, &position) ? NULL : tr_input_error(records->input);
    return !cause || fail_input(records, position.offset, "", cause, err);
}

bool tr_records_expect_end(struct tr_records *records, struct tr_error *err)
{
    uint64_t offset = tr_input_offset(records->input);
    if (tr_input_append(records->input, records->framing, 1))
        return tr_error_set(err, offset, "data follows the end record");
    const char *cause = tr_input_error(records->input);
    return !cause || fail_input(records, offset, "after the end record: ", cause, err);
}

bool tr_records_tell(struct tr_records *records, struct tr_records_position *position)
{
    position->check = records->check;
    return tr_input_tell(records->input, &position->input);
}

void tr_records_seek(struct tr_records *records, struct tr_records_position position)
{
    tr_input_seek(records->input, position.input);
    records->check = position.check;
    records->skippable_nbytes = 0;
}

static bool peek_head(const struct tr_records *records, uint64_t file_offset,
                      struct tr_member_head *head)
{
    uint8_t bytes[TR_MEMBER_HEAD_NBYTES];
    return tr_input_peek(records->input, file_offset, bytes, sizeof bytes) &&
           tr_member_head_load(head, bytes);
}

static bool is_intact(const struct tr_records *records, uint64_t file_offset,
                      const struct tr_member_head *head, const struct tr_member_head *next)
{
    uint8_t buffer[1 << 16];
    uint32_t crc = next->check;
    if (!head->has_body_crc)
        return false;
    for (size_t at = TR_MEMBER_HEAD_NBYTES, nbytes; at < head->member_nbytes; at += nbytes) {
        nbytes = MIN(head->member_nbytes - at, sizeof buffer);
        if (!tr_input_peek(records->input, file_offset + at, buffer, nbytes))
            return false;
        crc = crc32_z(crc, buffer, nbytes);
    }
    return crc == head->body_crc;
}

bool tr_records_skip_member(struct tr_records *records, unsigned roles, bool verifies,
                            enum tr_member_role *role)
{
    struct tr_records_position position;
    struct tr_member_head head, next;
    uint8_t inflated_nbytes[4];
    if (!tr_records_tell(records, &position))
        return false;
    uint64_t start = position.input.file_offset;
    if (!peek_head(records, start, &head) || head.check != position.check ||
        !(roles & TR_ROLE(head.role)) || !peek_head(records, start + head.member_nbytes, &next) ||
        (verifies && !is_intact(records, start, &head, &next)))
        return false;
    position.input.file_offset += head.member_nbytes;
    if (!tr_input_peek(records->input, position.input.file_offset - 4, inflated_nbytes, 4))
        return false;
    position.input.offset += tr_load_u32(inflated_nbytes);
    tr_input_seek(records->input, position.input);
    records->check = next.check;
    *role = head.role;
    return true;
}
