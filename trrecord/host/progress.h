/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A line on the terminal that shows long work going on, and gives way to all other output. */
#ifndef TRRECORD_HOST_PROGRESS_H
#define TRRECORD_HOST_PROGRESS_H

#include <stddef.h>
#include <stdint.h>

void rec_progress_booting(void);
void rec_progress_running(uint64_t instructions);
/* Call before the program writes these bytes to `fd`. */
void rec_progress_make_way(int fd, const char *bytes, size_t nbytes);
void rec_progress_erase(void);

#endif
