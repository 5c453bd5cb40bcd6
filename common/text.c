/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "text.h"

#include <stdbool.h>
#include <stdio.h>
#include <string.h>

char *tr_printable(const char *text)
{
    GString *copy = g_string_new(NULL);
    while (*text) {
        gunichar c = g_utf8_get_char_validated(text, -1);
        /* Format characters include those that reverse the direction of what follows. */
        bool harmless =
            g_unichar_validate(c) && !g_unichar_iscntrl(c) && g_unichar_type(c) != G_UNICODE_FORMAT;
        if (harmless) {
            g_string_append_unichar(copy, c);
            text = g_utf8_next_char(text);
        } else {
            g_string_append_printf(copy, "\\x%02x", (unsigned char)*text++);
        }
    }
    return g_string_free(copy, FALSE);
}

char *tr_shell_word(const char *word)
{
    bool is_plain = *word && !strpbrk(word, " '\"\\$`&|;<>()*?[]{}#~!");
    return is_plain ? g_strdup(word) : g_shell_quote(word);
}

char *tr_first_few(const GPtrArray *words)
{
    enum { FEW = 3 };
    GString *text = g_string_new(NULL);
    for (guint i = 0; i < MIN(words->len, FEW); i++)
        g_string_append_printf(text, "%s%s", i ? ", " : "", (char *)words->pdata[i]);
    if (words->len > FEW)
        g_string_append_printf(text, " and %u more", words->len - FEW);
    return g_string_free(text, FALSE);
}

void tr_say(const char *format, ...)
{
    va_list args;
    va_start(args, format);
    g_autofree char *message = g_strdup_vprintf(format, args);
    va_end(args);
    g_autofree char *line = tr_printable(message);
    fprintf(stderr, "%s: %s\n", g_get_prgname(), line);
}

void tr_say_once(const char *text)
{
    if (!g_quark_try_string(text))
        tr_say("%s", g_quark_to_string(g_quark_from_string(text)));
}
