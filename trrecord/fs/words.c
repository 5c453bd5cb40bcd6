/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "words.h"

#define MAX_WORDS (1 << 22)

void rec_words_add(GString *line, const char *word)
{
    g_string_append_uri_escaped(g_string_append_c(line, ' '), word, "/=+,:@", false);
}

char **rec_words_split(const char *line)
{
    g_auto(GStrv) words = g_strsplit(line, " ", MAX_WORDS);
    for (char **word = words; *word; word++) {
        char *plain = g_uri_unescape_string(*word, NULL);
        if (!plain)
            return NULL;
        g_free(*word);
        *word = plain;
    }
    return *words ? g_steal_pointer(&words) : NULL;
}

bool rec_words_number(const char *word, unsigned base, int64_t min, int64_t max, int64_t *number)
{
    return word && min <= max && g_ascii_string_to_signed(word, base, min, max, number, NULL);
}
