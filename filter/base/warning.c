/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "warning.h"

#include "common/text.h"

static GPtrArray *collected;

void tf_warn(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    if (collected)
        g_ptr_array_add(collected, g_steal_pointer(&text));
    else
        tr_say("warning: %s", text);
}

void tf_warnings_collect(GPtrArray *texts)
{
    collected = texts;
}
