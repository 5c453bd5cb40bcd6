/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Work that time decides, not the input: passes each thread's pauses and clock reads on. */
#include <inttypes.h>

#include "internal.h"

static uint64_t thread_count(const struct tb_recorder *r)
{
    return r->task->count + r->count - r->task_since;
}

/* The superblock has not been counted yet, and the recording may stop short of its PAUSE. */
void tb_waiting_pause(struct tb_recorder *r, unsigned position)
{
    const GArray *bounds = r->scope.boundaries;
    uint64_t process_count = r->count - r->scope.others_count + position;
    if (r->count + position > r->scope.max_instructions ||
        (bounds->len && process_count > g_array_index(bounds, uint64_t, bounds->len - 1)))
        return;
    r->pauses++;
    tb_spins_add_pause(&r->task->spins, thread_count(r) + position, process_count);
}

void tb_waiting_read_clock(struct tb_recorder *r, uint32_t depth, uint64_t nanoseconds)
{
    r->clock_reads++;
    struct tb_task *task = r->task;
    if (!task->trials)
        task->trials = tb_trials_new(&task->timed);
    if (!task->deadlines)
        task->deadlines = tb_deadlines_new(&task->timed);
    struct tb_clock_read read = { thread_count(r), nanoseconds, depth };
    tb_trials_add_read(task->trials, read);
    tb_deadlines_add_read(task->deadlines, read);
}

void tb_waiting_write(struct tb_recorder *r)
{
    g_autofree char *npauses = g_strdup_printf("%" PRIu64, r->pauses);
    tb_recorder_metadata(r, "pauses", npauses);
    for (guint i = 0; i < r->tasks->len; i++) {
        struct tb_task *task = r->tasks->pdata[i];
        tb_spins_write(&task->spins, task->number, r->out.writer);
        if (task->deadlines)
            tb_deadlines_finish(task->deadlines);
        uint64_t ninsns = tb_timed_ninsns(&task->timed);
        g_autofree char *text = g_strdup_printf("%" PRIu32 ",%" PRIu64, task->number, ninsns);
        if (ninsns)
            tb_recorder_metadata(r, "fixed_time", text);
    }
}
