/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Whatever a cursor gives must keep the promises of trfilter.h. */
#ifndef TESTS_FUZZ_CHECK_CURSOR_H
#define TESTS_FUZZ_CHECK_CURSOR_H

#include "libtrace/include/trfilter.h"

/* `choice` picks the process, the modes and the window. */
void check_cursor(struct tr_trace *trace, size_t choice);

#endif
