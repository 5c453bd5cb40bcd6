/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "cell.h"

#include <inttypes.h>
#include <string.h>

#include "common/text.h"

json_t *tf_cell_count(uint64_t count)
{
    return json_integer((json_int_t)count);
}

json_t *tf_cell_text(const char *text)
{
    if (!text)
        return json_null();
    g_autoptr(GString) valid = g_string_new(NULL);
    const char *bad;
    for (; !g_utf8_validate(text, -1, &bad); text = bad + 1) {
        g_string_append_len(valid, text, bad - text);
        g_string_append_printf(valid, "\\x%02x", (unsigned char)*bad);
    }
    return json_string_nocheck(g_string_append(valid, text)->str);
}

json_t *tf_cell_take(char *text)
{
    json_t *cell = tf_cell_text(text);
    g_free(text);
    return cell;
}

json_t *tf_cell_list(const GPtrArray *texts)
{
    json_t *list = json_array();
    for (guint i = 0; texts && i < texts->len; i++)
        json_array_append_new(list, tf_cell_text(texts->pdata[i]));
    return list;
}

json_t *tf_cell_address(uint64_t address)
{
    return json_sprintf("0x%" PRIx64, address);
}

json_t *tf_cell_bytes(const uint8_t *bytes, size_t nbytes)
{
    static const char digits[] = "0123456789abcdef";
    g_autofree char *hex = g_malloc(2 * nbytes + 1);
    for (size_t i = 0; i < nbytes; i++) {
        hex[2 * i] = digits[bytes[i] >> 4];
        hex[2 * i + 1] = digits[bytes[i] & 0xf];
    }
    return json_stringn_nocheck(hex, 2 * nbytes);
}

json_t *tf_cell_share(uint64_t part, uint64_t whole)
{
    return whole ? json_real(100.0 * (double)part / (double)whole) : json_null();
}

json_t *tf_cell_ordinal(uint32_t row)
{
    return row == UINT32_MAX ? json_null() : json_integer(row + 1);
}

json_t *tf_cell_id(uint32_t id)
{
    return id ? json_integer(id) : json_null();
}

char *tf_cell_printable(const json_t *cell)
{
    if (json_is_string(cell))
        return tr_printable(json_string_value(cell));
    return json_dumps(cell, TF_JSON_FLAGS);
}

char *tf_grouped(int64_t number)
{
    GString *text = g_string_new(NULL);
    g_string_printf(text, "%" PRId64, number);
    gssize first_digit = number < 0;
    for (gssize at = (gssize)text->len - 3; at > first_digit; at -= 3)
        g_string_insert_c(text, at, ',');
    return g_string_free(text, FALSE);
}
