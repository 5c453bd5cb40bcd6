/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The values in a report. They are JSON values whatever the format, and each is a new reference. */
#ifndef FILTER_PRINT_CELL_H
#define FILTER_PRINT_CELL_H

#include <glib.h>
#include <jansson.h>
#include <stdint.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(json_t, json_decref)

#define TF_JSON_FLAGS (JSON_ENCODE_ANY | JSON_ENSURE_ASCII | JSON_REAL_PRECISION(15))

json_t *tf_cell_count(uint64_t count);
/* Null for NULL. Bytes that are not UTF-8 become \xNN, so that different names stay different. */
json_t *tf_cell_text(const char *text);
/* The same, and frees `text`. */
json_t *tf_cell_take(char *text);
/* An array of text cells, from char *. Empty for NULL. */
json_t *tf_cell_list(const GPtrArray *texts);
json_t *tf_cell_address(uint64_t address);
json_t *tf_cell_bytes(const uint8_t *bytes, size_t nbytes);
/* A percentage, for a TF_COLUMN_SHARE. Null when `whole` is 0. */
json_t *tf_cell_share(uint64_t part, uint64_t whole);
/* A row of the trace's tables as users number it, from 1. Null for TR_NONE. */
json_t *tf_cell_ordinal(uint32_t row);
/* A pid or tid. Null for 0. */
json_t *tf_cell_id(uint32_t id);

/* For the caller to free: a string made printable, anything else as JSON. */
char *tf_cell_printable(const json_t *cell);
/* For the caller to free: the digits in groups, as in "1,234,567". */
char *tf_grouped(int64_t number);

static inline json_int_t tf_number_at(const json_t *object, const char *key)
{
    return json_integer_value(json_object_get(object, key));
}

/* A new reference; null where the key is missing. */
static inline json_t *tf_cell_at(const json_t *object, const char *key)
{
    json_t *value = json_object_get(object, key);
    return value ? json_incref(value) : json_null();
}

static inline const char *tf_text_at(const json_t *object, const char *key)
{
    return json_string_value(json_object_get(object, key));
}

#endif
