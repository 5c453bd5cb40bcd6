/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Code with no file behind it is named after it ran, so its symbols are matched by address. */
#ifndef FILTER_NAMES_GENERATED_H
#define FILTER_NAMES_GENERATED_H

#include "libtrace/format/tables.h"

/* Fills in `owners`, indexed by instruction. Where extents overlap, the later symbol wins. */
void tf_name_generated_code(const struct tr_tables *tables, uint32_t *owners);

#endif
