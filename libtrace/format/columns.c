/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "columns.h"

static struct tr_bytes *column_at(struct tr_columns_out *out, int column)
{
    if (!out->column[column])
        out->column[column] = tr_bytes_new();
    return out->column[column];
}

static void append_varint(struct tr_bytes *to, uint64_t value)
{
    for (; value >= 0x80; value >>= 7)
        tr_bytes_push(to, (char)(value | 0x80));
    tr_bytes_push(to, (char)value);
}

void tr_put_more_bytes(struct tr_columns_out *out, int column, const void *bytes, size_t nbytes)
{
    tr_bytes_append(column_at(out, column), bytes, nbytes);
}

void tr_put_long_number(struct tr_columns_out *out, int column, uint64_t value)
{
    append_varint(column_at(out, column), value);
}

void tr_put_string(struct tr_columns_out *out, int column, const char *text)
{
    tr_put_bytes(out, column, text, strlen(text) + 1);
}

size_t tr_columns_nbytes(const struct tr_columns_out *out)
{
    size_t nbytes = 0;
    for (int i = 0; i < TR_MAX_COLUMNS; i++)
        nbytes += out->column[i] ? out->column[i]->len : 0;
    return nbytes;
}

void tr_columns_append(struct tr_bytes *payload, const void *column, size_t nbytes)
{
    append_varint(payload, nbytes);
    tr_bytes_append(payload, column, nbytes);
}

struct tr_bytes *tr_columns_join(struct tr_columns_out *out, int ncolumns)
{
    struct tr_bytes *payload = tr_bytes_new();
    for (int i = 0; i < ncolumns; i++) {
        struct tr_bytes *column = column_at(out, i);
        tr_columns_append(payload, column->str, column->len);
        tr_bytes_free(column);
    }
    *out = (struct tr_columns_out){ 0 };
    return payload;
}

/* Only a number's shortest form is valid, so equal values mean equal bytes. */
uint64_t tr_get_long_varint(struct tr_columns_in *in, struct tr_column *from)
{
    uint64_t value = 0;
    for (int shift = 0; from->at < from->end; shift += 7) {
        uint64_t byte = *from->at++;
        if ((shift == 63 && byte > 1) || (shift && !byte))
            break;
        value |= (byte & 0x7f) << shift;
        if (byte < 0x80)
            return value;
    }
    return tr_columns_reject(in);
}

void tr_columns_split(struct tr_columns_in *in, const struct tr_bytes *payload, int ncolumns)
{
    const uint8_t *bytes = (const uint8_t *)payload->str;
    struct tr_column rest = { bytes, bytes + payload->len };
    *in = (struct tr_columns_in){ 0 };
    for (int i = 0; i < ncolumns; i++) {
        uint64_t nbytes = tr_get_varint(in, &rest);
        if (nbytes > (uint64_t)(rest.end - rest.at))
            nbytes = tr_columns_reject(in);
        in->column[i] = (struct tr_column){ rest.at, rest.at + nbytes };
        rest.at += nbytes;
    }
    if (rest.at != rest.end)
        tr_columns_reject(in);
}

const char *tr_get_string(struct tr_columns_in *in, int column)
{
    struct tr_column *from = &in->column[column];
    const uint8_t *text = from->at;
    const uint8_t *nul = text == from->end ? NULL : memchr(text, 0, (size_t)(from->end - text));
    if (!nul) {
        tr_columns_reject(in);
        return "";
    }
    from->at = nul + 1;
    return (const char *)text;
}

bool tr_columns_done(const struct tr_columns_in *in)
{
    for (int i = 0; i < TR_MAX_COLUMNS; i++)
        if (in->column[i].at != in->column[i].end)
            return false;
    return !in->malformed;
}
