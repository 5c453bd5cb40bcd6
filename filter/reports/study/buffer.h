/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Where an export's many small writes go: a buffer, then gzip or xz if the file's name says so. */
#ifndef FILTER_REPORTS_STUDY_BUFFER_H
#define FILTER_REPORTS_STUDY_BUFFER_H

#include <lzma.h>
#include <stdint.h>
#include <stdio.h>
#include <zlib.h>

#include "filter/base/failure.h"

#define TF_BUFFER_NBYTES (1 << 16)
#define TF_BUFFER_ROOM 256

struct tf_buffer {
    FILE *file;
    gzFile gzip;
    lzma_stream xz;
    bool has_xz;
    int cause; /* the errno of a failed write, after which an export should stop */
    size_t nbytes;
    char bytes[TF_BUFFER_NBYTES];
};

/* Borrows `file`. `path` may be NULL. */
struct tf_buffer *tf_buffer_new(FILE *file, const char *path);
/* Frees the buffer. Fails if any write did. */
bool tf_buffer_close(struct tf_buffer *buffer, GError **error);
void tf_buffer_flush(struct tf_buffer *buffer);
void tf_buffer_text(struct tf_buffer *buffer, const char *text);

/* Room for TF_BUFFER_ROOM bytes. Tell tf_buffer_advance() where they ended. */
static inline char *tf_buffer_room(struct tf_buffer *buffer)
{
    if (buffer->nbytes > TF_BUFFER_NBYTES - TF_BUFFER_ROOM)
        tf_buffer_flush(buffer);
    return buffer->bytes + buffer->nbytes;
}

static inline void tf_buffer_advance(struct tf_buffer *buffer, const char *end)
{
    buffer->nbytes = end - buffer->bytes;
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
