/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The stress mode: between chains, changes at random all that docs/timing.md says cannot show. */
#define NEED_CPU_REG_SHORTCUTS 1
#include "bochs.h"

#include <glib.h>
#include <random>

#include "cpu/cpu.h"

extern "C" {
#include "bochs-instr/machine/emulator.h"
#include "bochs-instr/module/module.h"
}

/* Not rand(), which the guest's RDRAND draws on. */
static uint32_t below(uint32_t limit)
{
    static std::mt19937_64 generator(tb_module_stress_seed());
    return generator() % limit;
}

static bool once_in(uint32_t nchains)
{
    return below(nchains) == 0;
}

/* Each order of magnitude is about as likely. */
static uint32_t any_size_below(uint32_t limit)
{
    return below(limit) >> below(g_bit_storage(limit));
}

/* TLB_flush() would also disarm MONITOR, which the guest can see. */
static void flush_tlbs(BX_CPU_C *cpu)
{
    BX_CPU_C::invalidate_prefetch_q();
    BX_CPU_C::invalidate_stack_cache();
    cpu->DTLB.flush();
    cpu->ITLB.flush();
    cpu->iCache.forgetMappings();
    tb_hook_tlb_flush(true);
}

/* As if code had once been decoded from a page that now holds data. */
static void stamp_data_page(BX_CPU_C *cpu)
{
    const bx_TLB_entry &entry = cpu->DTLB.entry[below(G_N_ELEMENTS(cpu->DTLB.entry))];
    if (!entry.valid())
        return;
    pageWriteStampTable.markICacheMask(entry.ppf, UINT32_MAX);
    BX_CPU_C::invalidate_stack_cache();
}

static void shorten_ring_buffer()
{
    ptrdiff_t room = tb_ring.full - tb_ring.next;
    if (room > 0)
        tb_ring.full = tb_ring.next + any_size_below(room);
}

/* The dearer a change is to recover from, the rarer it is. */
void tb_hook_stress()
{
    BX_CPU_C *cpu = BX_CPU(0);
    tb_hooks.chain_max_ticks = 1 + any_size_below(TB_CHAIN_MAX_TICKS);
    tb_hooks.bulk_max_iterations = any_size_below(TB_PAGE_NBYTES);
    if (once_in(16))
        stamp_data_page(cpu);
    if (once_in(64))
        cpu->iCache.breakLinks();
    if (once_in(64))
        shorten_ring_buffer();
    if (once_in(256))
        flush_tlbs(cpu);
    if (once_in(8192))
        cpu->iCache.flushICacheEntries();
    if (once_in(16384)) {
        cpu->info("the stress mode flushes all decoded code");
        flushICaches();
    }
}
