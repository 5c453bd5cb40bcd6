/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Carries the kernel's FUSE requests to trrecord's file server, and the replies back. */
#ifndef GUEST_INIT_FILES_H
#define GUEST_INIT_FILES_H

/* Takes the FUSE device. */
void init_files_open(int fd);
/*
 * The requests that were made before the snapshot went to another server. This repeats them to the
 * run's own, and ends the run unless the replies are the same.
 */
void init_files_resume(void);

#endif
