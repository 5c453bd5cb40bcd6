/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "tasks.h"

#include "bochs-instr/machine/emulator.h"
#include "guest_kind.h"
#include "mappings.h"
#include "perf_ring.h"
#include "titles.h"

/* The target or one of its descendants. */
struct tracked_process {
    struct tb_process *process; /* NULL when it is not recorded */
    bool has_new_exec;
};

static struct {
    const struct tb_settings *settings;
    GHashTable *tracked; /* pid -> struct tracked_process */
    GHashTable *threads; /* tid -> struct tb_task */
    uint32_t pid, tid;   /* running */
    uint32_t target_pid, uncounted_children;
    uint32_t last_tid, signalled_tid; /* of the target's threads */
    bool target_started;
} tasks;

void tb_tasks_start(const struct tb_settings *settings)
{
    tasks.settings = settings;
    tasks.tracked = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    tasks.threads = g_hash_table_new(NULL, NULL);
    tb_mappings_start(settings);
    tb_titles_start();
    tasks.pid = tasks.tid = TB_INIT_PID;
}

void tb_tasks_set_target(uint32_t pid)
{
    tasks.target_pid = pid;
}

static struct tracked_process *find_tracked(uint32_t pid)
{
    return g_hash_table_lookup(tasks.tracked, GUINT_TO_POINTER(pid));
}

struct tb_task *tb_tasks_find(uint32_t tid)
{
    return g_hash_table_lookup(tasks.threads, GUINT_TO_POINTER(tid));
}

static void adopt(uint32_t pid, struct tb_process *process)
{
    struct tracked_process adopted = { process, true };
    g_hash_table_insert(tasks.tracked, GUINT_TO_POINTER(pid), g_memdup2(&adopted, sizeof adopted));
}

static void on_fork(const struct tb_perf_record *record)
{
    /* The number may have been used before. */
    g_hash_table_remove(tasks.threads, GUINT_TO_POINTER(record->tid));
    g_hash_table_remove(tasks.tracked, GUINT_TO_POINTER(record->tid));
    tb_titles_fork(record);
    tb_mappings_fork(record);
    const struct tracked_process *parent = find_tracked(record->parent_pid);
    struct tb_recorder *r = parent && record->pid == record->tid ? tb_recording_drained() : NULL;
    if (!r)
        return;
    bool recorded = tasks.settings->children;
    adopt(record->pid,
          recorded ? tb_recorder_process(r, record->pid, parent->process, false) : NULL);
    tasks.uncounted_children += !recorded;
}

static void on_exec(const struct tb_perf_record *record)
{
    /* A thread that calls execve takes over the process's own number. */
    struct tb_task *task = tb_tasks_find(tasks.tid);
    g_hash_table_insert(tasks.threads, GUINT_TO_POINTER(record->tid), task);
    tasks.tid = record->tid;
    tb_mappings_exec(record->pid);
    tb_titles_exec(record);

    struct tracked_process *known = find_tracked(record->pid);
    struct tb_recorder *r = tb_recording_drained();
    if (!tasks.target_started && record->pid == tasks.target_pid) {
        tasks.target_started = true;
        adopt(record->pid, r ? tb_recorder_process(r, record->pid, NULL, true) : NULL);
    } else if (r && known && known->process) {
        tb_recorder_exec(r, known->process, task);
        known->has_new_exec = true;
    }
}

static void on_map(const struct tb_perf_record *record)
{
    const struct tracked_process *known = find_tracked(record->pid);
    tb_mappings_add(record, known ? known->process : NULL);
}

bool tb_tasks_update(void)
{
    struct tb_perf_record record;
    enum tb_perf_result result;
    while ((result = tb_perf_ring_next(&record)) == TB_PERF_RECORD) {
        switch (record.kind) {
        case TB_PERF_SWITCH:
            tasks.pid = record.pid;
            tasks.tid = record.tid;
            break;
        case TB_PERF_FORK:
            on_fork(&record);
            break;
        case TB_PERF_EXEC:
            on_exec(&record);
            break;
        case TB_PERF_NAME:
            tb_titles_rename(&record, tb_tasks_find(record.tid));
            break;
        case TB_PERF_MAP:
            on_map(&record);
            break;
        case TB_PERF_SIGNAL:
            if (record.pid == tasks.target_pid)
                tasks.signalled_tid = record.tid;
            break;
        }
    }
    return result == TB_PERF_EMPTY;
}

uint32_t tb_tasks_running_pid(void)
{
    return tasks.pid;
}

uint32_t tb_tasks_running_tid(void)
{
    return tasks.tid;
}

struct tb_task *tb_tasks_running(void)
{
    struct tracked_process *known = find_tracked(tasks.pid);
    if (!known || !known->process)
        return NULL;
    if (tasks.pid == tasks.target_pid)
        tasks.last_tid = tasks.tid;
    tb_mappings_enter_user(known->process, tasks.pid, tasks.tid);
    struct tb_task *task = tb_tasks_find(tasks.tid);
    if (task && !known->has_new_exec)
        return task;

    struct tb_recorder *r = tb_recording_drained();
    if (!r)
        return NULL;
    if (known->has_new_exec)
        tb_recorder_define_exec(r, known->process, tb_emulator_cpu().cr3);
    known->has_new_exec = false;
    if (!task) {
        task = tb_recorder_task(r, known->process, tasks.tid);
        g_hash_table_insert(tasks.threads, GUINT_TO_POINTER(tasks.tid), task);
    }
    tb_titles_first_run(task, tasks.pid, tasks.tid);
    return task;
}

void tb_tasks_system_call(void)
{
    tb_mappings_system_call(tasks.tid);
}

bool tb_tasks_target_started(void)
{
    return tasks.target_started;
}

uint32_t tb_tasks_uncounted_children(void)
{
    return tasks.uncounted_children;
}

uint32_t tb_tasks_signalled_tid(void)
{
    return tasks.signalled_tid ? tasks.signalled_tid : tasks.last_tid;
}
