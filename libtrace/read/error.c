/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "error.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

bool tr_error_pass_on(struct tr_error *err, const struct tr_error *cause)
{
    if (err)
        *err = *cause;
    return false;
}

bool tr_error_set(struct tr_error *err, uint64_t offset, const char *format, ...)
{
    struct tr_error cause = { offset, .code = TR_ERROR_DAMAGE };
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause.text, sizeof cause.text, format, arguments);
    va_end(arguments);
    return tr_error_pass_on(err, &cause);
}

static bool fail(struct tr_error *err, struct tr_error cause, const char *text)
{
    snprintf(cause.text, sizeof cause.text, "%s", text);
    return tr_error_pass_on(err, &cause);
}

bool tr_error_of_usage(struct tr_error *err, const char *text)
{
    return fail(err, (struct tr_error){ .code = TR_ERROR_USAGE }, text);
}

bool tr_error_of_system(struct tr_error *err, int number)
{
    return fail(err, (struct tr_error){ .code = TR_ERROR_SYSTEM, .system_error = number },
                strerror(number));
}

bool tr_run_guarded(struct tr_heap *heap, void (*work)(void *data), void *data,
                    struct tr_error *err)
{
    enum tr_heap_state state = heap ? tr_heap_run(heap, work, data) : TR_HEAP_REFUSED;
    return state == TR_HEAP_SOUND ||
           fail(err, (struct tr_error){ .code = TR_ERROR_MEMORY },
                state == TR_HEAP_AT_LIMIT ? "the limit on memory is reached" : "out of memory");
}
