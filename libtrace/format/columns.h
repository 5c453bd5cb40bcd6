/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A record's payload is columns of numbers, bytes and strings: deflate does best on like values. */
#ifndef LIBTRACE_FORMAT_COLUMNS_H
#define LIBTRACE_FORMAT_COLUMNS_H

#include "array.h"

#define TR_MAX_COLUMNS 19

static inline void tr_store_u32(uint8_t *to, uint32_t value)
{
    for (int i = 0; i < 4; i++)
        to[i] = (uint8_t)(value >> 8 * i);
}

static inline uint32_t tr_load_u32(const uint8_t *from)
{
    return from[0] | from[1] << 8 | from[2] << 16 | (uint32_t)from[3] << 24;
}

/* Maps differences 0, -1, 1, -2 ... (modulo 2^64) to 0, 1, 2, 3 ... and back. */
static inline uint64_t tr_zigzag(uint64_t difference)
{
    return difference << 1 ^ -(difference >> 63);
}

static inline uint64_t tr_unzigzag(uint64_t number)
{
    return number >> 1 ^ -(number & 1);
}

/* Starts zeroed. */
struct tr_columns_out {
    struct tr_bytes *column[TR_MAX_COLUMNS];
    uint64_t previous[TR_MAX_COLUMNS];
};

/* These two are what the inline ones below leave over. */
void tr_put_more_bytes(struct tr_columns_out *out, int column, const void *bytes, size_t nbytes);
void tr_put_long_number(struct tr_columns_out *out, int column, uint64_t value);
void tr_put_string(struct tr_columns_out *out, int column, const char *text);
size_t tr_columns_nbytes(const struct tr_columns_out *out);
/* Frees the columns and returns the payload, which the caller frees. */
struct tr_bytes *tr_columns_join(struct tr_columns_out *out, int ncolumns);
/* Adds a column to a payload. */
void tr_columns_append(struct tr_bytes *payload, const void *column, size_t nbytes);

static inline void tr_put_bytes(struct tr_columns_out *out, int column, const void *bytes,
                                size_t nbytes)
{
    struct tr_bytes *to = out->column[column];
    if (TR_UNLIKELY(!to || to->len + nbytes >= to->capacity)) {
        tr_put_more_bytes(out, column, bytes, nbytes);
        return;
    }
    char *at = to->str + to->len;
    to->len += nbytes;
    memcpy(at, bytes, nbytes);
}

static inline void tr_put_number(struct tr_columns_out *out, int column, uint64_t value)
{
    if (TR_LIKELY(value < 0x80))
        tr_put_bytes(out, column, &(uint8_t){ value }, 1);
    else
        tr_put_long_number(out, column, value);
}

/* As its difference from the column's previous such value. */
static inline void tr_put_delta(struct tr_columns_out *out, int column, uint64_t value)
{
    tr_put_number(out, column, tr_zigzag(value - out->previous[column]));
    out->previous[column] = value;
}

struct tr_column {
    const uint8_t *at, *end;
};

/* A read that fails sets `malformed` and gives zeros, so one check serves a whole row. */
struct tr_columns_in {
    struct tr_column column[TR_MAX_COLUMNS];
    uint64_t previous[TR_MAX_COLUMNS];
    bool malformed;
};

/* Borrows `payload`, into which the strings that are read point. */
void tr_columns_split(struct tr_columns_in *in, const struct tr_bytes *payload, int ncolumns);
const char *tr_get_string(struct tr_columns_in *in, int column);
/* Whether every read succeeded and every byte was read. */
bool tr_columns_done(const struct tr_columns_in *in);
uint64_t tr_get_long_varint(struct tr_columns_in *in, struct tr_column *from);

static inline uint64_t tr_columns_reject(struct tr_columns_in *in)
{
    in->malformed = true;
    return 0;
}

static inline uint64_t tr_get_varint(struct tr_columns_in *in, struct tr_column *from)
{
    return TR_LIKELY(from->at < from->end && *from->at < 0x80) ? *from->at++
                                                               : tr_get_long_varint(in, from);
}

static inline uint64_t tr_get_number(struct tr_columns_in *in, int column, uint64_t max)
{
    uint64_t value = tr_get_varint(in, &in->column[column]);
    return value <= max ? value : tr_columns_reject(in);
}

static inline uint64_t tr_get_delta(struct tr_columns_in *in, int column, uint64_t max)
{
    uint64_t value = in->previous[column] += tr_unzigzag(tr_get_varint(in, &in->column[column]));
    return value <= max ? value : tr_columns_reject(in);
}

static inline void tr_get_bytes(struct tr_columns_in *in, int column, void *bytes, size_t nbytes)
{
    struct tr_column *from = &in->column[column];
    if (nbytes > (size_t)(from->end - from->at)) {
        memset(bytes, 0, nbytes);
        tr_columns_reject(in);
        return;
    }
    memcpy(bytes, from->at, nbytes);
    from->at += nbytes;
}

/* Whether a row is left in `column` and all is well so far. */
static inline bool tr_columns_more(const struct tr_columns_in *in, int column)
{
    return !in->malformed && in->column[column].at != in->column[column].end;
}

#endif
