/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "address_queue.h"

#include <string.h>

/* Together they stay in a core's own cache. */
#define BATCH_ACCESSES 4096
#define BATCH_COUNT 8

struct batch {
    size_t naccesses;
    uint16_t sites[BATCH_ACCESSES];
    uint64_t vaddrs[BATCH_ACCESSES];
};

struct tr_address_queue {
    struct tr_address_coder *coder;
    GMutex coding;
    _Atomic uint64_t nfilled, ncoded; /* batches so far */
    struct batch batches[BATCH_COUNT];
};

struct tr_address_queue *tr_address_queue_new(struct tr_address_coder *coder)
{
    struct tr_address_queue *queue = g_new0(struct tr_address_queue, 1);
    queue->coder = coder;
    g_mutex_init(&queue->coding);
    return queue;
}

void tr_address_queue_free(struct tr_address_queue *queue)
{
    g_mutex_clear(&queue->coding);
    g_free(queue);
}

/* While `coding` is held. */
static bool code_batch(struct tr_address_queue *queue, uint64_t nleft_waiting)
{
    if (queue->nfilled - queue->ncoded <= nleft_waiting)
        return false;
    struct batch *batch = &queue->batches[queue->ncoded % BATCH_COUNT];
    tr_address_encode(queue->coder, batch->sites, batch->vaddrs, batch->naccesses);
    batch->naccesses = 0;
    queue->ncoded++;
    return true;
}

bool tr_address_queue_help(struct tr_address_queue *queue)
{
    if (!g_mutex_trylock(&queue->coding))
        return queue->nfilled > queue->ncoded;
    bool helped = code_batch(queue, 0);
    g_mutex_unlock(&queue->coding);
    return helped;
}

/* A helper is done with a batch sooner than a sleeper would wake, so this does not sleep. */
static void close_batch(struct tr_address_queue *queue, uint64_t nleft_waiting)
{
    queue->nfilled++;
    while (queue->nfilled - queue->ncoded > nleft_waiting) {
        if (g_mutex_trylock(&queue->coding)) {
            code_batch(queue, nleft_waiting);
            g_mutex_unlock(&queue->coding);
        } else {
            g_thread_yield();
        }
    }
}

void tr_address_queue_put(struct tr_address_queue *queue, const uint16_t *sites,
                          const uint64_t *vaddrs, size_t naccesses)
{
    for (size_t done = 0, n; done < naccesses; done += n) {
        struct batch *batch = &queue->batches[queue->nfilled % BATCH_COUNT];
        n = MIN(naccesses - done, BATCH_ACCESSES - batch->naccesses);
        memcpy(batch->sites + batch->naccesses, sites + done, n * sizeof *sites);
        memcpy(batch->vaddrs + batch->naccesses, vaddrs + done, n * sizeof *vaddrs);
        batch->naccesses += n;
        if (batch->naccesses == BATCH_ACCESSES)
            close_batch(queue, BATCH_COUNT - 1);
    }
}

void tr_address_queue_drain(struct tr_address_queue *queue)
{
    close_batch(queue, 0);
}
