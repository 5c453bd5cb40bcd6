/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Starts trbochs, with nothing of the user's environment or streams. */
#ifndef TRRECORD_MACHINE_SPAWN_H
#define TRRECORD_MACHINE_SPAWN_H

#include <sys/types.h>

#include "emulator.h"

/* Returns its pid, or -1 after setting `error`. */
pid_t rec_spawn_bochs(const struct rec_emulation *run, int socket_fd, GError **error);

#endif
