/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Wakes init now and then, to hear that the run was stopped or to find that it is deadlocked. */
#ifndef GUEST_INIT_HEARTBEAT_H
#define GUEST_INIT_HEARTBEAT_H

void init_heartbeat_start(void);

#endif
