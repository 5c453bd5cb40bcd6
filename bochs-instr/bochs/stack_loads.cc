/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Tells the recorder of each instruction that may put the stack pointer on another stack. */
#define NEED_CPU_REG_SHORTCUTS 1
#include "bochs.h"

#include "cpu/cpu.h"
#include "cpu/decoder/ia_opcodes.h"

#include "decoded.h"

extern "C" {
#include "bochs-instr/ring/events.h"
}

static const unsigned SP_REGISTER = BX_64BIT_REG_RSP, FRAME_REGISTER = BX_64BIT_REG_RBP;

enum operation { OTHER, MOVE, ADDRESS, ADJUST, POP, EXCHANGE };

static operation operation_of(const bxInstruction_c *i)
{
    static const struct {
        const char *prefix;
        operation does;
    } operations[] = {
        { "MOV_Gq", MOVE },      { "MOV_EqGq", MOVE },     { "MOV_Op32_", MOVE },
        { "MOV_Op64_", MOVE },   { "LEA_Gd", ADDRESS },    { "LEA_Gq", ADDRESS },
        { "ADD_", ADJUST },      { "SUB_", ADJUST },       { "AND_", ADJUST },
        { "POP_Ed", POP },       { "POP_Eq", POP },        { "XCHG_Ed", EXCHANGE },
        { "XCHG_Eq", EXCHANGE }, { "XCHG_ERX", EXCHANGE }, { "XCHG_RRX", EXCHANGE },
    };
    for (const auto &row : operations)
        if (strncmp(i->getIaOpcodeNameShort(), row.prefix, strlen(row.prefix)) == 0)
            return row.does;
    return OTHER;
}

/* Whether the instructions before `i` made this register from the stack pointer, as alloca does. */
static bool derives_from_sp(const bxInstruction_c *i, unsigned nbefore, unsigned reg)
{
    for (; nbefore && reg != SP_REGISTER; nbefore--) {
        if ((--i)->dst() != reg)
            continue;
        operation does = operation_of(i);
        if (does == ADDRESS || (does == MOVE && i->modC0()))
            reg = does == ADDRESS ? i->sibBase() : i->src();
        else if (does != ADJUST)
            return false;
    }
    return reg == SP_REGISTER;
}

/* A function's own epilogue restores the stack pointer from the frame pointer. */
static bool loads_sp(const bxInstruction_c *i, unsigned nbefore)
{
    if (i->dst() != SP_REGISTER && i->src() != SP_REGISTER)
        return false;
    operation does = operation_of(i);
    if (does == EXCHANGE || i->dst() != SP_REGISTER)
        return does == EXCHANGE;
    if (does != ADDRESS && !(does == MOVE && i->modC0()))
        return does == MOVE || does == POP;
    unsigned source = does == ADDRESS ? i->sibBase() : i->src();
    return source != FRAME_REGISTER && !derives_from_sp(i, nbefore, source);
}

static void run_stack_load(bxInstruction_c *i)
{
    if (tb_hooks.running) {
        bool reads_word =
            !i->modC0() && i->getIaOpcode() != BX_IA_LEA_GqM && i->getIaOpcode() != BX_IA_LEA_GdM;
        tb_ring_put_sp(RSP);
        tb_ring_put(TB_EVENT_STACK_LOAD, reads_word ? tb_operand_vaddr(i) : 0);
    }
    tb_run_original(i);
}

void tb_watch_stack_load(bxInstruction_c *i, unsigned nbefore)
{
    if (i->execute1 != BX_CPU_C::BxError && loads_sp(i, nbefore))
        i->execute1 = run_stack_load;
}
