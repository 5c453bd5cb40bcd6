/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Notes registers as a probed instruction starts. The superblock goes on, so no tick moves. */
#define NEED_CPU_REG_SHORTCUTS 1
#include "bochs.h"

#include <glib.h>
#include <unordered_map>

#include "cpu/cpu.h"

#include "decoded.h"

extern "C" {
#include "bochs-instr/machine/guest_memory.h"
#include "bochs-instr/ring/events.h"
#include "common/probe.h"
}

static std::unordered_map<uint64_t, uint32_t> sources_by_vaddr;
static struct probed {
    BxExecutePtr_tR handler; /* which may be another hook's */
    uint32_t sources;
} * by_slot;

void tb_emulator_probe(uint64_t vaddr, uint32_t sources)
{
    uint32_t &known = sources_by_vaddr[vaddr];
    /* A process that is not recorded may have run this code already. */
    if (sources & ~known && BX_CPU(0)->iCache.numEntries)
        BX_CPU(0)->iCache.flushICacheEntries();
    known |= sources;
    if (!by_slot)
        by_slot = g_new0(probed, TB_SLOT_COUNT);
}

/* By System V's conventions. The guest must not notice, so a page that is absent is not faulted in.
 */
static bool read_argument(unsigned nth, uint64_t *value)
{
    static const unsigned registers[] = { BX_64BIT_REG_RDI, BX_64BIT_REG_RSI, BX_64BIT_REG_RDX,
                                          BX_64BIT_REG_RCX, BX_64BIT_REG_R8,  BX_64BIT_REG_R9 };
    const unsigned nbytes = sizeof(uint32_t);
    *value = BX_CPU(0)->gen_reg[registers[nth]].rrx;
    return BX_CPU_C::long64_mode() ||
           tb_guest_read(BX_CPU_C::get_laddr(BX_SEG_REG_SS, ESP + (nth + 1) * nbytes), value,
                         nbytes);
}

static void put_register(unsigned source)
{
    uint64_t value = PREV_RIP;
    if (source < TR_SOURCE_IP)
        value = BX_CPU(0)->gen_reg[source].rrx;
    else if (source == TR_SOURCE_FLAGS)
        value = BX_CPU_C::read_eflags() & ~EFlagsRFMask;
    if (source < TR_SOURCE_ARGUMENT || read_argument(source - TR_SOURCE_ARGUMENT, &value))
        tb_ring_put_number(TB_NUMBER_REGISTER, source, value);
}

static void run_probed(bxInstruction_c *i)
{
    const probed &at = by_slot[TB_SLOT(i)];
    if (tb_hooks.running) {
        for (uint32_t left = at.sources; left; left &= left - 1)
            put_register(__builtin_ctz(left));
        tb_ring_put_number(BX_CPU_C::long64_mode() ? TB_NUMBER_PROBE_64 : TB_NUMBER_PROBE_32,
                           i->position - 1, BX_CPU_C::get_laddr(BX_SEG_REG_CS, PREV_RIP));
    }
    at.handler(i);
}

void tb_watch_probe(bxInstruction_c *i, uint64_t vaddr)
{
    if (!by_slot || !USER_PL)
        return;
    auto found = sources_by_vaddr.find(vaddr);
    if (found == sources_by_vaddr.end())
        return;
    by_slot[TB_SLOT(i)] = { i->execute1, found->second };
    i->execute1 = run_probed;
}
