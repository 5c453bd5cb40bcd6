/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Where an export's many small writes go: a buffer, then gzip if the file's name ends in .gz. */
#ifndef FILTER_REPORTS_STUDY_BUFFER_H
#define FILTER_REPORTS_STUDY_BUFFER_H

#include <stdint.h>
#include <stdio.h>
#include <zlib.h>

#include "filter/base/failure.h"

#define TF_SPOOL_NBYTES (1 << 16)
#define TF_SPOOL_ROOM 256

struct tf_spool {
    FILE *file;
    gzFile gzip;
    int cause; /* the errno of a failed write, after which an export should stop */
    size_t nbytes;
    char bytes[TF_SPOOL_NBYTES];
};

/* Borrows `file`. `path` may be NULL. */
struct tf_spool *tf_spool_new(FILE *file, const char *path);
/* Frees the spool. Fails if any write did. */
bool tf_spool_close(struct tf_spool *spool, GError **error);
void tf_spool_flush(struct tf_spool *spool);
void tf_spool_text(struct tf_spool *spool, const char *text);

/* Room for TF_SPOOL_ROOM bytes. Tell tf_spool_advance() where they ended. */
static inline char *tf_spool_room(struct tf_spool *spool)
{
    if (spool->nbytes > TF_SPOOL_NBYTES - TF_SPOOL_ROOM)
        tf_spool_flush(spool);
    return spool->bytes + spool->nbytes;
}

static inline void tf_spool_advance(struct tf_spool *spool, const char *end)
{
    spool->nbytes = end - spool->bytes;
}

/* Both write a number and `after`, and return the end. printf would take most of the time. */
static inline char *tf_put_hex(char *out, uint64_t number, char after)
{
    for (int shift = (int)(g_bit_storage(number) - 1) / 4 * 4; shift >= 0; shift -= 4)
        *out++ = "0123456789abcdef"[number >> shift & 15];
    *out++ = after;
    return out;
}

static inline char *tf_put_decimal(char *out, uint64_t number, char after)
{
    char digits[20];
    size_t ndigits = 0;
    do
        digits[ndigits++] = (char)('0' + number % 10);
    while (number /= 10);
    while (ndigits)
        *out++ = digits[--ndigits];
    *out++ = after;
    return out;
}

#endif
