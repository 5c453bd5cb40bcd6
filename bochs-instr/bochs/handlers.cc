/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Handlers that take the place of Bochs's own, for marks, PAUSE and reads of the clock.
 */
#define NEED_CPU_REG_SHORTCUTS 1
#include "bochs.h"

#include "cpu/cpu.h"
#include "cpu/decoder/ia_opcodes.h"

#include "decoded.h"

extern "C" {
#include "bochs-instr/module/marks.h"
}

static tb_mark_insn running_insn(const bxInstruction_c *i)
{
    return { BX_CPU_C::get_laddr(BX_SEG_REG_CS, PREV_RIP),
             i->ilen(),
             tb_code_bits(),
             RAX,
             RBX,
             RCX,
             RDX,
             RDI,
             tb_hooks.running != 0 };
}

void tb_run_original(bxInstruction_c *i)
{
    bxInstruction_c original = *i;
    BX_CPU_C::assignHandler(&original, BX_CPU(0)->fetchModeMask);
    original.execute1(i);
}

/* A no-op has no use for its operand fields, so they keep what was decoded. */
static void run_own_mark(bxInstruction_c *i)
{
    tb_mark_insn insn = running_insn(i);
    tb_marks_run_own(&insn, i->dst(), int32_t(i->Id()));
    BX_INSTR_TRACE_EXIT(i);
    BX_COMMIT_INSTRUCTION(i);
    BX_CPU_C::linkTrace(i);
}

/* None of these instructions can fault, so an exit event always follows a mark's events. */
static void run_foreign_mark(bxInstruction_c *i)
{
    tb_mark_insn insn = running_insn(i);
    if (tb_marks_run_foreign(&insn))
        BX_CPU(0)->async_event |= BX_ASYNC_EVENT_STOP_TRACE;
    tb_run_original(i);
}

/* A tick is a nanosecond. Those of the latest instructions have not reached the clock yet. */
void tb_put_clock_read(uint64_t sp)
{
    BX_CPU_C *cpu = BX_CPU(0);
    tb_ring_put(TB_EVENT_HEAD(TB_EVENT_CLOCK, sp),
                cpu->get_TSC() + cpu->get_icount() - cpu->get_icount_last_sync());
}

/* It is the last of its superblock, so its handler comes back here unless it faults. */
static void run_clock_read(bxInstruction_c *i)
{
    bool is_recorded = tb_hooks.running;
    tb_run_original(i);
    if (is_recorded)
        tb_put_clock_read(TB_SP);
}

static void run_pause(bxInstruction_c *i)
{
    if (tb_hooks.running)
        tb_ring_put(TB_EVENT_PAUSE, i->position);
    BX_CPU_C::PAUSE(i);
}

static bool choose_own_handler(bxInstruction_c *i, const uint8_t *bytes)
{
    unsigned form;
    int32_t displacement;
    if (!tb_marks_decode_own(bytes, i->ilen(), &form, &displacement))
        return false;
    i->setSrcReg(0, form);
    i->modRMForm.Id = displacement;
    i->setNextTrace(nullptr, 0);
    i->execute1 = run_own_mark;
    return true;
}

static bool choose_foreign_handler(bxInstruction_c *i, const uint8_t *bytes, uint64_t vaddr,
                                   unsigned bits)
{
    tb_mark_insn insn = { vaddr, i->ilen(), bits, 0, 0, 0, 0, 0, false };
    if (!tb_marks_may_be_foreign(bytes, &insn))
        return false;
    i->execute1 = run_foreign_mark;
    return true;
}

bool tb_choose_handler(bxInstruction_c *i, const uint8_t *bytes, uint64_t vaddr, unsigned bits)
{
    switch (i->getIaOpcode()) {
    case BX_IA_NOP:
        return choose_own_handler(i, bytes) || choose_foreign_handler(i, bytes, vaddr, bits);
    case BX_IA_ROL_EdIb:
    case BX_IA_ROL_EqIb:
    case BX_IA_XCHG_EdGd:
    case BX_IA_XCHG_EqGq:
    case BX_IA_MOV_EdId:
        choose_foreign_handler(i, bytes, vaddr, bits);
        return false;
    case BX_IA_PAUSE:
        i->execute1 = run_pause;
        return false;
    case BX_IA_RDTSC:
    case BX_IA_RDTSCP:
        if (i->execute1 != BX_CPU_C::BxError)
            i->execute1 = run_clock_read;
        return false;
    default:
        return false;
    }
}
