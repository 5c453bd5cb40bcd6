/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * The table by which translated code reaches guest memory. An entry is only ever copied from the
 * emulator's TLB, so an access that hits has nothing left to do but move its bytes.
 */
#ifndef BOCHS_INSTR_TRANSLATOR_TLB_H
#define BOCHS_INSTR_TRANSLATOR_TLB_H

#include "translator.h"

#define TB_PAGE_SHIFT 12
#define TB_PAGE_MASK ((UINT64_C(1) << TB_PAGE_SHIFT) - 1)
#define TB_TLB_NENTRIES (1U << 16)
/* Bochs tells the pages that hold code apart by 20 bits. */
#define TB_FRAME_COUNT (1U << 20)
#define TB_LARGE_NREGIONS (1U << 13)

/* Indexed by the low bits of the page's number. */
struct tb_tlb {
    /* A tag is minus the page's address. One that matches no address of its index is void. */
    uint64_t read_tags[TB_TLB_NENTRIES], write_tags[TB_TLB_NENTRIES];
    uint64_t to_host[TB_TLB_NENTRIES]; /* what to add to an address */

    /* The rest is private. */
    uint32_t frames[TB_TLB_NENTRIES];
    struct tb_tlb_list {
        unsigned length;
        uint16_t indexes[TB_TLB_NENTRIES];
        bool holds[TB_TLB_NENTRIES];
        bool has_large[TB_LARGE_NREGIONS]; /* by a hash of the address */
    } local, global;
    uint32_t writers[TB_FRAME_COUNT]; /* 1 + the index of the entry that may write the frame */
};

static inline bool tb_is_same_page(uint64_t a, uint64_t b)
{
    return (a ^ b) <= TB_PAGE_MASK;
}

static inline unsigned tb_tlb_index_of(uint64_t vaddr)
{
    return (vaddr >> TB_PAGE_SHIFT) % TB_TLB_NENTRIES;
}

static inline uint32_t tb_frame_of(uint64_t paddr)
{
    return (paddr >> TB_PAGE_SHIFT) % TB_FRAME_COUNT;
}

/* For one that is all zeros. */
void tb_tlb_init(struct tb_tlb *tlb);
void tb_tlb_map(struct tb_tlb *tlb, const struct tb_mapping *mapping);
void tb_tlb_flush(struct tb_tlb *tlb, bool global_too);
/* As INVLPG: all of a large page goes. */
void tb_tlb_flush_page(struct tb_tlb *tlb, uint64_t vaddr);
void tb_tlb_forbid_writes(struct tb_tlb *tlb, uint64_t paddr);

#endif
