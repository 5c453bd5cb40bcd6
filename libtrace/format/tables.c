/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "tables.h"

#include "format.h"
#include "libtrace/packed/amend.h"

#define PAGE_NBYTES (1U << 16)

void tr_tables_init(struct tr_tables *tables)
{
    *tables = (struct tr_tables){
        .processes = TR_ARRAY_NEW(struct tr_process),
        .execs = TR_ARRAY_NEW(struct tr_exec),
        .threads = TR_ARRAY_NEW(struct tr_thread),
        .modules = TR_ARRAY_NEW(struct tr_module),
        .symbols = TR_ARRAY_NEW(struct tr_symbol),
        .insns = TR_ARRAY_NEW(struct tr_insn),
        .blocks = TR_ARRAY_NEW(struct tr_block),
        .block_insns = TR_ARRAY_NEW(uint32_t),
        .marks = TR_ARRAY_NEW(struct tr_mark),
        .causes = TR_ARRAY_NEW(struct tr_cause),
        .metadata = TR_ARRAY_NEW(struct tr_metadata),
        .strings = TR_NEW_ZEROED(struct tr_strings, 1),
    };
    tables->strings->pages = TR_ARRAY_NEW(char *);
}

void tr_tables_clear(struct tr_tables *tables)
{
    const struct tr_array *arrays[] = { tables->processes, tables->execs,       tables->threads,
                                        tables->modules,   tables->symbols,     tables->insns,
                                        tables->blocks,    tables->block_insns, tables->marks,
                                        tables->causes,    tables->metadata };
    if (!tables->strings)
        return;
    for (size_t i = 0; i < TR_LENGTH_OF(arrays); i++)
        tr_array_free(tr_table_to_change(arrays[i]));
    for (uint32_t i = 0; i < tables->strings->pages->len; i++)
        tr_free(TR_ARRAY_AT(tables->strings->pages, char *, i));
    tr_array_free(tables->strings->pages);
    tr_free(tables->strings);
    *tables = (struct tr_tables){ 0 };
}

const char *tr_tables_keep_string(struct tr_tables *tables, const char **text)
{
    struct tr_strings *strings = tables->strings;
    const char *given = *text ? *text : "";
    size_t nbytes = strlen(given);
    if (nbytes > TR_MAX_STRING_NBYTES)
        return "a string is longer than the format's limit";
    if (strings->nbytes + nbytes > TR_MAX_ALL_STRINGS_NBYTES)
        return "more text than the format's limit";
    if (nbytes >= strings->room) {
        strings->room = MAX(nbytes + 1, PAGE_NBYTES);
        strings->next = TR_NEW(char, strings->room);
        TR_ARRAY_PUSH(strings->pages, strings->next);
    }
    *text = memcpy(strings->next, given, nbytes + 1);
    strings->next += nbytes + 1;
    strings->room -= nbytes + 1;
    strings->nbytes += nbytes;
    return NULL;
}

uint32_t tr_table_append(const struct tr_array *table, const void *row)
{
    tr_array_append(tr_table_to_change(table), row, 1);
    return table->len - 1;
}

const char *tr_tables_metadata(const struct tr_tables *tables, const char *key)
{
    for (uint32_t i = tables->metadata->len; i-- > 0;)
        if (strcmp(tr_metadata_at(tables, i)->key, key) == 0)
            return tr_metadata_at(tables, i)->value;
    return NULL;
}

bool tr_tables_say(const struct tr_tables *tables, const char *key)
{
    const char *value = tr_tables_metadata(tables, key);
    return value && strcmp(value, "1") == 0;
}
