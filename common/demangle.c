/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "demangle.h"

#include <glib.h>
#include <libiberty/demangle.h>
#include <setjmp.h>
#include <stdbool.h>
#include <string.h>

/* Back-references let a short name expand exponentially. One that passes this stays mangled. */
#define MAX_NBYTES 65536

typedef int demangler(const char *name, int options, demangle_callbackref emit, void *data);

struct expansion {
    GString *text;
    jmp_buf too_long;
};

static void append(const char *part, size_t nbytes, void *data)
{
    struct expansion *expansion = data;
    if (expansion->text->len + nbytes > MAX_NBYTES)
        longjmp(expansion->too_long, 1);
    g_string_append_len(expansion->text, part, nbytes);
}

static bool expand(demangler *demangle, const char *name, GString *text)
{
    struct expansion expansion = { .text = g_string_truncate(text, 0) };
    if (setjmp(expansion.too_long))
        return false;
    return demangle(name, DMGL_PARAMS | DMGL_ANSI, append, &expansion);
}

char *tr_demangle(const char *name)
{
    const char *suffix = strchrnul(name, '@');
    g_autofree char *stem = g_strndup(name, suffix - name);
    g_autoptr(GString) text = g_string_new(NULL);
    /* Rust first: its older names are valid C++ names too. */
    if (expand(rust_demangle_callback, stem, text) ||
        expand(cplus_demangle_v3_callback, stem, text))
        return g_strconcat(text->str, suffix, NULL);
    return g_strdup(name);
}
