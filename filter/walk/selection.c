/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "selection.h"

void tf_selection_describe(struct tf_selection *selection, const char *format, ...)
{
    if (!selection->words)
        selection->words = g_ptr_array_new_with_free_func(g_free);
    va_list arguments;
    va_start(arguments, format);
    g_ptr_array_add(selection->words, g_strdup_vprintf(format, arguments));
    va_end(arguments);
}

void tf_selection_add_selector(struct tf_selection *selection, struct tf_selector *selector,
                               const char *words)
{
    selector->next = selection->selectors;
    selection->selectors = selector;
    tf_selection_describe(selection, "%s", words);
}

void tf_selection_clear(struct tf_selection *selection)
{
    while (selection->selectors) {
        struct tf_selector *selector = selection->selectors;
        selection->selectors = selector->next;
        selector->free(selector);
    }
    if (selection->words)
        g_ptr_array_unref(selection->words);
    g_clear_pointer(&selection->function_names, g_ptr_array_unref);
    g_free(selection->left_out);
    g_free(selection->wanted);
    g_free(selection->inlined);
    g_free(selection->code);
    g_free(selection->windows);
}
