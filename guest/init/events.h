/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Init's one loop: a handler for each descriptor that it waits on. */
#ifndef GUEST_INIT_EVENTS_H
#define GUEST_INIT_EVENTS_H

#include <stdbool.h>
#include <stdint.h>

struct init_pollable {
    int fd;
    void (*handle)(struct init_pollable *source);
};

void init_events_open(void);
/* `source` must last until its descriptor is closed. `events` are epoll's. */
void init_events_add(struct init_pollable *source, uint32_t events);
/* Handles one event. Without `wait`, returns false if there was none. */
bool init_events_handle(bool wait);

#endif
