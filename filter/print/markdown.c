/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "markdown.h"

#include <stdbool.h>
#include <string.h>

#include "common/text.h"

/* GitHub's renderer closes no code span with more. */
#define MAX_FENCE_NCHARS 80

/* More backticks than `text` has in a row. */
static char *fence_for(const char *text, size_t min_nchars)
{
    size_t nchars = min_nchars;
    while ((text = strchr(text, '`'))) {
        size_t run = strspn(text, "`");
        nchars = MAX(nchars, run + 1);
        text += run;
    }
    return g_strnfill(nchars, '`');
}

static char *replace(const char *text, const char *old, const char *new)
{
    g_auto(GStrv) parts = g_strsplit(text, old, -1);
    return g_strjoinv(new, parts);
}

char *tf_markdown_code(const char *text)
{
    g_autofree char *code = tr_printable(text);
    if (!*code)
        return g_steal_pointer(&code);
    g_autofree char *fence = fence_for(code, 1);
    if (strlen(fence) > MAX_FENCE_NCHARS) {
        g_autofree char *without = replace(code, "`", "\\x60");
        return tf_markdown_code(without);
    }
    /* A renderer takes one blank off each end, unless there is nothing else. */
    bool pads =
        code[strspn(code, " ")] && (strchr("` ", code[0]) || strchr("` ", code[strlen(code) - 1]));
    return g_strconcat(fence, pads ? " " : "", code, pads ? " " : "", fence, NULL);
}

char *tf_markdown_cell(const char *text)
{
    g_autofree char *code = tf_markdown_code(text);
    return replace(code, "|", "\\|");
}

char *tf_markdown_block(const char *lines)
{
    g_autofree char *fence = fence_for(lines, 3);
    return g_strconcat(fence, "\n", lines, fence, "\n", NULL);
}
