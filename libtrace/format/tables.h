/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The definitions in a trace, which its steps refer to by number. */
#ifndef LIBTRACE_FORMAT_TABLES_H
#define LIBTRACE_FORMAT_TABLES_H

#include "array.h"
#include "libtrace/include/marks.h"

/* They lie end to end in pages, which never move. */
struct tr_strings {
    struct tr_array *pages; /* char * */
    char *next;
    size_t room, nbytes;
};

void tr_tables_init(struct tr_tables *tables);
void tr_tables_clear(struct tr_tables *tables);
/* Points `text` at the tables' own copy and returns NULL, or returns the cause of failure. */
const char *tr_tables_keep_string(struct tr_tables *tables, const char **text);
/* Whether the metadata gives `key` the value 1. */
bool tr_tables_say(const struct tr_tables *tables, const char *key);

/* For the tables' owner, to whom their arrays are not read-only. */
static inline struct tr_array *tr_table_to_change(const struct tr_array *table)
{
    return (struct tr_array *)table;
}

#endif
