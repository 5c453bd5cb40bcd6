/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Calls that go through the GOT with no PLT stub, as with -fno-plt and in Rust. */
#ifndef FILTER_NAMES_GOT_CALLS_H
#define FILTER_NAMES_GOT_CALLS_H

#include "functions.h"

/* Fills in the `callee` of each such call or jump. */
void tf_got_calls_find(struct tf_functions *functions);

#endif
