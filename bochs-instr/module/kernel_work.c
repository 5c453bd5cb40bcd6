/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "kernel_work.h"

#include <inttypes.h>
#include <string.h>

#include "bochs-instr/machine/emulator.h"
#include "bochs-instr/machine/snapshot.h"
#include "bochs-instr/ring/events.h"
#include "bochs-instr/symbols/kallsyms.h"

/* Which leaves room under the format's limit on metadata. */
#define MAX_PROCESSES_WITH_TICKS (1U << 16)

/* One system call or fault. */
struct call {
    struct tb_task *task; /* NULL when the kernel works for no recorded thread */
    uint32_t cause;
    uint64_t ninsns, nextra_ticks;
    bool is_in_seccomp;
    bool is_interrupted;
    bool is_last; /* the thread ends in it, at the next switch */
    uint64_t interrupted_sp;
};

static struct {
    struct call now;
    uint64_t since; /* the instruction at which `now` last went on */
    uint64_t extra_ticks_since;
    GArray *extra_ticks; /* uint64_t, by process */
    GHashTable *asleep;  /* struct call, by task */
    uint64_t seccomp_vaddr, death_vaddr;
    GHashTable *after_seccomp; /* the addresses to which it returns */
    bool logs;
    bool sees_switches; /* without which other tasks' work would be counted too */
} work;

void tb_kernel_work_start(const struct tb_settings *settings)
{
    work.asleep = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    work.extra_ticks = g_array_new(FALSE, TRUE, sizeof(uint64_t));
    work.seccomp_vaddr = tb_snapshot_find_function(settings->snapshot_dir, "__secure_computing");
    work.death_vaddr = tb_snapshot_find_function(settings->snapshot_dir, "do_task_dead");
    work.after_seccomp = g_hash_table_new(NULL, NULL);
    work.logs = settings->kernel;
    if (!work.logs)
        return;
    g_autofree char *names = tb_snapshot_read_kallsyms(settings->snapshot_dir);
    const struct tb_binary *kernel = tb_kallsyms_parse(names);
    tb_recorder_log_kernel(tb_recording(), kernel);
    if (!kernel->symbols.list->len)
        tb_recorder_metadata(tb_recording(), "warning",
                             "this guest lists no symbols, so the kernel's code has no names");
}

/* __switch_to_asm's `mov OFFSET(%rsi), %rsp`, which has been the same since Linux 4.9. */
static bool switches_task(const struct tb_kernel_insn *insn)
{
    static const uint8_t opcode[] = { 0x48, 0x8b, 0xa6 };
    return insn->nbytes == sizeof opcode + sizeof(int32_t) &&
           memcmp(insn->bytes, opcode, sizeof opcode) == 0;
}

static bool calls_seccomp(const struct tb_kernel_insn *insn)
{
    const uint8_t call_opcode = 0xe8;
    int32_t distance;
    if (insn->nbytes != 1 + sizeof distance || insn->bytes[0] != call_opcode)
        return false;
    memcpy(&distance, insn->bytes + 1, sizeof distance);
    return insn->vaddr + insn->nbytes + (uint64_t)distance == work.seccomp_vaddr;
}

bool tb_kernel_work_is_at_seccomp(uint64_t vaddr)
{
    return vaddr == work.seccomp_vaddr || g_hash_table_contains(work.after_seccomp, (void *)vaddr);
}

bool tb_kernel_work_is_at_death(uint64_t vaddr)
{
    return vaddr == work.death_vaddr;
}

bool tb_kernel_work_watches(const struct tb_kernel_insn *insn)
{
    if (calls_seccomp(insn))
        g_hash_table_add(work.after_seccomp, (void *)(insn->vaddr + insn->nbytes));
    return switches_task(insn) || (insn->is_first && (tb_kernel_work_is_at_seccomp(insn->vaddr) ||
                                                      tb_kernel_work_is_at_death(insn->vaddr)));
}

static bool is_counting(void)
{
    return work.now.task && !work.now.is_interrupted && !work.now.is_in_seccomp;
}

static void stop_counting(uint64_t nretired)
{
    if (!is_counting())
        return;
    work.now.ninsns += nretired - work.since;
    work.now.nextra_ticks += tb_emulator_extra_ticks() - work.extra_ticks_since;
}

static bool go_on(uint64_t nretired)
{
    work.since = nretired;
    work.extra_ticks_since = tb_emulator_extra_ticks();
    bool is_logged = work.logs && is_counting();
    if (is_logged)
        tb_ring_put(TB_KERNEL_HEAD(TB_KERNEL_RUNS, 0), (uintptr_t)work.now.task);
    return is_logged;
}

static void report(const struct call *call)
{
    uint32_t process = tb_task_process_number(call->task);
    if (process >= work.extra_ticks->len)
        g_array_set_size(work.extra_ticks, process + 1);
    g_array_index(work.extra_ticks, uint64_t, process) += call->nextra_ticks;
    tb_ring_put(TB_KERNEL_HEAD(TB_KERNEL_DONE, 0), (uintptr_t)call->task);
    tb_ring_put(TB_KERNEL_HEAD(TB_KERNEL_CALL, call->cause), call->ninsns);
}

bool tb_kernel_work_enter(struct tb_task *task, const struct tb_entry *entry)
{
    if (entry->is_from_user) {
        work.now = (struct call){ work.sees_switches && !entry->is_interrupt ? task : NULL,
                                  .cause = TB_CAUSE(entry->kind, entry->number) };
        return go_on(entry->nretired);
    }
    if (entry->is_interrupt && is_counting()) {
        stop_counting(entry->nretired);
        work.now.is_interrupted = true;
        work.now.interrupted_sp = entry->sp;
    }
    return work.logs && is_counting();
}

bool tb_kernel_work_return(uint64_t sp, uint64_t nretired)
{
    if (!work.now.is_interrupted || sp != work.now.interrupted_sp)
        return false;
    work.now.is_interrupted = false;
    return go_on(nretired);
}

bool tb_kernel_work_seccomp(uint64_t vaddr, uint64_t nretired)
{
    bool has_returned = work.now.is_in_seccomp && vaddr != work.seccomp_vaddr;
    stop_counting(nretired);
    work.now.is_in_seccomp = vaddr == work.seccomp_vaddr;
    bool is_logged = go_on(nretired);
    if (is_logged && has_returned)
        tb_ring_put(TB_KERNEL_HEAD(TB_KERNEL_RETURNED, 0), 0);
    return is_logged;
}

bool tb_kernel_work_death(void)
{
    work.now.is_last = true;
    return work.logs && is_counting();
}

bool tb_kernel_work_switch(struct tb_task *next, uint64_t nretired)
{
    work.sees_switches = true;
    stop_counting(nretired);
    if (work.now.task && work.now.is_last)
        report(&work.now);
    else if (work.now.task)
        g_hash_table_insert(work.asleep, work.now.task, g_memdup2(&work.now, sizeof work.now));
    const struct call *woken = g_hash_table_lookup(work.asleep, next);
    work.now = woken ? *woken : (struct call){ 0 };
    g_hash_table_remove(work.asleep, next);
    return go_on(nretired);
}

void tb_kernel_work_leave(uint64_t nretired)
{
    stop_counting(nretired);
    if (work.now.task)
        report(&work.now);
    work.now = (struct call){ 0 };
}

static int by_thread(const void *left, const void *right)
{
    const struct call *a = left, *b = right;
    return (int)tb_task_number(a->task) - (int)tb_task_number(b->task);
}

void tb_kernel_work_finish(void)
{
    tb_kernel_work_leave(work.since);
    g_autoptr(GList) calls = g_list_sort(g_hash_table_get_values(work.asleep), by_thread);
    for (const GList *at = calls; at; at = at->next)
        report(at->data);
    g_hash_table_remove_all(work.asleep);
    work.sees_switches = false;
}

void tb_kernel_work_write_extra_ticks(struct tb_recorder *recorder)
{
    if (!work.extra_ticks || work.extra_ticks->len > MAX_PROCESSES_WITH_TICKS)
        return;
    for (guint i = 0; i < work.extra_ticks->len; i++) {
        g_autofree char *text =
            g_strdup_printf("%u,%" PRIu64, i, g_array_index(work.extra_ticks, uint64_t, i));
        tb_recorder_metadata(recorder, "kernel_extra_ticks", text);
    }
}
