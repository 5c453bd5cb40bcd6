/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Keeps other people's text harmless on a terminal. */
#ifndef COMMON_TEXT_H
#define COMMON_TEXT_H

#include <glib.h>

/* A copy, for the caller to free, with control characters and invalid UTF-8 written as \xNN. */
char *tr_printable(const char *text);

/* A copy, for the caller to free, in quotes if a shell would need them. */
char *tr_shell_word(const char *word);

/* "a, b, c and 2 more", for the caller to free. */
char *tr_first_few(const GPtrArray *words);

/* Writes "PROGRAM: message" to standard error as one printable line. See g_set_prgname(). */
void tr_say(const char *format, ...) G_GNUC_PRINTF(1, 2);
/* The same, unless this process has said the text so before. */
void tr_say_once(const char *text);

#endif
