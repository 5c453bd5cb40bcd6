/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "tables.h"

#include <string.h>

void tr_tables_init(struct tr_tables *tables)
{
    *tables = (struct tr_tables){
        .processes = g_array_new(FALSE, FALSE, sizeof(struct tr_process)),
        .execs = g_array_new(FALSE, FALSE, sizeof(struct tr_exec)),
        .threads = g_array_new(FALSE, FALSE, sizeof(struct tr_thread)),
        .modules = g_array_new(FALSE, FALSE, sizeof(struct tr_module)),
        .symbols = g_array_new(FALSE, FALSE, sizeof(struct tr_symbol)),
        .insns = g_array_new(FALSE, FALSE, sizeof(struct tr_insn)),
        .blocks = g_array_new(FALSE, FALSE, sizeof(struct tr_block)),
        .block_insns = g_array_new(FALSE, FALSE, sizeof(uint32_t)),
        .marks = g_array_new(FALSE, FALSE, sizeof(struct tr_mark)),
        .causes = g_array_new(FALSE, FALSE, sizeof(struct tr_cause)),
        .metadata = g_array_new(FALSE, FALSE, sizeof(struct tr_metadata)),
        .strings = g_string_chunk_new(1 << 16),
    };
}

void tr_tables_clear(struct tr_tables *tables)
{
    GArray *arrays[] = { tables->processes, tables->execs,   tables->threads, tables->modules,
                         tables->symbols,   tables->insns,   tables->blocks,  tables->block_insns,
                         tables->marks, tables->causes, tables->metadata };
    if (!tables->strings)
        return;
    for (size_t i = 0; i < G_N_ELEMENTS(arrays); i++)
        g_array_unref(arrays[i]);
    g_string_chunk_free(tables->strings);
    *tables = (struct tr_tables){ 0 };
}

const char *tr_tables_metadata(const struct tr_tables *tables, const char *key)
{
    for (uint32_t i = tables->metadata->len; i-- > 0;)
        if (strcmp(tr_metadata_at(tables, i)->key, key) == 0)
            return tr_metadata_at(tables, i)->value;
    return NULL;
}
