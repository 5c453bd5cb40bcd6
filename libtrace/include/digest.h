/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * The execution digest: a polynomial hash of the instructions that a thread ran, in order.
 * docs/trace-format.md specifies it, and no release may change it.
 */
#ifndef LIBTRACE_INCLUDE_DIGEST_H
#define LIBTRACE_INCLUDE_DIGEST_H

#include <stdint.h>
#include <string.h>

/* A prime, since modulo 2^64 some regular sequences collide whatever the base. */
#define TR_DIGEST_MODULUS ((UINT64_C(1) << 61) - 1)
#define TR_DIGEST_BASE UINT64_C(0x1b2c9e0f5a7d3c61)       /* of a sequence of instructions */
#define TR_DIGEST_INNER_BASE UINT64_C(0x0d4f6a83b1c7e925) /* of anything else */

/* digest * factor + term, not fully reduced. The digest is below 2^62, the others below 2^61. */
static inline uint64_t tr_digest_extend(uint64_t digest, uint64_t factor, uint64_t term)
{
    unsigned __int128 product = (unsigned __int128)digest * (factor << 3);
    uint64_t sum = (uint64_t)(product >> 64) + ((uint64_t)product >> 3) + term;
    return (sum & TR_DIGEST_MODULUS) + (sum >> 61);
}

static inline uint64_t tr_digest_reduce(uint64_t digest)
{
    return digest % TR_DIGEST_MODULUS;
}

#define TR_DIGEST_PADDED_NBYTES 16

/* The term of one instruction, whose bytes are padded with zeros. */
static inline uint64_t tr_digest_of_padded_insn(uint64_t vaddr, const uint8_t *padded,
                                                unsigned nbytes)
{
    const uint64_t six_bytes = (UINT64_C(1) << 48) - 1;
    uint64_t words[2];
    memcpy(words, padded, sizeof words);
    uint64_t digest = tr_digest_extend(nbytes, TR_DIGEST_INNER_BASE, vaddr & six_bytes);
    digest = tr_digest_extend(digest, TR_DIGEST_INNER_BASE, vaddr >> 48 | (words[0] << 32 >> 16));
    digest =
        tr_digest_extend(digest, TR_DIGEST_INNER_BASE, words[0] >> 32 | (words[1] << 48 >> 16));
    return tr_digest_reduce(tr_digest_extend(digest, TR_DIGEST_INNER_BASE, words[1] >> 16));
}

static inline uint64_t tr_digest_of_insn(uint64_t vaddr, const uint8_t *bytes, unsigned nbytes)
{
    uint8_t padded[TR_DIGEST_PADDED_NBYTES] = { 0 };
    return tr_digest_of_padded_insn(vaddr, memcpy(padded, bytes, nbytes), nbytes);
}

/* Adds the next thread to the digest of several, which starts at 0. */
static inline uint64_t tr_digest_add_thread(uint64_t digest, uint64_t thread_digest)
{
    return tr_digest_reduce(tr_digest_extend(digest, TR_DIGEST_INNER_BASE, thread_digest));
}

#endif
