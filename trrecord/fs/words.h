/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Lines of words, one space apart. A word holds any bytes, written as %XX where need be. */
#ifndef TRRECORD_FS_WORDS_H
#define TRRECORD_FS_WORDS_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

/* Appends a space and the word. */
void rec_words_add(GString *line, const char *word);
/* Returns the words for the caller to free, or NULL if an escape is wrong or there are none. */
char **rec_words_split(const char *line);
/* False if `word` is NULL, or no number from `min` to `max`. */
bool rec_words_number(const char *word, unsigned base, int64_t min, int64_t max, int64_t *number);

#endif
