/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "own_kernel.h"

#include "bochs-instr/ring/events.h"

static struct {
    const struct tb_program *program;
    struct tb_task *task;
    bool is_target;
} kernel;

static struct tb_task *add_task(struct tb_process *process)
{
    tb_recorder_define_exec(tb_recording(), process, 0);
    return tb_recorder_kernel_task(tb_recording(), process);
}

void tb_own_kernel_start(const struct tb_program *program, bool has_ranges)
{
    struct tb_process *process = tb_recorder_process(tb_recording(), 0, NULL, false);
    if (!has_ranges)
        tb_recorder_ignore_ranges(process);
    kernel.program = program;
    kernel.task = add_task(process);
}

void tb_own_kernel_leave(void)
{
    if (kernel.task)
        tb_ring_put(TB_KERNEL_HEAD(TB_KERNEL_DONE, 0), (uintptr_t)kernel.task);
}

bool tb_own_kernel_restart(void)
{
    tb_own_kernel_leave();
    return tb_recording_run(kernel.task);
}

bool tb_own_kernel_enter(const struct tb_entry *entry)
{
    return entry->is_from_user ? tb_recording_run(kernel.task) : kernel.task != NULL;
}

/* What ran before, the firmware and any boot loader, stays a process apart. */
bool tb_own_kernel_watched_superblock(uint64_t vaddr)
{
    if (!kernel.is_target && tb_program_has_entry_code_at(kernel.program, vaddr) &&
        tb_recording_drained()) {
        struct tb_process *process = tb_recorder_process(tb_recording(), 0, NULL, true);
        tb_program_map(kernel.program, tb_recording(), process, vaddr);
        tb_own_kernel_leave();
        tb_ring_drain();
        kernel.task = add_task(process);
        kernel.is_target = true;
    }
    return tb_recording_run(kernel.task);
}

bool tb_own_kernel_is_target(void)
{
    return kernel.is_target;
}
