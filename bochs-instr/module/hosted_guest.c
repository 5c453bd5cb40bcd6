/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A guest that trrecord runs: serves its init's hypercalls, and notices when the run must stop. */
#include <errno.h>
#include <signal.h>
#include <string.h>

#include "bochs-instr/machine/boot.h"
#include "bochs-instr/machine/console.h"
#include "bochs-instr/machine/guest_memory.h"
#include "bochs-instr/machine/snapshot.h"
#include "guest_kind.h"
#include "kernel_work.h"
#include "mappings.h"
#include "perf_ring.h"
#include "socket.h"
#include "stop.h"
#include "tasks.h"

#define PROGRESS_INTERVAL_US 500000

static struct tb_settings *settings;
static bool has_booted;
static struct tb_task *user_task; /* that last ran in user mode, if it is recorded */
static bool program_has_run;      /* since init's last heartbeat */
static volatile sig_atomic_t was_signalled;

static _Noreturn void fail_with_errno(const char *doing)
{
    tb_stop_now(TR_STOP_FAILED, g_strdup_printf("cannot %s: %s", doing, g_strerror(errno)));
}

static struct tb_reply call_trrecord(uint32_t op, int32_t arg, const void *request, size_t nbytes)
{
    struct tb_reply reply = tb_socket_call(op, arg, request, nbytes);
    if (reply.stop)
        tb_stop_gently(TR_STOP_INTERRUPTED, "");
    return reply;
}

static char *start(struct tb_settings *given)
{
    settings = given;
    tb_socket_open(settings->socket_fd);
    tb_tasks_start(settings);
    struct tb_reply list = call_trrecord(TR_OP_SETTINGS, 0, NULL, 0);
    char *problem = NULL;
    for (const char *at = list.data; at < list.data + list.nbytes && !problem; at += strlen(at) + 1)
        problem = tb_settings_set(settings, at);
    if (problem || (problem = tb_settings_check(settings)))
        tb_stop_now(TR_STOP_FAILED, problem);

    has_booted = !settings->kernel_path;
    if (has_booted && !tb_snapshot_restore(settings->snapshot_dir))
        fail_with_errno("restore the booted guest");
    if (settings->trace_fd >= 0) {
        tb_recording_start(settings->trace_fd, settings);
        tb_kernel_work_start(settings);
    }
    return NULL;
}

static void end(bool powered_off)
{
    if (powered_off)
        tb_stop_now(TR_STOP_CRASHED, "the guest powered off");
    if (tb_emulator_stop_was_requested())
        tb_stop_now(TR_STOP_INTERRUPTED, "");
    tb_stop_now(TR_STOP_CRASHED, "the emulated machine failed");
}

static bool takes_signal(void)
{
    if (!tb_mappings_may_dirty_files())
        return false;
    was_signalled = true;
    tb_stop_be_patient();
    return true;
}

/* The recorder lags by an amount that depends on the host, unless it is waited for. */
static void stop_at_limit(bool waits)
{
    struct tb_recorder *recorder = tb_recording();
    bool has_limit = settings->max_instructions != UINT64_MAX || settings->windows->len;
    if (recorder &&
        (waits && has_limit ? !tb_recording_drained() : tb_recorder_has_stopped(recorder)))
        tb_stop_gently(TR_STOP_LIMIT, "");
}

static void update_tasks(void)
{
    if (!tb_tasks_update())
        tb_stop_now(TR_STOP_FAILED, "lost track of the guest's tasks");
}

static void catch_up(void)
{
    update_tasks();
    /* Stores to a mapping reach the host, so they must end at the same point in every run. */
    stop_at_limit(tb_mappings_may_dirty_files());
    if (was_signalled)
        tb_stop_gently(TR_STOP_INTERRUPTED, "");
}

static struct tb_task *enter_user(uint64_t nretired)
{
    tb_kernel_work_leave(nretired);
    catch_up();
    program_has_run |= tb_tasks_running_pid() != TB_INIT_PID;
    return user_task = tb_stop_is_under_way() ? NULL : tb_tasks_running();
}

static void show_progress(void)
{
    static int64_t reported_at;
    int64_t now = g_get_monotonic_time();
    if (now - reported_at < PROGRESS_INTERVAL_US || tb_stop_is_under_way())
        return;
    uint64_t count = tb_recording() ? tb_recorder_progress(tb_recording()) : 0;
    if (reported_at)
        call_trrecord(TR_OP_PROGRESS, 0, &count, sizeof count);
    reported_at = now;
}

static bool enter_kernel(const struct tb_entry *entry)
{
    bool is_wanted = tb_kernel_work_enter(user_task, entry);
    if (!entry->is_request) {
        catch_up();
        show_progress();
    } else if (entry->is_from_user && entry->was_recorded) {
        tb_tasks_system_call();
    }
    return is_wanted;
}

static bool watched_superblock(uint64_t vaddr, uint64_t nretired)
{
    if (tb_kernel_work_is_at_seccomp(vaddr))
        return tb_recording() && tb_kernel_work_seccomp(vaddr, nretired);
    if (tb_kernel_work_is_at_death(vaddr))
        return tb_recording() && tb_kernel_work_death();
    update_tasks(); /* the kernel has said which task is next by now */
    return tb_recording() && tb_kernel_work_switch(tb_tasks_find(tb_tasks_running_tid()), nretired);
}

static int32_t forward(struct tr_hypercall *call, const void *request, uint64_t room)
{
    /* No request that the program makes after its last counted instruction may reach the host. */
    stop_at_limit(true);
    if (tb_stop_is_under_way()) {
        if (call->op != TR_OP_WRITE_BACK)
            return -ECANCELED;
        tb_stop_be_patient();
    }
    struct tb_reply reply = call_trrecord(call->op, call->arg, request, call->request_nbytes);
    if (reply.stop)
        return -ECANCELED;
    if (reply.nbytes > room || !tb_guest_write(call->reply_vaddr, reply.data, reply.nbytes))
        return -EFAULT;
    call->reply_nbytes = reply.nbytes;
    return reply.arg;
}

static int32_t take_heartbeat(void)
{
    bool has_run = program_has_run;
    program_has_run = false;
    return tb_stop_is_under_way() ? -ECANCELED : has_run;
}

static int32_t take_blocked_thread(const void *request, size_t nbytes)
{
    struct tr_blocked_thread thread;
    if (nbytes != sizeof thread)
        return -EINVAL;
    tb_stop_locate_thread(memcpy(&thread, request, nbytes));
    return 0;
}

static int32_t answer(struct tr_hypercall *call)
{
    static char request[TR_MESSAGE_MAX_NBYTES + 1];
    uint64_t room = call->reply_nbytes;
    call->reply_nbytes = 0;
    if (call->op == TR_OP_WATCH)
        return tb_perf_ring_attach(call->request_vaddr, call->request_nbytes) ? 0 : -EFAULT;
    if (call->request_nbytes > TR_MESSAGE_MAX_NBYTES)
        return -EINVAL;
    if (!tb_guest_read(call->request_vaddr, request, call->request_nbytes))
        return -EFAULT;
    request[call->request_nbytes] = 0;

    switch (call->op) {
    case TR_OP_SNAPSHOT:
        return settings->kernel_path ? 0 : -EINVAL;
    case TR_OP_KALLSYMS:
        tb_snapshot_add_kallsyms(request, call->request_nbytes);
        return 0;
    case TR_OP_TARGET:
        tb_tasks_set_target(call->arg);
        return 0;
    case TR_OP_EXIT:
        tb_stop_at_exit(call->arg);
    case TR_OP_ABORT:
        tb_stop_now(TR_STOP_ABORTED, request);
    case TR_OP_HEARTBEAT:
        return take_heartbeat();
    case TR_OP_BLOCKED:
        return take_blocked_thread(request, call->request_nbytes);
    case TR_OP_DEADLOCK:
        tb_stop_gently(TR_STOP_DEADLOCKED, "the program was deadlocked");
        return -ECANCELED;
    case TR_OP_WRITE_BACK:
        return forward(call, request, room);
    default:
        return call->op >= TR_OP_FIRST_FORWARDED ? forward(call, request, room) : -EINVAL;
    }
}

static void serve_init(void)
{
    struct tb_cpu_state cpu = tb_emulator_cpu();
    struct tr_hypercall call;
    if (!cpu.user || tb_tasks_running_pid() != TB_INIT_PID ||
        !tb_guest_read(cpu.di, &call, sizeof call))
        return;
    call.arg = answer(&call);
    tb_guest_write(cpu.di, &call, sizeof call);
    if (call.op != TR_OP_SNAPSHOT || call.arg != 0)
        return;
    if (!tb_snapshot_save(settings->snapshot_dir))
        fail_with_errno("save the booted guest");
    tb_stop_now(TR_STOP_SNAPSHOT, "");
}

static void port_written(uint16_t port, uint32_t value)
{
    if (port == TB_CONSOLE_PORT) {
        const char *panic = tb_console_put((char)value);
        if (panic)
            tb_stop_now(TR_STOP_CRASHED, panic);
    } else if (port == TR_HYPERCALL_PORT && has_booted) {
        serve_init();
    } else if (port == TR_HYPERCALL_PORT && (value & 0xff) == TR_OP_BOOT) {
        has_booted = true;
        char *problem = tb_boot_load(settings);
        if (problem)
            tb_stop_now(TR_STOP_FAILED, problem);
    }
}

static void halt(void)
{
    if (!tb_emulator_cpu().interrupts_enabled)
        tb_stop_now(TR_STOP_CRASHED, "the guest halted");
}

static void reset(void)
{
    tb_stop_now(TR_STOP_CRASHED, "the guest reset the machine");
}

static void notice(const char *text)
{
    tb_socket_call(TR_OP_NOTICE, 0, text, strlen(text));
}

const struct tb_guest_kind tb_hosted_guest = {
    .start = start,
    .end = end,
    .enter_user = enter_user,
    .enter_kernel = enter_kernel,
    .watched_superblock = watched_superblock,
    .takes_signal = takes_signal,
    .return_to_kernel = tb_kernel_work_return,
    .watches_kernel = tb_kernel_work_watches,
    .port_written = port_written,
    .halt = halt,
    .reset = reset,
    .notice = notice,
};
