/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Linked into a test build of trbochs: counts the kernel's work again, by a hook before each
 * instruction. It shares nothing with the real count. It finds entries by the IDT and the MSRs,
 * tasks by the kernel's symbols, and what did not retire by the return address on the stack.
 *
 * A task is counted once it has reached code between COUNTED_VADDR and 4 GiB, where init has none.
 * Each cause adds a line
 * "hook=CALLS INSTRUCTIONS" to the engine's report.
 */
#define NEED_CPU_REG_SHORTCUTS 1
#include "bochs.h"

#include <glib.h>
#include <map>
#include <vector>

#include "cpu/cpu.h"
#include "cpu/decoder/ia_opcodes.h"

extern "C" {
#include "bochs-instr/machine/guest_memory.h"
#include "bochs-instr/machine/snapshot.h"
#include "bochs-instr/module/module.h"
}

static const uint64_t COUNTED_VADDR = 0x10000000, COUNTED_NBYTES = 0xf0000000;
static BX_CPU_C *const cpu = BX_CPU(0);

struct sums {
    uint64_t ncalls, ninsns;
};

struct task {
    bool is_counted;
    std::vector<sums *> levels; /* of entries into the kernel; null for an interrupt or seccomp */
    uint64_t seccomp_sp;        /* at its return address, while it runs */
};

static BxExecutePtr_tR handlers[TB_SLOT_COUNT];
static std::map<std::pair<int, uint32_t>, sums> causes;
static std::map<uint64_t, task> tasks;
static std::map<uint64_t, unsigned> vectors; /* by their handlers' addresses */
static task *current = &tasks[0];
static uint64_t switch_vaddr, new_task_vaddr, seccomp_vaddr;
static struct {
    uint64_t vaddr;
    sums *counted_in;
    bool is_rep, returns;
} last;

static uint64_t word_at(uint64_t vaddr)
{
    uint64_t word;
    g_assert(tb_guest_read(vaddr, &word, sizeof word));
    return word;
}

static void read_idt()
{
    for (unsigned vector = 0; vector < 256; vector++) {
        uint64_t low = word_at(cpu->idtr.base + 16 * vector);
        uint64_t high = word_at(cpu->idtr.base + 16 * vector + 8);
        vectors[(low & 0xffff) | (low >> 48) << 16 | high << 32] = vector;
    }
}

static void enter(int kind, uint32_t number)
{
    std::vector<sums *> &levels = current->levels;
    if (!levels.empty()) {
        levels.push_back(levels.back());
        return;
    }
    levels.push_back(current->is_counted ? &causes[{ kind, number }] : nullptr);
    if (levels.back())
        levels.back()->ncalls++;
}

static void enter_by_gate(unsigned vector)
{
    bool has_error_code = vector == 8 || (vector >= 10 && vector <= 14) || vector == 17;
    uint64_t return_vaddr = word_at(RSP + 8 * has_error_code);
    current->is_counted |= return_vaddr - COUNTED_VADDR < COUNTED_NBYTES;
    if (return_vaddr == last.vaddr && last.counted_in && (vector < 32 || last.is_rep))
        last.counted_in->ninsns--;
    if (vector == 0x80)
        enter(32, EAX);
    else if (vector < 32)
        enter(0, vector);
    else
        current->levels.push_back(nullptr);
}

static void follow_kernel(uint64_t vaddr)
{
    auto gate = vectors.find(vaddr);
    if (gate != vectors.end())
        enter_by_gate(gate->second);
    else if (vaddr == cpu->msr.lstar)
        enter(64, EAX);
    else if (vaddr == cpu->msr.cstar || vaddr == cpu->msr.sysenter_eip_msr)
        enter(32, EAX);
    else if (vaddr == switch_vaddr)
        current = &tasks[RSI];
    else if (vaddr == seccomp_vaddr && !current->seccomp_sp) {
        current->seccomp_sp = RSP;
        current->levels.push_back(nullptr);
    }
}

static void before_instruction(bxInstruction_c *i)
{
    uint64_t vaddr = PREV_RIP;
    if (vectors.empty())
        read_idt();
    if (last.returns && !current->levels.empty())
        current->levels.pop_back();
    if (USER_PL)
        current->is_counted |= vaddr - COUNTED_VADDR < COUNTED_NBYTES;
    else
        follow_kernel(vaddr);
    if (vaddr == new_task_vaddr)
        *current = { false, { nullptr }, 0 };

    unsigned opcode = i->getIaOpcode();
    last = { vaddr, current->levels.empty() ? nullptr : current->levels.back(),
             i->repUsedL() && g_str_has_prefix(i->getIaOpcodeNameShort(), "REP_"),
             opcode == BX_IA_IRET_Op64 || opcode == BX_IA_SYSRET || opcode == BX_IA_SYSEXIT };
    if (opcode == BX_IA_RET_Op64 && RSP == current->seccomp_sp) {
        current->seccomp_sp = 0;
        last.returns = true;
    }
    if (last.counted_in)
        last.counted_in->ninsns++;
    handlers[TB_SLOT(i)](i);
}

static uint64_t find_symbol(const char *kallsyms, const char *name)
{
    g_autofree char *ending = g_strdup_printf(" %s\n", name);
    const char *found = strstr(kallsyms, ending);
    return found ? g_ascii_strtoull(found - strlen("ffffffff81000000 T"), nullptr, 16) : 0;
}

static void report()
{
    FILE *file = fopen(tb_module_engine()->report_path, "a");
    g_assert(file);
    for (const auto &cause : causes)
        fprintf(file, "hook=%lu %lu\n", cause.second.ncalls, cause.second.ninsns);
    fclose(file);
}

// NOLINTBEGIN(bugprone-reserved-identifier): the linker's names
extern "C" {
bool __real_tb_snapshot_restore(const char *dir);
void __real__Z18tb_hook_decode_endP15bxInstruction_c(bxInstruction_c *first);

bool __wrap_tb_snapshot_restore(const char *dir)
{
    g_autofree char *kallsyms = tb_snapshot_read_kallsyms(dir);
    switch_vaddr = find_symbol(kallsyms, "__switch_to_asm");
    new_task_vaddr = find_symbol(kallsyms, "ret_from_fork_asm");
    if (!new_task_vaddr)
        new_task_vaddr = find_symbol(kallsyms, "ret_from_fork");
    seccomp_vaddr = find_symbol(kallsyms, "__secure_computing");
    g_assert(switch_vaddr && new_task_vaddr && seccomp_vaddr);
    atexit(report);
    return __real_tb_snapshot_restore(dir);
}

void __wrap__Z18tb_hook_decode_endP15bxInstruction_c(bxInstruction_c *first)
{
    __real__Z18tb_hook_decode_endP15bxInstruction_c(first);
    for (bxInstruction_c *i = first; switch_vaddr && i->ilen(); i++) {
        handlers[TB_SLOT(i)] = i->execute1;
        i->execute1 = before_instruction;
    }
}
}
// NOLINTEND(bugprone-reserved-identifier)
