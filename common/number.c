/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "number.h"

#include <glib.h>
#include <string.h>

static bool scale(uint64_t *value, uint64_t base, int power)
{
    for (; power > 0; power--)
        if (__builtin_mul_overflow(*value, base, value))
            return false;
    for (; power < 0; power++) {
        if (*value % base)
            return false;
        *value /= base;
    }
    return true;
}

/* Commas only in threes: "1,5" may be meant as one and a half. */
static const char number_pattern[] =
    "^\\s*\\+?(\\d{1,3}(?:,\\d{3})+|\\d+(?:_\\d+)*)(?:\\.(\\d+))?(?:e\\+?(\\d{1,2}))?"
    "\\s*(?:([kmgt])(i?b)?|(b))?\\s*$";
enum { WHOLE = 1, FRACTION, EXPONENT, UNIT, UNIT_BYTES, BYTES };

static const char *part(char **parts, unsigned index)
{
    return index < g_strv_length(parts) ? parts[index] : "";
}

static bool append_digits(uint64_t *value, const char *text)
{
    for (; *text; text++)
        if (g_ascii_isdigit(*text) &&
            (!scale(value, 10, 1) || __builtin_add_overflow(*value, *text - '0', value)))
            return false;
    return true;
}

static bool parse_scaled(const char *text, bool is_size, uint64_t *result)
{
    g_autoptr(GRegex) regex = g_regex_new(number_pattern, G_REGEX_CASELESS | G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    if (!g_regex_match(regex, text, 0, &match))
        return false;
    g_auto(GStrv) parts = g_match_info_fetch_all(match);
    if (!is_size && (*part(parts, UNIT_BYTES) || *part(parts, BYTES)))
        return false;

    uint64_t value = 0, exponent = 0;
    if (!append_digits(&value, part(parts, WHOLE)) ||
        !append_digits(&value, part(parts, FRACTION)) ||
        !append_digits(&exponent, part(parts, EXPONENT)))
        return false;
    static const char units[] = "kmgt";
    char unit = g_ascii_tolower(*part(parts, UNIT));
    int unit_power = unit ? (int)(strchr(units, unit) - units) + 1 : 0;
    int tens = (int)exponent - (int)strlen(part(parts, FRACTION)) + (is_size ? 0 : 3 * unit_power);
    if (!scale(&value, 1024, is_size ? unit_power : 0) || !scale(&value, 10, tens))
        return false;
    *result = value;
    return true;
}

static bool has_hex_prefix(const char *text)
{
    return g_ascii_strncasecmp(text, "0x", 2) == 0;
}

bool tr_parse_count(const char *text, uint64_t *count)
{
    return has_hex_prefix(text) ? tr_parse_address(text, count) : parse_scaled(text, false, count);
}

bool tr_parse_size(const char *text, uint64_t *nbytes)
{
    return parse_scaled(text, true, nbytes);
}

bool tr_parse_address(const char *text, uint64_t *address)
{
    g_autofree char *digits = g_strstrip(g_strdup(text));
    guint64 value;
    if (!g_ascii_string_to_unsigned(digits + (has_hex_prefix(digits) ? 2 : 0), 16, 0, G_MAXUINT64,
                                    &value, NULL))
        return false;
    *address = value;
    return true;
}
