/* SPDX-License-Identifier: LGPL-2.1-or-later */
#ifndef COMMON_PROGRAM_NAME_H
#define COMMON_PROGRAM_NAME_H

/* For the caller to free: what a rebuild leaves of a program's path. No folder, nor cargo's hash.
 */
char *tr_program_name(const char *path);

#endif
