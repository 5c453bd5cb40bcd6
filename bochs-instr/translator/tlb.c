/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "tlb.h"

#include <string.h>

#define SEVERAL_WRITERS UINT32_MAX
#define REGION_SHIFT 22
/* An aligned access is not checked for the lowest bits of its page's number. */
#define NPAGES_TAKEN_FOR_FIRST 64

static unsigned region_of(uint64_t vaddr)
{
    return (vaddr >> REGION_SHIFT << 1 | vaddr >> 63) % TB_LARGE_NREGIONS;
}

/* Zero is the tag of page 0, which an access can end in only from a few indexes. */
static uint64_t void_tag(unsigned index)
{
    bool is_near_zero = (index + 1) % TB_TLB_NENTRIES <= NPAGES_TAKEN_FOR_FIRST;
    return is_near_zero ? (uint64_t)TB_TLB_NENTRIES / 2 << TB_PAGE_SHIFT : 0;
}

static void drop(struct tb_tlb *tlb, unsigned index)
{
    tlb->read_tags[index] = tlb->write_tags[index] = void_tag(index);
}

void tb_tlb_init(struct tb_tlb *tlb)
{
    for (unsigned n = 0; n <= NPAGES_TAKEN_FOR_FIRST; n++)
        drop(tlb, (n - 1) % TB_TLB_NENTRIES);
}

static void note_writer(struct tb_tlb *tlb, unsigned index, uint32_t frame)
{
    uint32_t *writer = &tlb->writers[frame];
    unsigned other = *writer - 1;
    bool has_other =
        *writer == SEVERAL_WRITERS || (*writer && other != index && tlb->frames[other] == frame &&
                                       tlb->write_tags[other] != void_tag(other));
    *writer = has_other ? SEVERAL_WRITERS : index + 1;
}

void tb_tlb_map(struct tb_tlb *tlb, const struct tb_mapping *mapping)
{
    uint64_t vaddr = mapping->vaddr, size_mask = mapping->size_mask;
    /* A 32-bit stack pointer could wrap around here, and would not move by a constant. */
    if ((vaddr | TB_PAGE_MASK) == UINT32_MAX)
        return;
    unsigned index = tb_tlb_index_of(vaddr);
    tlb->read_tags[index] = -vaddr;
    tlb->write_tags[index] = mapping->is_writable ? -vaddr : void_tag(index);
    tlb->to_host[index] = (uintptr_t)mapping->host - vaddr;
    tlb->frames[index] = tb_frame_of(mapping->paddr);
    if (mapping->is_writable)
        note_writer(tlb, index, tlb->frames[index]);

    struct tb_tlb_list *list = mapping->is_global ? &tlb->global : &tlb->local;
    if (!list->holds[index])
        list->indexes[list->length++] = index;
    list->holds[index] = true;
    if (size_mask > TB_PAGE_MASK)
        for (uint64_t offset = 0; offset <= size_mask; offset += 1U << REGION_SHIFT)
            list->has_large[region_of((vaddr & ~size_mask) + offset)] = true;
}

static void flush_list(struct tb_tlb *tlb, struct tb_tlb_list *list)
{
    if (list->length)
        memset(list->has_large, 0, sizeof list->has_large);
    for (; list->length; list->length--) {
        drop(tlb, list->indexes[list->length - 1]);
        list->holds[list->indexes[list->length - 1]] = false;
    }
}

void tb_tlb_flush(struct tb_tlb *tlb, bool global_too)
{
    flush_list(tlb, &tlb->local);
    if (global_too)
        flush_list(tlb, &tlb->global);
}

void tb_tlb_flush_page(struct tb_tlb *tlb, uint64_t vaddr)
{
    if (tlb->local.has_large[region_of(vaddr)])
        flush_list(tlb, &tlb->local);
    if (tlb->global.has_large[region_of(vaddr)])
        flush_list(tlb, &tlb->global);
    if (tlb->read_tags[tb_tlb_index_of(vaddr)] == -(vaddr & ~TB_PAGE_MASK))
        drop(tlb, tb_tlb_index_of(vaddr));
}

void tb_tlb_forbid_writes(struct tb_tlb *tlb, uint64_t paddr)
{
    uint32_t writer = tlb->writers[tb_frame_of(paddr)];
    if (!writer)
        return;
    if (writer == SEVERAL_WRITERS)
        tb_tlb_flush(tlb, true);
    else
        tlb->write_tags[writer - 1] = void_tag(writer - 1);
    tlb->writers[tb_frame_of(paddr)] = 0;
}
