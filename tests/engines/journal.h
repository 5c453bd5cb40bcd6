/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* All the state that one program showed. It is kept alike whether it is then hashed or printed,
 * so that printing moves no timer. A child process writes to its parent's. */
#ifndef ENGINES_JOURNAL_H
#define ENGINES_JOURNAL_H

#include <stddef.h>
#include <stdint.h>

void journal_prepare(void);
void journal_clear(void);
/* Starts the next event. The first of a pass holds its inputs, which are not hashed. */
void journal_event(unsigned pass, unsigned number);
/* `name` must last. Sizes are multiples of 8; each unit is printed as a line. */
void journal_note(const char *name, const void *bytes, size_t nbytes, size_t unit_nbytes);
uint64_t journal_hash(void);
void journal_print(void);

#endif
