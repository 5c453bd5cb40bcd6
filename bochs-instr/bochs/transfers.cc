/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Tells the module when control passes to the kernel, or comes back from it. */
#define NEED_CPU_REG_SHORTCUTS 1
#include "bochs.h"

#include "cpu/cpu.h"
#include "cpu/decoder/ia_opcodes.h"

#include "decoded.h"

extern "C" {
#include "bochs-instr/module/module.h"
}

static bool in_user_mode;
static struct {
    uint64_t next_vaddr, sp;
    bool is_64;
} far_branch_origin;
/* What the CPU is about to deliver by itself. An `int` retires only at the far-branch hook. */
static struct {
    bool is_due;
    tb_entry entry;
} delivery;

void tb_transfers_start()
{
    in_user_mode = USER_PL;
    tb_hooks.wanted = -uintptr_t(!in_user_mode && tb_module_restart_kernel());
}

void tb_hook_reset()
{
    tb_hooks.wanted = tb_hooks.running = 0;
    in_user_mode = false;
    tb_module_reset();
    tb_hooks.wanted = -uintptr_t(tb_module_restart_kernel());
}

static void enter_kernel(tb_entry entry)
{
    entry.is_from_user = in_user_mode;
    entry.was_recorded = tb_hooks.wanted;
    in_user_mode = false;
    tb_hooks.wanted = -uintptr_t(tb_module_enter_kernel(&entry));
}

static void expect(bool is_interrupt, unsigned vector)
{
    delivery = { true, {} };
    delivery.entry.is_interrupt = is_interrupt;
    delivery.entry.kind = TR_CAUSE_FAULT;
    delivery.entry.number = vector;
}

void tb_hook_exception(unsigned vector)
{
    tb_hook_cut();
    expect(false, vector);
}

void tb_hook_hardware_interrupt()
{
    expect(true, 0);
}

void tb_hook_interrupt()
{
    if (!delivery.is_due)
        return;
    delivery.is_due = false;
    delivery.entry.next_vaddr = tb_linear(RIP);
    delivery.entry.sp = RSP;
    delivery.entry.nretired = tb_nretired(0);
    enter_kernel(delivery.entry);
}

void tb_hook_far_branch_start()
{
    far_branch_origin = { tb_linear(RIP), RSP, BX_CPU_C::long64_mode() };
}

/* -1 unless it is an `int`. */
static int vector_of(const bxInstruction_c *i)
{
    switch (i->getIaOpcode()) {
    case BX_IA_INT_Ib:
        return i->Ib();
    case BX_IA_INT1:
        return BX_DB_EXCEPTION;
    case BX_IA_INT3:
        return BX_BP_EXCEPTION;
    case BX_IA_INTO:
        return BX_OF_EXCEPTION;
    default:
        return -1;
    }
}

/* By Linux's conventions. */
static tb_entry request_of(const bxInstruction_c *i)
{
    const int call_vector = 0x80, vector = vector_of(i);
    bool is_call = vector < 0 || vector == call_vector;
    bool is_64 = i->getIaOpcode() == BX_IA_SYSCALL && far_branch_origin.is_64;
    tb_entry entry = {};
    entry.is_request = true;
    entry.kind = !is_call ? TR_CAUSE_FAULT : is_64 ? TR_CAUSE_CALL_64 : TR_CAUSE_CALL_32;
    entry.number = is_call ? EAX : vector;
    entry.next_vaddr = far_branch_origin.next_vaddr;
    entry.sp = far_branch_origin.sp;
    entry.nretired = tb_nretired(i->position);
    return entry;
}

/* Linux's time, times, gettimeofday and clock_gettime. */
static bool reads_clock(const tb_entry &entry)
{
    uint32_t n = entry.number;
    if (entry.kind == TR_CAUSE_CALL_64)
        return n == 201 || n == 100 || n == 96 || n == 228;
    return entry.kind == TR_CAUSE_CALL_32 &&
           (n == 13 || n == 43 || n == 78 || n == 265 || n == 403);
}

void tb_hook_far_branch(bxInstruction_c *i)
{
    if (in_user_mode && !USER_PL) {
        tb_entry entry = request_of(i);
        /* vfork holds its return address in a register over the call, and its frame lives on. */
        TB_PUT_EXIT(i, false, entry.sp - (far_branch_origin.is_64 ? 8 : 4));
        if (tb_hooks.wanted && reads_clock(entry))
            tb_put_clock_read(entry.sp);
        enter_kernel(entry);
    } else if (in_user_mode) {
        return;
    } else if (USER_PL) {
        TB_PUT_EXIT(i, false, far_branch_origin.sp);
        in_user_mode = true;
        tb_hooks.wanted = -uintptr_t(tb_module_enter_user(tb_nretired(i->position)));
    } else if (vector_of(i) >= 0) {
        TB_PUT_EXIT(i, false, far_branch_origin.sp);
        enter_kernel(request_of(i));
    } else if (!tb_hooks.wanted) {
        tb_hooks.wanted = -uintptr_t(tb_module_return_to_kernel(RSP, tb_nretired(i->position)));
    }
}
