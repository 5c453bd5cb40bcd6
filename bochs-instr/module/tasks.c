/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "tasks.h"

#include <string.h>
#include <unistd.h>

#include "bochs-instr/machine/emulator.h"
#include "bochs-instr/machine/snapshot.h"
#include "guest_kind.h"
#include "perf_ring.h"
#include "socket.h"

/* The target or one of its descendants. */
struct tracked_process {
    struct tb_process *process; /* NULL when it is not recorded */
    bool has_new_exec;
};

static struct {
    const struct tb_settings *settings;
    GHashTable *tracked;  /* pid -> struct tracked_process */
    GHashTable *threads;  /* tid -> struct tb_task */
    GHashTable *binaries; /* "SHA256 PATH" -> struct tb_binary */
    uint32_t pid, tid;    /* running */
    uint32_t target_pid, uncounted_children;
    uint32_t last_tid, signalled_tid; /* of the target's threads */
    bool target_started;
    _Atomic bool may_dirty_files;
} tasks;

void tb_tasks_start(const struct tb_settings *settings)
{
    tasks.settings = settings;
    tasks.tracked = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    tasks.threads = g_hash_table_new(NULL, NULL);
    tasks.binaries = g_hash_table_new(g_str_hash, g_str_equal);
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

/* Closes `fd`. */
static const struct tb_binary *read_binary(int fd, const char *path, const char *sha256,
                                           const char *variant)
{
    char *key = g_strconcat(sha256, variant, " ", path, NULL);
    struct tb_binary *binary = g_hash_table_lookup(tasks.binaries, key);
    if (binary) {
        g_free(key);
    } else {
        binary = tb_binary_read(fd, path, sha256);
        g_hash_table_insert(tasks.binaries, key, binary);
    }
    if (fd >= 0)
        close(fd);
    return binary;
}

/* The guest's own file systems have inode numbers too. */
static bool is_served_by_trrecord(const char *path)
{
    static const char *const own[] = { "/dev/", "/proc/", "/sys/", "/memfd:", "/SYSV", "/anon_" };
    for (size_t i = 0; i < G_N_ELEMENTS(own); i++)
        if (g_str_has_prefix(path, own[i]))
            return false;
    return true;
}

static const struct tb_binary *mapped_file(const struct tb_perf_record *record)
{
    if (g_str_equal(record->path, "[vdso]")) {
        bool is_64 = record->vaddr > UINT32_MAX;
        int fd = tb_snapshot_open_vdso(tasks.settings->snapshot_dir, is_64 ? 64 : 32);
        return read_binary(fd, record->path, "", is_64 ? "64" : "32");
    }
    if (!record->inode || g_str_has_prefix(record->path, "/dev/zero"))
        return NULL;

    struct tr_code_query query = { is_served_by_trrecord(record->path) ? record->inode : 0 };
    g_autoptr(GString) request = g_string_new_len((const char *)&query, sizeof query);
    g_string_append(request, record->path);
    struct tb_reply reply = tb_socket_call(TR_OP_OPEN_CODE, 0, request->str, request->len + 1);
    if (reply.stop)
        tb_emulator_request_stop();
    if (reply.nbytes <= sizeof(struct tr_code_file))
        return read_binary(reply.fd, record->path, "", "");
    return read_binary(reply.fd, reply.data + sizeof(struct tr_code_file), reply.data, "");
}

static void note_shared_map(const struct tb_perf_record *record)
{
    if (*record->path != '/' || !record->inode || !is_served_by_trrecord(record->path) ||
        g_str_has_suffix(record->path, " (deleted)"))
        return;
    tasks.may_dirty_files = true;
    tb_socket_call(TR_OP_SHARED_MAP, 0, record->path, strlen(record->path));
}

static void on_map(const struct tb_perf_record *record)
{
    if (record->writes_through)
        note_shared_map(record);
    const struct tracked_process *known = find_tracked(record->pid);
    if (!record->is_code || !known || !known->process)
        return;
    const struct tb_binary *file = mapped_file(record);
    struct tb_recorder *r = tb_recording_drained();
    if (r)
        tb_recorder_map(r, known->process, record->vaddr, record->nbytes, file, record->offset);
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

struct tb_task *tb_tasks_running(void)
{
    struct tracked_process *known = find_tracked(tasks.pid);
    if (!known || !known->process)
        return NULL;
    if (tasks.pid == tasks.target_pid)
        tasks.last_tid = tasks.tid;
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
    return task;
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

bool tb_tasks_may_dirty_files(void)
{
    return tasks.may_dirty_files;
}
