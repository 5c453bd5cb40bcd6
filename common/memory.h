/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * When an allocation fails, in our code or in any library, the program says so in one line and
 * exits. Left alone, GLib would abort, and Jansson and libelf would go on with less than the truth.
 */
#ifndef TR_MEMORY_H
#define TR_MEMORY_H

/* Until this is called the status is 1. `tidy` may be NULL, and must not allocate. */
void tr_memory_on_exhaustion(int exit_status, void (*tidy)(void));
/* For memory that does not come from malloc. */
__attribute__((noreturn)) void tr_memory_exhausted(void);

#endif
