/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Codes the data accesses of a chunk's blocks, predicting each from its instruction's past. */
#ifndef LIBTRACE_CODEC_ACCESS_CODER_H
#define LIBTRACE_CODEC_ACCESS_CODER_H

#include "libtrace/format/tables.h"
#include "libtrace/include/accesses.h"

#define TR_BLOCK_MAX_ACCESSES (TR_BLOCK_MAX_LENGTH * TR_INSN_MAX_ACCESSES)

/* An access descriptor packs all of an access but its address and count. Bits 0 to 7 are `insn`. */
enum {
    TR_DESCRIPTOR_DESCENDS = 1 << 8,
    TR_DESCRIPTOR_KIND_SHIFT = 9,
    TR_DESCRIPTOR_NBYTES_SHIFT = 11,
    TR_DESCRIPTOR_REPEATS = 1 << 27, /* its count is not 1 */
};

/* Accesses as the writer takes them: a list for each part, which it can compare in bulk. */
struct tr_access_lists {
    uint32_t *descriptors;
    uint64_t *vaddrs;
    uint64_t *counts; /* read only where the descriptor has TR_DESCRIPTOR_REPEATS */
};

/* An unknown kind gives a size of 0, which the encoder refuses. */
static inline uint32_t tr_access_descriptor(const struct tr_access *access)
{
    if (access->kind > TR_ACCESS_MODIFY)
        return 0;
    return access->insn | access->descends * TR_DESCRIPTOR_DESCENDS |
           access->kind << TR_DESCRIPTOR_KIND_SHIFT | access->nbytes << TR_DESCRIPTOR_NBYTES_SHIFT |
           (access->count != 1) * TR_DESCRIPTOR_REPEATS;
}

/* Its count is 1. */
static inline struct tr_access tr_access_of_descriptor(uint32_t descriptor, uint64_t vaddr)
{
    uint16_t nbytes = (uint16_t)(descriptor >> TR_DESCRIPTOR_NBYTES_SHIFT);
    uint8_t kind = descriptor >> TR_DESCRIPTOR_KIND_SHIFT & TR_ACCESS_MODIFY;
    bool descends = descriptor & TR_DESCRIPTOR_DESCENDS;
    return (struct tr_access){ vaddr, 1, nbytes, kind, (uint8_t)descriptor, descends };
}

static inline struct tr_access tr_access_load(const struct tr_access_lists *lists, uint32_t index)
{
    uint32_t descriptor = lists->descriptors[index];
    struct tr_access access = tr_access_of_descriptor(descriptor, lists->vaddrs[index]);
    if (descriptor & TR_DESCRIPTOR_REPEATS)
        access.count = lists->counts[index];
    return access;
}

static inline void tr_access_store(const struct tr_access_lists *lists, uint32_t index,
                                   const struct tr_access *access)
{
    lists->descriptors[index] = tr_access_descriptor(access);
    lists->vaddrs[index] = access->vaddr;
    lists->counts[index] = access->count;
}

struct tr_access_coder;

/* Borrows `tables`, which may grow meanwhile. */
struct tr_access_coder *tr_access_coder_new(const struct tr_tables *tables);
void tr_access_coder_free(struct tr_access_coder *coder);
/* For one that has encoded. It is apart so that the library can leave out the encoder's thread. */
void tr_access_encoder_free(struct tr_access_coder *coder);

/*
 * Each start forgets all that was learned. The steps must be valid, and `first` is as in
 * struct tr_steps. Encoding returns false for accesses that break the rules of accesses.h.
 */
void tr_access_start_encoding(struct tr_access_coder *coder);
bool tr_access_encode(struct tr_access_coder *coder, const tr_step *steps, size_t nsteps,
                      const struct tr_access_lists *accesses, const uint32_t *first);
/* The payload, which lasts until the next finish. */
const struct tr_bytes *tr_access_finish_encoding(struct tr_access_coder *coder);

/* Borrows `payload` until the finish. */
void tr_access_start_decoding(struct tr_access_coder *coder, const struct tr_bytes *payload);
/*
 * Decodes steps while `room` leaves TR_BLOCK_MAX_ACCESSES to spare, and returns how many: 0 when
 * the payload is malformed.
 */
size_t tr_access_decode(struct tr_access_coder *coder, const tr_step *steps, size_t nsteps,
                        struct tr_access *accesses, size_t room, uint32_t *first);
/* False when bytes are left over. */
bool tr_access_finish_decoding(const struct tr_access_coder *coder);

#endif
