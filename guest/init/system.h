/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The guest's operating system, as the program will find it. */
#ifndef GUEST_INIT_SYSTEM_H
#define GUEST_INIT_SYSTEM_H

#include <stddef.h>
#include <stdint.h>

/* Where the host's files are mounted. Init's first thread serves them, so it must not go there. */
#define INIT_HOST_MOUNT "/host"

/* Does all that is the same for every run. Returns the FUSE device of the host's files. */
int init_system_prepare(void);
/* Readies the clock and the random generator for one run. */
void init_system_start(uint64_t seed);
unsigned init_system_oom_kills(void);
/* Zeroed memory that later children share. Only the pages that are touched take room. */
void *init_shared_memory(size_t nbytes);

#endif
