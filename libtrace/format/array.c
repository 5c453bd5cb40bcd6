/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "array.h"

#include <stdlib.h>

#define MIN_CAPACITY 16
#define MAX_LEN (1U << 31)

/* Powers of two, so that growing by one takes constant time on average. */
static size_t capacity_for(size_t len)
{
    if (len > MAX_LEN)
        tr_heap_refuse();
    size_t capacity = MIN_CAPACITY;
    while (capacity < len)
        capacity *= 2;
    return capacity;
}

struct tr_array *tr_array_new(size_t row_nbytes, bool zeroes)
{
    struct tr_own_array array = { { tr_allocate(0, false), 0, row_nbytes }, .zeroes = zeroes };
    return tr_duplicate(&array, sizeof array);
}

void tr_array_free(struct tr_array *array)
{
    if (array)
        tr_free(array->data);
    tr_free(array);
}

void tr_array_pin(struct tr_array *array, uint32_t max_len)
{
    char *old = array->data;
    array->data = tr_reserve((size_t)max_len * array->row_nbytes);
    tr_free(old);
    ((struct tr_own_array *)array)->capacity = 0;
}

/* Returns where the new rows start. */
static char *lengthen(struct tr_array *array, size_t len)
{
    struct tr_own_array *own = (struct tr_own_array *)array;
    if (len > own->capacity) {
        size_t capacity = capacity_for(len);
        array->data = tr_reallocate(array->data, capacity * array->row_nbytes);
        own->capacity = capacity;
    }
    char *end = array->data + (size_t)array->len * array->row_nbytes;
    array->len = len;
    return end;
}

struct tr_array *tr_array_resize(struct tr_array *array, size_t len)
{
    size_t old_len = array->len;
    char *added = lengthen(array, len);
    if (len > old_len && ((struct tr_own_array *)array)->zeroes)
        memset(added, 0, (len - old_len) * array->row_nbytes);
    return array;
}

void tr_array_append(struct tr_array *array, const void *rows, size_t nrows)
{
    memcpy(lengthen(array, array->len + nrows), rows, nrows * array->row_nbytes);
}

void tr_array_sort(struct tr_array *array, int (*compare)(const void *, const void *))
{
    qsort(array->data, array->len, array->row_nbytes, compare);
}

void tr_array_sort_with(struct tr_array *array, int (*compare)(const void *, const void *, void *),
                        void *data)
{
    qsort_r(array->data, array->len, array->row_nbytes, compare, data);
}

void *tr_array_row_of_pair(struct tr_array *array, struct tr_pair_index *index, struct tr_pair key)
{
    uint32_t ordinal = tr_pair_index_slot(index, key)->ordinal;
    if (!ordinal) {
        tr_pair_index_add(index, key, array->len);
        ordinal = tr_array_resize(array, array->len + 1)->len;
    }
    return memcpy(array->data + (size_t)(ordinal - 1) * array->row_nbytes, &key, sizeof key);
}

struct tr_bytes *tr_bytes_new(void)
{
    struct tr_bytes bytes = { .str = tr_allocate(0, false) };
    return tr_duplicate(&bytes, sizeof bytes);
}

void tr_bytes_free(struct tr_bytes *bytes)
{
    if (bytes)
        tr_free(bytes->str);
    tr_free(bytes);
}

struct tr_bytes *tr_bytes_resize(struct tr_bytes *bytes, size_t len)
{
    if (len > bytes->capacity) {
        size_t capacity = capacity_for(len);
        bytes->str = tr_reallocate(bytes->str, capacity);
        bytes->capacity = capacity;
    }
    bytes->len = len;
    return bytes;
}

struct tr_bytes *tr_bytes_append(struct tr_bytes *bytes, const void *more, size_t nbytes)
{
    size_t start = bytes->len;
    memcpy(tr_bytes_resize(bytes, start + nbytes)->str + start, more, nbytes);
    return bytes;
}
