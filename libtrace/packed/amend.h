/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* For trfilter, which finds more names in ELF files and adds them to an open trace's tables. */
#ifndef LIBTRACE_PACKED_AMEND_H
#define LIBTRACE_PACKED_AMEND_H

#include "libtrace/include/model.h"

#define TR_ROW_TO_AMEND(type, table, number) ((type *)TR_TABLE_ROW_(type, table, number))

#pragma GCC visibility push(default)

/* To the modules or the symbols, whose rows may move. Returns its number. Borrows its strings. */
uint32_t tr_table_append(const struct tr_array *table, const void *row);

#pragma GCC visibility pop

#endif
