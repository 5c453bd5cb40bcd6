/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* For the code in libtrfilter, which does without GLib and so without its macros. */
#ifndef COMMON_MACROS_H
#define COMMON_MACROS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/param.h> /* MIN and MAX */

#define TR_LIKELY(condition) __builtin_expect(!!(condition), 1)
#define TR_UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define TR_LENGTH_OF(array) (sizeof(array) / sizeof *(array))
#define TR_STATIC_ASSERT(condition) _Static_assert(condition, #condition)

/* The pointer at `place`, where it leaves NULL. */
#define TR_STEAL(place)                                                                            \
    ({                                                                                             \
        __typeof__(*(place)) stolen = *(place);                                                    \
        *(place) = NULL;                                                                           \
        stolen;                                                                                    \
    })

#endif
