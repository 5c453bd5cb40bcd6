/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The definitions in a trace, which its steps refer to by number. */
#ifndef LIBTRACE_FORMAT_TABLES_H
#define LIBTRACE_FORMAT_TABLES_H

#include <glib.h>

#include "libtrace/include/marks.h"
#include "libtrace/include/model.h"

struct tr_tables {
    GArray *processes;   /* struct tr_process */
    GArray *execs;       /* struct tr_exec */
    GArray *threads;     /* struct tr_thread */
    GArray *modules;     /* struct tr_module */
    GArray *symbols;     /* struct tr_symbol */
    GArray *insns;       /* struct tr_insn */
    GArray *blocks;      /* struct tr_block */
    GArray *block_insns; /* uint32_t: the instruction numbers of every block, end to end */
    GArray *marks;       /* struct tr_mark */
    GArray *causes;      /* struct tr_cause */
    GArray *metadata;    /* struct tr_metadata */
    GStringChunk *strings;
    size_t strings_nbytes;
};

void tr_tables_init(struct tr_tables *tables);
void tr_tables_clear(struct tr_tables *tables);
/* The last value of `key`, or NULL. */
const char *tr_tables_metadata(const struct tr_tables *tables, const char *key);

#define TR_TABLE_ROW(row, rows)                                                                    \
    static inline const struct tr_##row *tr_##row##_at(const struct tr_tables *t, uint32_t number) \
    {                                                                                              \
        return &g_array_index(t->rows, struct tr_##row, number);                                   \
    }
TR_TABLE_ROW(process, processes)
TR_TABLE_ROW(exec, execs)
TR_TABLE_ROW(thread, threads)
TR_TABLE_ROW(module, modules)
TR_TABLE_ROW(symbol, symbols)
TR_TABLE_ROW(insn, insns)
TR_TABLE_ROW(block, blocks)
TR_TABLE_ROW(mark, marks)
TR_TABLE_ROW(cause, causes)
TR_TABLE_ROW(metadata, metadata)

static inline uint32_t tr_lane_process(const struct tr_tables *t, uint32_t lane)
{
    return tr_thread_at(t, tr_lane_thread(lane))->process;
}

static inline const uint32_t *tr_block_insns(const struct tr_tables *t,
                                             const struct tr_block *block)
{
    return &g_array_index(t->block_insns, uint32_t, block->first);
}

#endif
