/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Each of these fills an error, unless that is NULL, and returns false. */
#ifndef LIBTRACE_READ_ERROR_H
#define LIBTRACE_READ_ERROR_H

#include "common/heap.h"
#include "libtrace/include/trfilter.h"

/* For damage. */
bool tr_error_set(struct tr_error *err, uint64_t offset, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
bool tr_error_of_usage(struct tr_error *err, const char *text);
bool tr_error_of_system(struct tr_error *err, int number);
bool tr_error_pass_on(struct tr_error *err, const struct tr_error *cause);

/* But this only if memory ran out, as it has if `heap` is NULL. All that allocates runs in here. */
bool tr_run_guarded(struct tr_heap *heap, void (*work)(void *data), void *data,
                    struct tr_error *err);

#endif
