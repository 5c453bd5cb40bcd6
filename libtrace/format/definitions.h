/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The records that hold rows of the tables: one type for each table. */
#ifndef LIBTRACE_FORMAT_DEFINITIONS_H
#define LIBTRACE_FORMAT_DEFINITIONS_H

#include "format.h"
#include "tables.h"

static inline bool tr_record_is_definition(unsigned type)
{
    return type >= TR_RECORD_METADATA && type <= TR_RECORD_LAST_DEFINITION;
}

/* The payload for the rows from `*next` on, which it advances. NULL when there are none. */
struct tr_bytes *tr_definitions_encode(const struct tr_tables *t, enum tr_record_type type,
                                       uint32_t *next);
/* NULL, or the cause of failure. The valid rows that came before it stay. */
const char *tr_definitions_decode(struct tr_tables *t, enum tr_record_type type,
                                  const struct tr_bytes *payload);

#endif
