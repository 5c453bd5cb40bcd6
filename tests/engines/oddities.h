/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Parts of a program that show hidden state, or that the catalog of forms leaves out. */
#ifndef ENGINES_ODDITIES_H
#define ENGINES_ODDITIES_H

#include "builder.h"

/* Shows the flags, undefined ones too. */
void add_flags_reader(struct builder *b);
void add_mxcsr_access(struct builder *b);
void add_oddity(struct builder *b);

#endif
