/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Tells the recorder where pages lie in physical memory. The interpreter tells of a page as it
 * accesses it, and translated code can reach only pages that were told of as its TLB took them.
 */
#define NEED_CPU_REG_SHORTCUTS 1
#include "bochs.h"

#include <glib.h>

#include "cpu/cpu.h"

#include "decoded.h"

extern "C" {
#include "bochs-instr/machine/emulator.h"
#include "bochs-instr/ring/events.h"
}

bool tb_logs_pages;

/* Only spares events. Code is told of in another way, so none of this outlasts a change of mapping.
 */
static struct {
    uint64_t vaddr, paddr, nflushes;
} told[4096];
static uint64_t nflushes = 1;

static uint64_t find_in_tables(uint64_t page)
{
    uint64_t paddr;
    return tb_emulator_translate(page, &paddr) ? paddr : TR_NO_PADDR;
}

void tb_tell_page(uint64_t vaddr)
{
    uint64_t page = LPFOf(vaddr);
    const bx_TLB_entry *entry = BX_DTLB_ENTRY_OF(page, 0);
    uint64_t paddr = entry->lpf == page ? entry->ppf : find_in_tables(page);
    auto &last = told[page / TB_PAGE_NBYTES % G_N_ELEMENTS(told)];
    if (last.vaddr == page && last.paddr == paddr && last.nflushes == nflushes)
        return;
    last = { page, paddr, nflushes };
    tb_ring_put_number(TB_NUMBER_PAGE, 0, page);
    tb_ring_put_number(TB_NUMBER_PAGE_PADDR, 0, paddr);
}

void tb_forget_told_pages()
{
    nflushes++;
}

void tb_tell_code_pages(uint64_t vaddr, unsigned nbytes)
{
    uint64_t first = LPFOf(vaddr), last = LPFOf(vaddr + nbytes - 1);
    tb_ring_put_number(TB_NUMBER_CODE_PADDR, 0, find_in_tables(first));
    tb_ring_put_number(TB_NUMBER_CODE_PADDR, 1, last == first ? TR_NO_PADDR : find_in_tables(last));
}
