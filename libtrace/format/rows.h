/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The rules for each table's rows. The writer and the reader both add rows only through here. */
#ifndef LIBTRACE_FORMAT_ROWS_H
#define LIBTRACE_FORMAT_ROWS_H

#include "tables.h"

/* Each appends a copy and returns NULL, or appends nothing and returns the cause. */
const char *tr_rows_add_metadata(struct tr_tables *t, struct tr_metadata item);
const char *tr_rows_add_process(struct tr_tables *t, struct tr_process process);
const char *tr_rows_add_exec(struct tr_tables *t, struct tr_exec exec);
const char *tr_rows_add_thread(struct tr_tables *t, struct tr_thread thread);
const char *tr_rows_add_module(struct tr_tables *t, struct tr_module module);
const char *tr_rows_add_symbol(struct tr_tables *t, struct tr_symbol symbol);
const char *tr_rows_add_mark(struct tr_tables *t, struct tr_mark mark);
const char *tr_rows_add_cause(struct tr_tables *t, struct tr_cause cause);
const char *tr_rows_add_insn(struct tr_tables *t, const struct tr_insn *insn);
const char *tr_rows_add_block(struct tr_tables *t, const uint32_t *insns, uint32_t length);

#endif
