/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The data accesses of logged instructions. A trace that holds them has metadata mem=1. */
#ifndef LIBTRACE_INCLUDE_ACCESSES_H
#define LIBTRACE_INCLUDE_ACCESSES_H

#include <stdbool.h>
#include <stdint.h>

#define TR_INSN_MAX_ACCESSES 256
#define TR_PAGE_BITS 12
#define TR_PAGE_NBYTES (UINT64_C(1) << TR_PAGE_BITS)
#define TR_NO_PADDR UINT64_MAX

/* A set: a read-modify-write is one access, with both bits. A software prefetch has neither. */
enum tr_access_kind { TR_ACCESS_PREFETCH, TR_ACCESS_READ, TR_ACCESS_WRITE, TR_ACCESS_MODIFY };

/*
 * An instruction's accesses come in the order in which it made them. One may cross a page.
 * A REP has one for each of its operands, all with the same `count`: its first iteration made
 * each of them in turn, then its second, and so on. A REP that did not iterate has none.
 * Each of its pages has a physical address of its own: see `pages` in struct tr_steps.
 */
struct tr_access {
    uint64_t vaddr; /* linear; of the first iteration */
    uint64_t count; /* 1 but for a REP */
    uint16_t nbytes;
    uint8_t kind;  /* enum tr_access_kind */
    uint8_t insn;  /* the index in its block of the instruction that made it */
    bool descends; /* each iteration lies below the last */
};

static inline uint64_t tr_access_vaddr(const struct tr_access *access, uint64_t iteration)
{
    uint64_t distance = iteration * access->nbytes;
    return access->descends ? access->vaddr - distance : access->vaddr + distance;
}

/* All its iterations together cover `count` * `nbytes` bytes from here. */
static inline uint64_t tr_access_lowest_vaddr(const struct tr_access *access)
{
    return tr_access_vaddr(access, access->descends ? access->count - 1 : 0);
}

#endif
