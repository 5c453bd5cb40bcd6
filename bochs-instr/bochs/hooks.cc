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
static bool watches_kernel;
static BxExecutePtr_tR watched_handlers[TB_SLOT_COUNT];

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
        { "REP_", TR_INSN_REP },        { "SYSRET", TR_INSN_FAR },
        { "SYSEXIT", TR_INSN_FAR },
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
    tb_logs_pages = tb_module_wants_pages();
    tb_hooks.stressed = tb_module_stress_seed() != 0;
    tb_hooks.kernel = tb_module_wants_kernel();
    tb_transfers_start();
    tb_translate_start();
}

/* The instruction that turns the power off never comes back, but it has done its work. */
static void retire_last_instruction()
{
    const bxInstruction_c *i = BX_CPU_C::runningTrace + BX_CPU_C::retiredInTrace();
    if (kind_of(i) == TR_INSN_REP)
        tb_hook_repeat(1);
    BX_INSTR_TRACE_EXIT(i);
}

/* Bochs ends with 1 whenever the guest ends it. It has closed its files by now. */
void tb_hook_end()
{
    if (tb_hooks.running && bx_user_quit)
        retire_last_instruction();
    tb_hook_cut();
    tb_module_end(bx_user_quit);
    if (bx_user_quit)
        exit(EXIT_SUCCESS);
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

void tb_hook_decode_start()
{
    superblock.length = superblock_nbytes = 0;
    watches_kernel = false;
}

void tb_hook_opcode(bxInstruction_c *i, const uint8_t *bytes, unsigned nbytes)
{
    if (!USER_PL) {
        tb_kernel_insn seen = { tb_linear(RIP + superblock_nbytes), bytes, nbytes,
                                !superblock_nbytes };
        watches_kernel |= tb_module_watches_kernel(&seen);
        if (!tb_hooks.kernel) {
            superblock_nbytes += nbytes;
            return;
        }
    }
    tb_superblock_insn &insn = superblock.insns[superblock.length++];
    insn.slot = TB_SLOT(i);
    /* A mark ends its superblock, which in the kernel would show whether that is logged. */
    bool is_mark =
        USER_PL && tb_choose_handler(i, bytes, tb_linear(RIP + superblock_nbytes), tb_code_bits());
    if (USER_PL || tb_module_kernel_is_a_process())
        tb_watch_stack_load(i, superblock.length - 1);
    if (tb_hooks.accesses)
        tb_watch_prefetch(i);
    tb_watch_probe(i, tb_linear(RIP + superblock_nbytes));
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
    tb_hooks.wanted = -uintptr_t(tb_module_watched_superblock(tb_linear(PREV_RIP), tb_nretired(0)));
    BX_INSTR_TRACE_ENTER(first);
    watched_handlers[TB_SLOT(first)](first);
}

void tb_hook_decode_end(bxInstruction_c *first)
{
    tb_count_runs(first);
    superblock.vaddr = tb_linear(RIP);
    superblock.bits = tb_code_bits();
    if (tb_logs_pages && superblock.length)
        tb_tell_code_pages(superblock.vaddr, superblock_nbytes);
    bool is_watched = (USER_PL || tb_hooks.kernel) && tb_module_superblock(&superblock);
    if (!is_watched && !watches_kernel)
        return;
    watched_handlers[TB_SLOT(first)] = first->execute1;
    first->execute1 = start_watched_superblock;
}

/* The instruction at PREV_RIP has not retired: it faulted, or is a REP with more to do. */
void tb_hook_cut()
{
    if (!tb_hooks.running)
        return;
    tb_ring_put(TB_SLOT_HEAD(tb_hooks.running) | TB_EVENT_CUT, tb_linear(PREV_RIP));
    tb_hooks.running = 0;
}
