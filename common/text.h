/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Keeps other people's text harmless on a terminal. */
#ifndef TR_TEXT_H
#define TR_TEXT_H

#include <glib.h>

/* A copy, for the caller to free, with control characters and invalid UTF-8 written as \xNN. */
char *tr_printable(const char *text);

/* "a, b, c and 2 more", for the caller to free. */
char *tr_first_few(const GPtrArray *words);

/* Writes "PROGRAM: message" to standard error as one printable line. See g_set_prgname(). */
void tr_say(const char *format, ...) G_GNUC_PRINTF(1, 2);

#endif
