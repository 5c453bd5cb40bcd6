/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The side record that holds what a chunk's marks carry, in the order of their steps. */
#ifndef LIBTRACE_FORMAT_OPERANDS_H
#define LIBTRACE_FORMAT_OPERANDS_H

#include "columns.h"
#include "libtrace/include/marks.h"

#define TR_OPERAND_COLUMNS 3

/* NULL, or why the operand cannot be stored. */
const char *tr_operand_put(struct tr_columns_out *out, enum tr_mark_type type,
                           const struct tr_mark_operand *operand);
/* Its text points into the payload. */
struct tr_mark_operand tr_operand_get(struct tr_columns_in *in, enum tr_mark_type type);

#endif
