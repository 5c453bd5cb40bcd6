/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Finds the program, and sees before any boot whether the guest could run it. */
#ifndef TRRECORD_RUN_PROGRAM_H
#define TRRECORD_RUN_PROGRAM_H

/* As a shell would find it on `search_path`, or NULL. The caller frees it. */
char *rec_program_find(const char *name, const char *search_path);
/* Returns 0, or says why it cannot run and returns the exit status for that. */
int rec_program_check(const char *path);

#endif
