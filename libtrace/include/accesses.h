/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The data accesses of logged instructions. A trace that holds them has the fact mem=1. */
#ifndef LIBTRACE_INCLUDE_ACCESSES_H
#define LIBTRACE_INCLUDE_ACCESSES_H

#include <stdbool.h>
#include <stdint.h>

#define TR_INSN_MAX_ACCESSES 256

/* A set: a read-modify-write is one access, with both bits. */
enum tr_access_kind { TR_ACCESS_READ = 1, TR_ACCESS_WRITE, TR_ACCESS_MODIFY };

/*
 * An instruction's accesses come in the order in which it made them. One may cross a page.
 * A REP has one for each of its operands, all with the same `count`: its first iteration made
 * each of them in turn, then its second, and so on. A REP that did not iterate has none.
 */
struct tr_access {
    uint64_t vaddr; /* linear; of the first iteration */
    uint64_t count; /* 1 but for a REP */
    uint16_t nbytes;
    uint8_t kind;  /* enum tr_access_kind */
    uint8_t insn;  /* the place in its run of the instruction that made it, from 0 */
    bool descends; /* each iteration lies below the last */
};

static inline uint64_t tr_access_vaddr(const struct tr_access *access, uint64_t iteration)
{
    uint64_t distance = iteration * access->nbytes;
    return access->descends ? access->vaddr - distance : access->vaddr + distance;
}

/* A shape is all of an access but its address and count. Its lowest byte is the instruction. */
enum {
    TR_DESCRIPTOR_DESCENDS = 1 << 8,
    TR_DESCRIPTOR_KIND_SHIFT = 9,
    TR_DESCRIPTOR_NBYTES_SHIFT = 11,
    TR_DESCRIPTOR_REPEATS = 1 << 27, /* its count is not 1 */
};

/* Accesses as the writer takes them, with a list for each part, so that it compares them in bulk.
 */
struct tr_access_lists {
    uint32_t *descriptors;
    uint64_t *vaddrs;
    uint64_t *counts; /* read only where the shape repeats */
};

static inline uint32_t tr_access_descriptor(const struct tr_access *access)
{
    return access->insn | access->descends * TR_DESCRIPTOR_DESCENDS |
           (access->kind & TR_ACCESS_MODIFY) << TR_DESCRIPTOR_KIND_SHIFT |
           access->nbytes << TR_DESCRIPTOR_NBYTES_SHIFT |
           (access->count != 1) * TR_DESCRIPTOR_REPEATS;
}

/* Its count is 1. */
static inline struct tr_access tr_access_of_descriptor(uint32_t descriptor, uint64_t vaddr)
{
    return (struct tr_access){ .vaddr = vaddr,
                               .count = 1,
                               .nbytes = (uint16_t)(descriptor >> TR_DESCRIPTOR_NBYTES_SHIFT),
                               .kind = (uint8_t)(descriptor >> TR_DESCRIPTOR_KIND_SHIFT &
                                                 TR_ACCESS_MODIFY),
                               .insn = (uint8_t)descriptor,
                               .descends = (descriptor & TR_DESCRIPTOR_DESCENDS) != 0 };
}

static inline void tr_access_store(const struct tr_access_lists *lists, uint32_t index,
                                   const struct tr_access *access)
{
    lists->descriptors[index] = tr_access_descriptor(access);
    lists->vaddrs[index] = access->vaddr;
    lists->counts[index] = access->count;
}

#endif
