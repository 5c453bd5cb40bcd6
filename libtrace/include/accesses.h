/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The data accesses of logged instructions. A trace that holds them has metadata mem=1. */
#ifndef LIBTRACE_INCLUDE_ACCESSES_H
#define LIBTRACE_INCLUDE_ACCESSES_H

#include "model.h"

#define TR_INSN_MAX_ACCESSES 256
#define TR_PAGE_BITS 12
#define TR_PAGE_NBYTES (UINT64_C(1) << TR_PAGE_BITS)

/* They come as struct tr_batch_access says. For physical addresses, see struct tr_steps. */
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
