/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Arrays that grow, of rows and of bytes. Unlike GLib's, they can fail without aborting. */
#ifndef LIBTRACE_FORMAT_ARRAY_H
#define LIBTRACE_FORMAT_ARRAY_H

#include <string.h>

#include "common/heap.h"
#include "common/pair_index.h"
#include "libtrace/include/trfilter.h"

/* What lies behind the public part. A copy of that alone is a view, which cannot grow. */
struct tr_own_array {
    struct tr_array rows;
    uint32_t capacity;
    bool zeroes; /* the rows that a resize adds */
};

struct tr_array *tr_array_new(size_t row_nbytes, bool zeroes);
void tr_array_free(struct tr_array *array);
/* The array is empty. Its rows will not move while there are at most so many, a power of two. */
void tr_array_pin(struct tr_array *array, uint32_t max_len);
struct tr_array *tr_array_resize(struct tr_array *array, size_t len);
void tr_array_append(struct tr_array *array, const void *rows, size_t nrows);
/* Equal rows come in any order. */
void tr_array_sort(struct tr_array *array, int (*compare)(const void *, const void *));
void tr_array_sort_with(struct tr_array *array, int (*compare)(const void *, const void *, void *),
                        void *data);

/* The row that starts with `key`, which is added if need be. The array zeroes its new rows. */
void *tr_array_row_of_pair(struct tr_array *array, struct tr_pair_index *index, struct tr_pair key);

static inline void tr_array_push(struct tr_array *array, const void *row, size_t row_nbytes)
{
    if (TR_LIKELY(array->len < ((struct tr_own_array *)array)->capacity))
        memcpy(array->data + array->len++ * row_nbytes, row, row_nbytes);
    else
        tr_array_append(array, row, 1);
}

static inline void tr_array_free_variable(struct tr_array **variable)
{
    tr_array_free(*variable);
}

#define TR_ARRAY_NEW(type) tr_array_new(sizeof(type), false)
#define TR_ARRAY_NEW_ZEROED(type) tr_array_new(sizeof(type), true)
#define TR_ARRAY_AT(array, type, index) (((type *)(void *)(array)->data)[index])
#define TR_ARRAY_PUSH(array, row) tr_array_push(array, &(row), sizeof(row))
#define TR_AUTO_ARRAY __attribute__((cleanup(tr_array_free_variable))) struct tr_array *

struct tr_bytes {
    char *str; /* with no NUL at its end */
    size_t len, capacity;
};

struct tr_bytes *tr_bytes_new(void);
void tr_bytes_free(struct tr_bytes *bytes);
/* Each returns `bytes`. */
struct tr_bytes *tr_bytes_resize(struct tr_bytes *bytes, size_t len);
struct tr_bytes *tr_bytes_append(struct tr_bytes *bytes, const void *more, size_t nbytes);

static inline struct tr_bytes *tr_bytes_push(struct tr_bytes *bytes, char byte)
{
    if (TR_UNLIKELY(bytes->len == bytes->capacity))
        return tr_bytes_append(bytes, &byte, 1);
    bytes->str[bytes->len++] = byte;
    return bytes;
}

static inline void tr_bytes_free_variable(struct tr_bytes **variable)
{
    tr_bytes_free(*variable);
}

#define TR_AUTO_BYTES __attribute__((cleanup(tr_bytes_free_variable))) struct tr_bytes *

#endif
