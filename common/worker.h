/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A thread that consumes buffers in the order in which they were filled. Each side sleeps when it
 * has to wait. One thread at a time may fill them. */
#ifndef COMMON_WORKER_H
#define COMMON_WORKER_H

#include <stddef.h>

struct tr_worker;

/* `amount` is in the caller's own units. */
typedef void tr_worker_consumer(void *context, const void *buffer, size_t amount);

/* The thread takes no signals, and starts only once it is handed a buffer. */
struct tr_worker *tr_worker_new(const char *name, unsigned nbuffers, size_t buffer_nbytes,
                                tr_worker_consumer *consume, void *context);
/* Ends the thread, once it has consumed what was handed over. */
void tr_worker_stop(struct tr_worker *worker);
void tr_worker_free(struct tr_worker *worker);

/* The one to fill. */
void *tr_worker_buffer(const struct tr_worker *worker);
/* Another buffer then takes its place. */
void tr_worker_hand_over(struct tr_worker *worker, size_t amount);
/* Waits for the earlier buffers, and consumes this one in the caller's thread. Until it next hands
 * one over, the caller may use the context. */
void tr_worker_drain(struct tr_worker *worker, size_t amount);

#endif
