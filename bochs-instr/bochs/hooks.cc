/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Turns Bochs's hooks into the calls of module.h. */
#define NEED_CPU_REG_SHORTCUTS 1
#include "bochs.h"

#include <new>

#include "cpu/cpu.h"
#include "cpu/decoder/ia_opcodes.h"
#include "gui/siminterface.h"

#include "decoded.h"

extern "C" {
#include "bochs-instr/module/module.h"
#include "bochs-instr/ring/events.h"
#include "common/memory.h"
}

static_assert(sizeof(bxInstruction_c) >= 1U << TB_EVENT_KIND_BITS, "slots must be distinct");
static_assert(sizeof(bxICache_c::mpool) >> TB_EVENT_KIND_BITS <= TB_SLOT_COUNT, "too many slots");
static_assert(BX_MAX_TRACE_LENGTH <= TB_SUPERBLOCK_MAX_LENGTH, "a trace must fit in a superblock");

tb_hook_state tb_hooks;

static tb_superblock superblock;
static unsigned superblock_nbytes;
static BxExecutePtr_tR watched_handlers[TB_SLOT_COUNT];
static bool in_user_mode;
static struct {
    uint64_t next_vaddr, sp;
    bool is_64;
} far_branch_origin;

static uint64_t linear(uint64_t ip)
{
    return BX_CPU_C::get_laddr(BX_SEG_REG_CS, ip);
}

[[noreturn]] static void refuse(const char *where, const char *why)
{
    fprintf(stderr, "trbochs: %s: %s\n", where, why);
    bx_atexit(); /* unlocks the disk images */
    exit(1);
}

static Bit32s parse_bochsrc_line(const char *where, int nparams, char *params[])
{
    for (int n = 1; n < nparams; n++)
        if (const char *problem = tb_module_set(params[n]))
            refuse(where, problem);
    return 0;
}

void tb_hook_init()
{
    std::set_new_handler(tr_memory_exhausted);
    SIM->register_addon_option("trfilter", parse_bochsrc_line, nullptr);
}

void tb_hook_start()
{
    if (const char *problem = tb_module_start())
        refuse("trfilter", problem);
    tb_hooks.accesses = tb_module_wants_accesses();
    tb_hooks.stressed = tb_module_stress_seed() != 0;
    in_user_mode = USER_PL;
    tb_translate_start();
}

void tb_hook_end()
{
    tb_module_end(bx_user_quit);
}

void tb_hook_reset()
{
    tb_hooks.wanted = tb_hooks.running = 0;
    in_user_mode = false;
    tb_module_reset();
}

void tb_hook_halt()
{
    tb_module_halt();
}

void tb_hook_cr3_written()
{
    tb_module_cr3_written();
}

void tb_hook_port_written(uint16_t port, uint32_t value)
{
    tb_module_port_written(port, value);
}

/* By the names of Bochs's opcodes. The first prefix that matches decides. */
static tr_insn_kind kind_by_name(const char *name)
{
    static const struct {
        const char *prefix;
        tr_insn_kind kind;
    } kinds[] = {
        { "JMP_J", TR_INSN_JUMP },      { "JMP_E", TR_INSN_JUMP_INDIRECT },
        { "JMPF", TR_INSN_FAR },        { "J", TR_INSN_BRANCH },
        { "LOOP", TR_INSN_BRANCH },     { "CALL_J", TR_INSN_CALL },
        { "CALLF", TR_INSN_FAR },       { "CALL_E", TR_INSN_CALL_INDIRECT },
        { "RET_", TR_INSN_RETURN },     { "RETF", TR_INSN_FAR },
        { "IRET", TR_INSN_FAR },        { "SYSCALL", TR_INSN_SYSTEM },
        { "SYSENTER", TR_INSN_SYSTEM }, { "INT", TR_INSN_SYSTEM },
        { "REP_", TR_INSN_REP },
    };
    for (const auto &row : kinds)
        if (strncmp(name, row.prefix, strlen(row.prefix)) == 0)
            return row.kind;
    return TR_INSN_PLAIN;
}

static tr_insn_kind kind_of(const bxInstruction_c *i)
{
    static uint8_t kind_plus_one[BX_IA_LAST];
    uint8_t &known = kind_plus_one[i->getIaOpcode()];
    if (!known)
        known = 1 + kind_by_name(i->getIaOpcodeNameShort());
    auto kind = tr_insn_kind(known - 1);
    return kind == TR_INSN_REP && !i->repUsedL() ? TR_INSN_PLAIN : kind;
}

void tb_hook_decode_start()
{
    superblock.length = superblock_nbytes = 0;
}

void tb_hook_opcode(bxInstruction_c *i, const uint8_t *bytes, unsigned nbytes)
{
    if (!USER_PL)
        return;
    tb_superblock_insn &insn = superblock.insns[superblock.length++];
    insn.slot = TB_SLOT(i);
    bool is_mark = tb_choose_handler(i, bytes, linear(RIP + superblock_nbytes), tb_code_bits());
    tb_watch_stack_load(i, superblock.length - 1);
    insn.kind = is_mark ? TR_INSN_MARK : kind_of(i);
    insn.nbytes = BX_MIN(nbytes, TR_INSN_MAX_NBYTES);
    memset(insn.bytes, 0, sizeof insn.bytes); /* the recorder copies them all */
    memcpy(insn.bytes, bytes, insn.nbytes);
    if (tb_hooks.accesses)
        tb_note_traits(i, superblock, superblock_nbytes);
    superblock_nbytes += insn.nbytes;
}

static void start_watched_superblock(bxInstruction_c *first)
{
    tb_hooks.wanted = -uintptr_t(tb_module_watched_superblock(linear(PREV_RIP)));
    BX_INSTR_TRACE_ENTER(first);
    watched_handlers[TB_SLOT(first)](first);
}

void tb_hook_decode_end(bxInstruction_c *first)
{
    tb_count_runs(first);
    if (!USER_PL)
        return;
    superblock.vaddr = linear(RIP);
    superblock.bits = tb_code_bits();
    if (!tb_module_superblock(&superblock))
        return;
    watched_handlers[superblock.insns[0].slot] = first->execute1;
    first->execute1 = start_watched_superblock;
}

/* The instruction at PREV_RIP has not retired: it faulted, or is a REP with more to do. */
void tb_hook_cut()
{
    if (!tb_hooks.running)
        return;
    tb_ring_put(TB_SLOT_HEAD(tb_hooks.running) | TB_EVENT_CUT, linear(PREV_RIP));
    tb_hooks.running = 0;
}

static void leave_user_mode(bool is_system_call, uint64_t next_vaddr, uint64_t sp)
{
    in_user_mode = false;
    if (tb_hooks.wanted)
        tb_module_leave_user(is_system_call, next_vaddr, sp);
    tb_hooks.wanted = 0;
}

/* Within a superblock this is an `int`, which retires only if it reaches the far-branch hook. */
void tb_hook_interrupt()
{
    if (in_user_mode && !tb_hooks.running)
        leave_user_mode(false, linear(RIP), RSP);
    if (!in_user_mode)
        tb_module_interrupt();
}

void tb_hook_far_branch_start()
{
    far_branch_origin = { linear(RIP), RSP, BX_CPU_C::long64_mode() };
}

void tb_hook_far_branch(bxInstruction_c *i)
{
    if (in_user_mode && !USER_PL) {
        /* vfork holds its return address in a register over the call, and its frame lives on. */
        TB_PUT_EXIT(i, false, far_branch_origin.sp - (far_branch_origin.is_64 ? 8 : 4));
        if (tb_hooks.wanted && tb_is_clock_call(i, far_branch_origin.is_64))
            tb_put_clock_read(far_branch_origin.sp);
        leave_user_mode(true, far_branch_origin.next_vaddr, far_branch_origin.sp);
    } else if (!in_user_mode && USER_PL) {
        in_user_mode = true;
        tb_hooks.wanted = -uintptr_t(tb_module_enter_user());
    }
}
