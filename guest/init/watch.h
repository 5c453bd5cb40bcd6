/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The perf ring from which the module learns of tasks, forks, execs, mappings and fatal signals. */
#ifndef GUEST_INIT_WATCH_H
#define GUEST_INIT_WATCH_H

void init_watch_open(void);
/* Tells the module where the ring is, which a snapshot does not remember. */
void init_watch_announce(void);

#endif
