/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "address_queue.h"

#include <string.h>

#include "common/worker.h"

#define BUFFER_NACCESSES (1U << 16)
#define BUFFER_COUNT 16

struct buffer {
    uint64_t vaddrs[BUFFER_NACCESSES];
    uint16_t sites[BUFFER_NACCESSES];
};

static void encode(void *coder, const void *filled, size_t naccesses)
{
    const struct buffer *buffer = filled;
    tr_address_encode(coder, buffer->sites, buffer->vaddrs, naccesses);
}

void tr_address_queue_add(struct tr_address_queue *q, const uint16_t *sites, const uint64_t *vaddrs,
                          size_t naccesses)
{
    if (!q->worker)
        q->worker =
            tr_worker_new("addresses", BUFFER_COUNT, sizeof(struct buffer), encode, q->coder);
    for (size_t done = 0, n; done < naccesses; done += n) {
        struct buffer *buffer = tr_worker_buffer(q->worker);
        n = MIN(naccesses - done, BUFFER_NACCESSES - q->naccesses);
        memcpy(buffer->vaddrs + q->naccesses, vaddrs + done, n * sizeof *vaddrs);
        memcpy(buffer->sites + q->naccesses, sites + done, n * sizeof *sites);
        q->naccesses = (q->naccesses + n) % BUFFER_NACCESSES;
        if (!q->naccesses)
            tr_worker_hand_over(q->worker, BUFFER_NACCESSES);
    }
}

void tr_address_queue_drain(struct tr_address_queue *q)
{
    if (q->worker)
        tr_worker_drain(q->worker, q->naccesses);
    q->naccesses = 0;
}

void tr_address_queue_clear(struct tr_address_queue *q)
{
    tr_worker_free(q->worker);
}
