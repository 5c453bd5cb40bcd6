/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Puts off tr_address_encode() for a little, so that a thread with time to spare can take it on. */
#ifndef LIBTRACE_CODEC_ADDRESS_QUEUE_H
#define LIBTRACE_CODEC_ADDRESS_QUEUE_H

#include "address_coder.h"

struct tr_address_queue;

/* Borrows `coder`, which the caller may use only between a drain and the next put. */
struct tr_address_queue *tr_address_queue_new(struct tr_address_coder *coder);
void tr_address_queue_free(struct tr_address_queue *queue);

void tr_address_queue_put(struct tr_address_queue *queue, const uint16_t *sites,
                          const uint64_t *vaddrs, size_t naccesses);
/* Returns once all that was put is coded. */
void tr_address_queue_drain(struct tr_address_queue *queue);
/* For any thread: codes the oldest batch, unless another is at it. False if none waits. */
bool tr_address_queue_help(struct tr_address_queue *queue);

#endif
