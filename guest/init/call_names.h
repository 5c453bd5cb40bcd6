/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Names for the system calls in which a thread can wait for ever. */
#ifndef GUEST_INIT_CALL_NAMES_H
#define GUEST_INIT_CALL_NAMES_H

#include <stdbool.h>

/* NULL for any other call. */
const char *init_call_name(bool is_32_bit, long number);

#endif
