/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A record's payload is columns of numbers, bytes and strings: deflate does best on like values. */
#ifndef LIBTRACE_FORMAT_COLUMNS_H
#define LIBTRACE_FORMAT_COLUMNS_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

#define TR_MAX_COLUMNS 15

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
    GString *column[TR_MAX_COLUMNS];
    uint64_t previous[TR_MAX_COLUMNS];
};

void tr_put_bytes(struct tr_columns_out *out, int column, const void *bytes, size_t nbytes);
void tr_put_number(struct tr_columns_out *out, int column, uint64_t value);
/* As its difference from the column's previous such value. */
void tr_put_delta(struct tr_columns_out *out, int column, uint64_t value);
void tr_put_string(struct tr_columns_out *out, int column, const char *text);
size_t tr_columns_nbytes(const struct tr_columns_out *out);
/* Frees the columns and returns the payload, which the caller frees. */
GString *tr_columns_join(struct tr_columns_out *out, int ncolumns);
/* Adds a column to a payload. */
void tr_columns_append(GString *payload, const void *column, size_t nbytes);

struct tr_cursor {
    const uint8_t *at, *end;
};

/* A read that fails sets `malformed` and gives zeros, so one check serves a whole row. */
struct tr_columns_in {
    struct tr_cursor column[TR_MAX_COLUMNS];
    uint64_t previous[TR_MAX_COLUMNS];
    bool malformed;
};

/* Borrows `payload`, into which the strings that are read point. */
void tr_columns_split(struct tr_columns_in *in, const GString *payload, int ncolumns);
void tr_get_bytes(struct tr_columns_in *in, int column, void *bytes, size_t nbytes);
uint64_t tr_get_number(struct tr_columns_in *in, int column, uint64_t max);
uint64_t tr_get_delta(struct tr_columns_in *in, int column, uint64_t max);
const char *tr_get_string(struct tr_columns_in *in, int column);
/* Whether a row is left in `column` and all is well so far. */
bool tr_columns_more(const struct tr_columns_in *in, int column);
/* Whether every read succeeded and every byte was read. */
bool tr_columns_done(const struct tr_columns_in *in);

#endif
