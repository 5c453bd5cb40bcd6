/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The TLB may forget anything, but must never allow what has been taken away. */
#include <glib.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

#include "bochs-instr/translator/tlb.h"

#define NPAGES 48
#define NFRAMES 12

struct page {
    struct tb_mapping mapping;
    bool may_read, may_write;
};

/* As translated code checks it. */
static bool hits(const uint64_t *tags, uint64_t vaddr, unsigned nbytes)
{
    return tags[tb_tlb_index_of(vaddr)] + vaddr + nbytes - 1 <= TB_PAGE_MASK;
}

/* Some share an index, some a large page, and some lie around address 0. */
static struct tb_mapping mapping_of(unsigned nth)
{
    static const struct {
        uint64_t vaddr, size_mask;
        bool is_global;
    } areas[] = {
        { 0, 0xfff, false },
        { 0xffffffffffffa000, 0xfff, true },
        { 0x10000000, 0xfff, false },
        { 0x7f0000200000, 0x1fffff, false },
        { 0xffff888000000000, 0x1fffff, true },
        { 0xffff888040000000, 0x3fffffff, true },
        { 0x7fffffff9000, 0xfff, false },
        { 0xffffc90000000000, 0xfff, true },
    };
    unsigned area = nth % G_N_ELEMENTS(areas);
    uint64_t stride = areas[area].size_mask > 0xfff ? (areas[area].size_mask + 1) / 8 : 0x1000;
    return (struct tb_mapping){ .vaddr = areas[area].vaddr + nth / G_N_ELEMENTS(areas) * stride,
                                .size_mask = areas[area].size_mask,
                                .is_global = areas[area].is_global };
}

static void map(struct tb_tlb *tlb, struct page *page, GRand *rand)
{
    struct tb_mapping *mapping = &page->mapping;
    mapping->paddr = (uint64_t)g_rand_int_range(rand, 0, NFRAMES) << TB_PAGE_SHIFT;
    mapping->host = (uint8_t *)(uintptr_t)(0x40000000 + mapping->paddr);
    page->may_read = true;
    page->may_write = mapping->is_writable = g_rand_boolean(rand);
    tb_tlb_map(tlb, mapping);
    assert_true(hits(tlb->read_tags, mapping->vaddr + TB_PAGE_MASK - 7, 8));
    assert_int_equal(hits(tlb->write_tags, mapping->vaddr, 1), page->may_write);
}

static void change(struct tb_tlb *tlb, struct page *pages, GRand *rand)
{
    enum { FLUSH, FLUSH_GLOBAL_TOO, FLUSH_PAGE, FORBID_WRITES, NCHOICES = 24 };
    struct page *chosen = &pages[g_rand_int_range(rand, 0, NPAGES)];
    int choice = g_rand_int_range(rand, 0, NCHOICES);
    if (choice <= FLUSH_GLOBAL_TOO)
        tb_tlb_flush(tlb, choice);
    else if (choice == FLUSH_PAGE)
        tb_tlb_flush_page(tlb, chosen->mapping.vaddr + 123);
    else if (choice == FORBID_WRITES)
        tb_tlb_forbid_writes(tlb, chosen->mapping.paddr);
    else
        map(tlb, chosen, rand);
    for (struct page *page = pages; page < pages + NPAGES; page++) {
        const struct tb_mapping *mapping = &page->mapping;
        if (choice == FLUSH_GLOBAL_TOO || (choice == FLUSH && !mapping->is_global) ||
            (choice == FLUSH_PAGE &&
             (mapping->vaddr ^ chosen->mapping.vaddr) <= mapping->size_mask))
            page->may_read = page->may_write = false;
        if (choice == FORBID_WRITES && mapping->paddr == chosen->mapping.paddr)
            page->may_write = false;
    }
}

static void check(const struct tb_tlb *tlb, const struct page *page)
{
    uint64_t vaddr = page->mapping.vaddr;
    assert_true(page->may_write || !hits(tlb->write_tags, vaddr, 1));
    assert_false(hits(tlb->read_tags, vaddr + TB_PAGE_MASK, 2));
    if (!hits(tlb->read_tags, vaddr, 1))
        return;
    assert_true(page->may_read);
    assert_int_equal(vaddr + tlb->to_host[tb_tlb_index_of(vaddr)], (uintptr_t)page->mapping.host);
}

static void allows_only_what_is_still_mapped(void **state)
{
    (void)state;
    g_autoptr(GRand) rand = g_rand_new_with_seed(1);
    g_autofree struct tb_tlb *tlb = g_new0(struct tb_tlb, 1);
    struct page pages[NPAGES];
    for (unsigned n = 0; n < NPAGES; n++)
        pages[n] = (struct page){ mapping_of(n), false, false };
    tb_tlb_init(tlb);
    for (unsigned step = 0; step < 20000; step++) {
        for (unsigned n = 0; n < NPAGES; n++)
            check(tlb, &pages[n]);
        change(tlb, pages, rand);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = { cmocka_unit_test(allows_only_what_is_still_mapped) };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
