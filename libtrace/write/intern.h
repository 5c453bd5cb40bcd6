/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Finds instructions, blocks and marks by content, so that the writer defines each once. */
#ifndef LIBTRACE_WRITE_INTERN_H
#define LIBTRACE_WRITE_INTERN_H

#include "libtrace/format/tables.h"

/* Starts zeroed. It holds row numbers only: 8 bytes a bucket, for tables of millions of rows. */
struct tr_index {
    struct tr_index_bucket *buckets;
    size_t nbuckets, nrows;
};

void tr_index_clear(struct tr_index *index);

bool tr_intern_insn_is(const struct tr_tables *t, uint32_t row, const struct tr_insn *insn);
/* Only for speed: announcing several instructions lets their cache misses overlap. */
void tr_intern_expect_insn(const struct tr_index *index, const struct tr_insn *insn);

/* Each sets `*row` to an equal row, adding one if need be. NULL, or why it cannot be added. */
const char *tr_intern_insn(struct tr_index *index, struct tr_tables *t, const struct tr_insn *insn,
                           uint32_t *row);
const char *tr_intern_mark(struct tr_index *index, struct tr_tables *t, const struct tr_mark *mark,
                           uint32_t *row);
const char *tr_intern_block(struct tr_index *index, struct tr_tables *t, const uint32_t *insns,
                            uint32_t length, uint32_t *row);

#endif
