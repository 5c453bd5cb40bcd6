/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * When others append to a file too, the guest's appends land further on than it thinks. Until it
 * next opens the file it sees only its own, and these say where they are. NULL is no shift.
 */
#ifndef TRRECORD_FS_SHIFTS_H
#define TRRECORD_FS_SHIFTS_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

/* The guest's bytes from `offset`, its end so far, are at `host_offset`. */
void rec_shifts_add(GArray **shifts, int64_t offset, int64_t host_offset);
/* Returns the host's offset, and lowers `*nbytes`, unless NULL, to what lies together there. */
int64_t rec_shifts_find(const GArray *shifts, int64_t offset, size_t *nbytes);
/* Forgets those from `offset` on. */
void rec_shifts_cut(GArray **shifts, int64_t offset);

#endif
