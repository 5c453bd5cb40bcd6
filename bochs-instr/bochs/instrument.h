/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * The hooks that Bochs compiles in. None runs for each instruction: a superblock ("trace" to Bochs)
 * is described once, and each pass stores one event. patches/ adds those marked "patched in".
 */
#ifndef BOCHS_INSTR_BOCHS_INSTRUMENT_H
#define BOCHS_INSTR_BOCHS_INSTRUMENT_H

extern "C" {
#include "bochs-instr/ring/ring.h"
}

class bxInstruction_c;

struct tb_hook_state {
    uintptr_t wanted;  /* all ones while the running code is recorded, else 0 */
    uintptr_t running; /* the first instruction of the recorded superblock that runs, or 0 */
    bool accesses;     /* data addresses are recorded; set before the guest runs */
    bool kernel;       /* likewise: so is the kernel's code */
    bool translates;   /* likewise */

    /* Only stress.cc changes these, and the guest cannot tell. */
    bool stressed;
    uint32_t chain_max_ticks = TB_CHAIN_MAX_TICKS;
    uint32_t bulk_max_iterations = UINT32_MAX;
};
extern tb_hook_state tb_hooks;

void tb_hook_init();
void tb_hook_find_firmware();
bool tb_hook_passes_over_line(const char *where, int *nparams, char *params[]);
void tb_hook_start();
void tb_hook_end();
void tb_hook_reset();
void tb_hook_halt();
void tb_hook_cr3_written();
void tb_hook_port_written(uint16_t port, uint32_t value);
void tb_hook_stress();
void tb_hook_decode_start();
void tb_hook_opcode(bxInstruction_c *i, const uint8_t *bytes, unsigned nbytes);
void tb_hook_decode_end(bxInstruction_c *first);
void tb_hook_cut();
void tb_hook_repeat(uint64_t iterations);
void tb_hook_repeat_bulk(bool copies, uint64_t source, uint64_t destination, unsigned nbytes,
                         uint64_t iterations);
void tb_hook_access(uint64_t vaddr, unsigned nbytes, unsigned rw);
void tb_hook_exception(unsigned vector);
void tb_hook_hardware_interrupt();
void tb_hook_interrupt();
void tb_hook_far_branch_start();
void tb_hook_far_branch(bxInstruction_c *i);
void tb_hook_chain_head(bxInstruction_c *first);
void tb_hook_tlb_flush(bool global_too);
void tb_hook_tlb_flush_page(uint64_t vaddr);
void tb_hook_page_holds_code(uint64_t paddr);
void tb_hook_store_to_code(uint64_t paddr, uint32_t lines);
void tb_hook_code_flush();

/* An instruction's slot is its offset in Bochs's pool, in units smaller than one instruction. */
#define TB_SLOT_HEAD(i)                                                                            \
    (uint32_t(uintptr_t(i) - uintptr_t(BX_CPU(0)->iCache.mpool)) & -(1U << TB_EVENT_KIND_BITS))

#define TB_SLOT(i) (TB_SLOT_HEAD(i) >> TB_EVENT_KIND_BITS)

#define TB_PUT_EXIT(i, taken, sp)                                                                  \
    do {                                                                                           \
        if (tb_hooks.running) {                                                                    \
            tb_hooks.running = 0;                                                                  \
            tb_ring_put_exit(TB_SLOT(i), taken, sp);                                               \
        }                                                                                          \
    } while (0)
#define TB_SP (BX_CPU(0)->gen_reg[BX_64BIT_REG_RSP].rrx)

/*
 * The access hooks are not told the instruction, so its index and style are looked up by the
 * superblock's first slot and the instruction's byte offset in the superblock.
 */
#define TB_DETAILS_PER_SLOT (TR_INSN_MAX_NBYTES + 1)
extern uint8_t tb_details[TB_SLOT_COUNT * TB_DETAILS_PER_SLOT];
#define TB_DETAIL_INDEX(first, offset)                                                             \
    ((uintptr_t(first) - uintptr_t(BX_CPU(0)->iCache.mpool)) /                                     \
         ((1U << TB_EVENT_KIND_BITS) / TB_DETAILS_PER_SLOT) +                                      \
     (offset))
#define TB_RUNNING_INDEX                                                                           \
    TB_DETAIL_INDEX(tb_hooks.running, uint16_t(BX_CPU(0)->prev_rip - BX_CPU(0)->trace_rip))

/* `rw` is BX_READ, BX_WRITE or BX_RW. */
static inline __attribute__((always_inline)) void tb_put_access(uint32_t detail, uint64_t vaddr,
                                                                unsigned nbytes, unsigned rw)
{
    const unsigned kind = rw + (rw < 2);
    detail |= kind << TB_DETAIL_KIND_SHIFT | nbytes << TB_DETAIL_NBYTES_SHIFT;
#ifdef __x86_64__
    /* The recorder's core read these events last, so each cache line has to be claimed back. */
    const unsigned prefetch_nwords = 192;
    asm("prefetchw %a0" : : "p"(tb_ring.next + prefetch_nwords));
#endif
    tb_ring_put_unchecked(TB_EVENT_HEAD(TB_EVENT_ACCESS, detail), vaddr);
}

/* Returns false for an access that is left to tb_hook_access(). */
static inline __attribute__((always_inline)) bool
tb_put_plain_access(uint32_t detail, uint64_t vaddr, unsigned nbytes, unsigned rw)
{
    if (__builtin_expect(detail > TB_DETAIL_INSN_MASK || tb_ring.next >= tb_ring.full, false))
        return false;
    tb_put_access(detail, vaddr, nbytes, rw);
    return true;
}

/* Patched in. */
#define BX_INSTR_PASSES_OVER_LINE tb_hook_passes_over_line
#define BX_INSTR_START() tb_hook_start()
#define BX_INSTR_DECODE_START() tb_hook_decode_start()
#define BX_INSTR_DECODE_END(first) tb_hook_decode_end(first)
#define BX_INSTR_CHAIN_START() (tb_ring.next > tb_ring.full ? tb_ring_flush() : void())
#define BX_INSTR_CHAIN_HEAD(first) (tb_hooks.translates ? tb_hook_chain_head(first) : void())
#define BX_INSTR_TLB_FLUSH(global_too) tb_hook_tlb_flush(global_too)
#define BX_INSTR_TLB_FLUSH_PAGE(vaddr) tb_hook_tlb_flush_page(vaddr)
#define BX_INSTR_PAGE_HOLDS_CODE(paddr) tb_hook_page_holds_code(paddr)
#define BX_INSTR_STORE_TO_CODE(paddr, lines) tb_hook_store_to_code(paddr, lines)
#define BX_INSTR_CODE_FLUSH() tb_hook_code_flush()
#define BX_INSTR_CHAIN_LIMIT() tb_hooks.chain_max_ticks
#define BX_INSTR_CHAIN_END() (unlikely(tb_hooks.stressed) ? tb_hook_stress() : void())
#define BX_INSTR_BULK_LIMIT() tb_hooks.bulk_max_iterations
#define BX_INSTR_TRACE_ENTER(first) (tb_hooks.running = uintptr_t(first) & tb_hooks.wanted)
#define BX_INSTR_TRACE_EXIT(i) TB_PUT_EXIT(i, false, TB_SP)
#define BX_INSTR_WATCHES_ACCESSES(user) (tb_hooks.accesses && ((user) || tb_hooks.kernel))
#define BX_INSTR_QUICK_ACCESS(vaddr, nbytes, rw)                                                   \
    (!tb_hooks.running || tb_put_plain_access(tb_details[TB_RUNNING_INDEX], vaddr, nbytes, rw))
#define BX_INSTR_FAR_BRANCH_START() tb_hook_far_branch_start()
#define BX_INSTR_REPEAT_SUSPENDED() tb_hook_cut()
#define BX_INSTR_REPEAT_BULK(copies, source, destination, size, count)                             \
    (tb_hooks.running ? tb_hook_repeat_bulk(copies, source, destination, size, count) : void())
#define BX_INSTR_TRACE_END(mark) BX_INSTR_TRACE_EXIT((mark)-1)

/* Bochs's own. The branch hooks expand inside the instruction's handler, where `i` is in scope. */
#define BX_INSTR_INIT_ENV() (tb_hook_find_firmware(), tb_hook_init())
#define BX_INSTR_EXIT_ENV() tb_hook_end()
#define BX_INSTR_RESET(cpu, type) tb_hook_reset()
#define BX_INSTR_HLT(cpu) tb_hook_halt()
#define BX_INSTR_MWAIT(cpu, address, length, flags)
#define BX_INSTR_OPCODE(cpu, i, bytes, nbytes, is32, is64) tb_hook_opcode(i, bytes, nbytes)
#define BX_INSTR_CNEAR_BRANCH_TAKEN(cpu, from, to) TB_PUT_EXIT(i, true, TB_SP)
#define BX_INSTR_FAR_BRANCH(cpu, what, from_cs, from, to_cs, to) tb_hook_far_branch(i)
#define BX_INSTR_EXCEPTION(cpu, vector, error_code) tb_hook_exception(vector)
#define BX_INSTR_HWINTERRUPT(cpu, vector, cs, ip) tb_hook_hardware_interrupt()
#define BX_INSTR_INTERRUPT(cpu, vector) tb_hook_interrupt()
#define BX_INSTR_REPEAT_ITERATION(cpu, i) (tb_hooks.running ? tb_hook_repeat(1) : void())
#define BX_INSTR_TLB_CNTRL(cpu, what, value)                                                       \
    ((what) == BX_INSTR_MOV_CR3 ? tb_hook_cr3_written() : void())
#define BX_INSTR_LIN_ACCESS(cpu, vaddr, paddr, nbytes, type, rw)                                   \
    (unlikely(tb_hooks.accesses) && tb_hooks.running ? tb_hook_access(vaddr, nbytes, rw) : void())
#define BX_INSTR_OUTP(port, length, value) tb_hook_port_written(port, value)

#define BX_INSTR_INITIALIZE(...)
#define BX_INSTR_EXIT(...)
#define BX_INSTR_DEBUG_PROMPT(...)
#define BX_INSTR_DEBUG_CMD(...)
#define BX_INSTR_CNEAR_BRANCH_NOT_TAKEN(...)
#define BX_INSTR_UCNEAR_BRANCH(...)
#define BX_INSTR_CLFLUSH(...)
#define BX_INSTR_CACHE_CNTRL(...)
#define BX_INSTR_PREFETCH_HINT(...)
#define BX_INSTR_BEFORE_EXECUTION(...)
#define BX_INSTR_AFTER_EXECUTION(...)
#define BX_INSTR_PHY_ACCESS(...)
#define BX_INSTR_INP(...)
#define BX_INSTR_INP2(...)
#define BX_INSTR_WRMSR(...)
#define BX_INSTR_VMEXIT(...)

#endif
