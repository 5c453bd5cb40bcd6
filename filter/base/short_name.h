/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Long C++ and Rust names, shortened for people. --function takes the result. */
#ifndef FILTER_BASE_SHORT_NAME_H
#define FILTER_BASE_SHORT_NAME_H

#include <stddef.h>

#define TF_NAME_WIDTH 72

/*
 * For the caller to free. Drops the return type, and then folds lists of template arguments and
 * parameters to "<...>" and "(...)", the longest first, until the name fits or none is left.
 */
char *tf_short_name(const char *name, size_t width);
/* The same, but it drops a clone's suffix, and at last outer scopes, as in "...::push(...)". */
char *tf_shortest_name(const char *name, size_t width);

#endif
