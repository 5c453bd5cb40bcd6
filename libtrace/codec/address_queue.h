/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Encodes addresses on a thread of their own, as they are a third of the work of writing them. */
#ifndef LIBTRACE_CODEC_ADDRESS_QUEUE_H
#define LIBTRACE_CODEC_ADDRESS_QUEUE_H

#include "address_coder.h"

struct tr_address_queue {
    struct tr_worker *worker; /* NULL until it is needed */
    struct tr_address_coder *coder;
    size_t naccesses; /* in the worker's open buffer */
};

/* As tr_address_encode(). The coder is then in use until the next drain. */
void tr_address_queue_add(struct tr_address_queue *queue, const uint16_t *sites,
                          const uint64_t *vaddrs, size_t naccesses);
void tr_address_queue_drain(struct tr_address_queue *queue);
void tr_address_queue_clear(struct tr_address_queue *queue);

#endif
