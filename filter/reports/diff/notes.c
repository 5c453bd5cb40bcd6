/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A diff's objections and warnings. Each is said once, with all that it holds for. */
#include "common/text.h"
#include "parts.h"

void tf_notes_take(json_t *notes, const char *subject, GPtrArray *texts)
{
    for (guint i = 0; i < texts->len; i++) {
        g_autoptr(json_t) cell = tf_cell_text(texts->pdata[i]);
        const char *text = json_string_value(cell);
        if (!json_object_get(notes, text))
            json_object_set_new(notes, text, json_array());
        if (*subject)
            json_array_append_new(json_object_get(notes, text), json_string(subject));
    }
    g_ptr_array_set_size(texts, 0);
}

void tf_notes_add(json_t *notes, const char *subject, const char *format, ...)
{
    g_autoptr(GPtrArray) texts = g_ptr_array_new_with_free_func(g_free);
    va_list arguments;
    va_start(arguments, format);
    g_ptr_array_add(texts, g_strdup_vprintf(format, arguments));
    va_end(arguments);
    tf_notes_take(notes, subject, texts);
}

void tf_notes_list(json_t *notes, GPtrArray *texts)
{
    const char *text;
    json_t *subjects;
    json_object_foreach (notes, text, subjects) {
        g_autoptr(GPtrArray) names = g_ptr_array_new();
        for (size_t i = 0; i < json_array_size(subjects); i++)
            g_ptr_array_add(names, (char *)json_string_value(json_array_get(subjects, i)));
        g_autofree char *list = tr_first_few(names);
        g_ptr_array_add(texts, g_strconcat(list, names->len ? ": " : "", text, NULL));
    }
}
