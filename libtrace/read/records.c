/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "records.h"

#include <string.h>
#include <zlib.h>

#include "libtrace/format/columns.h"
#include "libtrace/format/gzip_member.h"

void tr_source_init(struct tr_source *source, int fd)
{
    *source = (struct tr_source){ .input = tr_input_new(fd),
                                  .framing = g_string_new(NULL),
                                  .payload = g_string_new(NULL) };
}

void tr_source_clear(struct tr_source *source)
{
    g_string_free(source->payload, TRUE);
    g_string_free(source->framing, TRUE);
    tr_input_free(source->input);
}

bool tr_error_set(struct tr_error *err, uint64_t offset, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    err->offset = offset;
    g_vsnprintf(err->text, sizeof err->text, format, arguments);
    va_end(arguments);
    return false;
}

static bool read_exactly(struct tr_source *source, GString *to, size_t nbytes, struct tr_error *err)
{
    if (tr_input_append(source->input, g_string_truncate(to, 0), nbytes))
        return true;
    const char *cause = tr_input_error(source->input);
    uint64_t offset = tr_input_offset(source->input);
    if (!cause && !offset)
        cause = "the file is empty";
    else if (!cause && offset == source->offset)
        cause = "the trace is cut short: it has no end record";
    return tr_error_set(err, offset, "%s", cause ? cause : "the trace is cut short");
}

static const uint8_t *bytes_of(const GString *string)
{
    return (const uint8_t *)string->str;
}

bool tr_source_read_header(struct tr_source *source, struct tr_error *err)
{
    GString *header = source->framing;
    source->offset = source->skippable_nbytes = 0;
    bool whole = read_exactly(source, header, TR_HEADER_NBYTES, err);
    if (memcmp(header->str, TR_MAGIC, MIN(header->len, TR_MAGIC_NBYTES)) != 0)
        return tr_error_set(err, 0, "not a trace file");
    if (!whole)
        return false;
    uint32_t version = tr_load_u32(bytes_of(header) + TR_MAGIC_NBYTES);
    if (version != TR_FORMAT_VERSION)
        return tr_error_set(err, TR_MAGIC_NBYTES, "format version %u is %s than this program's, %u",
                            version, version > TR_FORMAT_VERSION ? "newer" : "older",
                            TR_FORMAT_VERSION);
    source->check = crc32_z(0, bytes_of(header), header->len);
    return true;
}

/* The tables' limits bound what other records can hold, but these could be endless filler. */
static bool may_skip(struct tr_source *source, uint32_t nbytes)
{
    source->skippable_nbytes += nbytes;
    return source->skippable_nbytes <=
           TR_SKIPPABLE_FREE_NBYTES + TR_SKIPPABLE_MAX_RATIO * tr_input_file_nbytes(source->input);
}

bool tr_source_read_record(struct tr_source *source, struct tr_error *err)
{
    GString *framing = source->framing, *payload = source->payload;
    source->offset = tr_input_offset(source->input);
    if (!read_exactly(source, framing, TR_RECORD_HEAD_NBYTES, err))
        return false;
    source->type = bytes_of(framing)[0];
    uint32_t nbytes = tr_load_u32(bytes_of(framing) + 1);
    if (nbytes > TR_MAX_RECORD_NBYTES)
        return tr_error_set(err, source->offset, "a record is larger than the format's limit");
    source->check = crc32_z(source->check, bytes_of(framing), framing->len);
    if (!read_exactly(source, payload, nbytes, err) || !read_exactly(source, framing, 4, err))
        return false;
    source->check = crc32_z(source->check, bytes_of(payload), payload->len);
    if (source->check != tr_load_u32(bytes_of(framing)))
        return tr_error_set(err, source->offset, "a record fails its checksum");
    if (source->type & TR_RECORD_SKIPPABLE && !may_skip(source, nbytes))
        return tr_error_set(err, source->offset,
                            "optional records inflate past the format's limit");
    return true;
}

bool tr_source_read_nothing_more(struct tr_source *source, struct tr_error *err)
{
    uint64_t offset = tr_input_offset(source->input);
    if (tr_input_append(source->input, source->framing, 1))
        return tr_error_set(err, offset, "data follows the end record");
    const char *cause = tr_input_error(source->input);
    return !cause || tr_error_set(err, offset, "after the end record: %s", cause);
}

bool tr_source_tell(struct tr_source *source, struct tr_source_place *place)
{
    place->check = source->check;
    return tr_input_tell(source->input, &place->input);
}

void tr_source_seek(struct tr_source *source, struct tr_source_place place)
{
    tr_input_seek(source->input, place.input);
    source->check = place.check;
    source->skippable_nbytes = 0;
}

static bool peek_head(const struct tr_source *source, uint64_t file_offset,
                      struct tr_member_head *head)
{
    return tr_input_peek(source->input, file_offset, head, sizeof *head) &&
           tr_member_head_is_valid(head);
}

/* Moves `place` and `head` on to the next member. */
static bool pass_member(const struct tr_source *source, struct tr_source_place *place,
                        struct tr_member_head *head)
{
    uint8_t inflated_nbytes[4];
    place->input.file_offset += tr_load_u32(head->member_nbytes);
    if (!tr_input_peek(source->input, place->input.file_offset - 4, inflated_nbytes, 4) ||
        !peek_head(source, place->input.file_offset, head))
        return false;
    place->input.offset += tr_load_u32(inflated_nbytes);
    place->check = tr_load_u32(head->check);
    return true;
}

bool tr_source_pass_path(struct tr_source *source)
{
    struct tr_source_place place;
    struct tr_member_head head;
    if (!tr_source_tell(source, &place) || !peek_head(source, place.input.file_offset, &head) ||
        tr_load_u32(head.check) != place.check)
        return false;
    if (head.role == TR_MEMBER_SIDE && !pass_member(source, &place, &head))
        return false;
    if (head.role != TR_MEMBER_PATH || !pass_member(source, &place, &head))
        return false;
    tr_input_seek(source->input, place.input);
    source->check = place.check;
    return true;
}
