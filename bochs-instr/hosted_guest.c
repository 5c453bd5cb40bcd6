/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A guest that trrecord runs: serves its init's calls, and tells trrecord how the run ended. */
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>

#include "boot.h"
#include "console.h"
#include "guest_kind.h"
#include "guest_memory.h"
#include "link.h"
#include "perf_ring.h"
#include "snapshot.h"
#include "tasks.h"

#define PROGRESS_INTERVAL_US 500000

static struct tr_settings *settings;
static struct tr_recorder *recorder; /* NULL when logging is off */
static struct tr_outcome outcome;
static bool has_booted;

/* Returns whether one of them says that the run was cut short. */
static bool add_closing_facts(enum tr_stop why)
{
    struct tr_reply facts = tr_link_call(TR_OP_FACTS, why, NULL, 0);
    bool stopped = false;
    for (const char *fact = facts.data; fact < facts.data + facts.nbytes;
         fact += strlen(fact) + 1) {
        tr_recording_fact(fact);
        stopped |= g_str_has_prefix(fact, "stopped=");
    }
    if (outcome.uncounted_children) {
        g_autofree char *count = g_strdup_printf("%u", outcome.uncounted_children);
        tr_recorder_fact(recorder, "uncounted_children", count);
    }
    g_autofree char *nreads = g_strdup_printf("%" PRIu64, tr_recorder_clock_reads(recorder));
    tr_recorder_fact(recorder, "clock_reads", nreads);
    g_autofree char *warning = why == TR_STOP_EXITED ? tr_recorder_unmet_choice(recorder) : NULL;
    if (warning && outcome.started) {
        g_strlcpy(outcome.text, warning, sizeof outcome.text);
        tr_recorder_fact(recorder, "warning", outcome.text);
    }
    return stopped;
}

static void name_generated_code(void)
{
    struct tr_perf_map *map = tr_recorder_perf_map(recorder);
    for (struct tr_reply text; (text = tr_link_call(TR_OP_PERF_MAP, 0, NULL, 0)).nbytes;)
        tr_perf_map_add(map, text.arg, text.data, text.nbytes);
    tr_perf_map_finish(map);
}

static enum tr_stop finish_trace(enum tr_stop why)
{
    if (!tr_recording_drained()) {
        why = tr_recorder_windows_are_done(recorder) ? TR_STOP_WINDOWS_DONE : TR_STOP_LIMIT;
        *outcome.text = 0;
    }
    name_generated_code();
    bool explained = add_closing_facts(why);
    struct tr_ending ending = { why == TR_STOP_EXITED && !explained, -1, 0 };
    if (why == TR_STOP_EXITED) {
        int status = outcome.wait_status;
        ending.signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
        ending.exit_status = ending.signal ? 128 + ending.signal : WEXITSTATUS(status);
    }
    const char *cause = why == TR_STOP_LIMIT         ? "the instruction limit was reached"
                        : why == TR_STOP_INTERRUPTED ? "the recording was interrupted"
                                                     : outcome.text;
    g_autofree char *failure =
        tr_recording_finish(ending, ending.complete || explained ? NULL : cause);
    if (!failure)
        return why;
    g_snprintf(outcome.text, sizeof outcome.text, "cannot write the trace: %s", failure);
    return TR_STOP_FAILED;
}

static _Noreturn void stop(enum tr_stop why, const char *text)
{
    g_strlcpy(outcome.text, text, sizeof outcome.text);
    outcome.started = tr_tasks_target_started();
    outcome.uncounted_children = tr_tasks_uncounted_children();
    if (recorder)
        why = finish_trace(why);
    tr_link_send_last(why, &outcome);
    exit(EXIT_SUCCESS);
}

static _Noreturn void fail_with_errno(const char *doing)
{
    stop(TR_STOP_FAILED, g_strdup_printf("cannot %s: %s", doing, g_strerror(errno)));
}

static struct tr_reply call_trrecord(uint32_t op, int32_t arg, const void *request, size_t nbytes)
{
    struct tr_reply reply = tr_link_call(op, arg, request, nbytes);
    if (reply.stop)
        stop(TR_STOP_INTERRUPTED, "");
    return reply;
}

static char *start(struct tr_settings *given)
{
    settings = given;
    tr_link_open(settings->channel_fd);
    tr_tasks_start(settings);
    struct tr_reply list = call_trrecord(TR_OP_SETTINGS, 0, NULL, 0);
    char *problem = NULL;
    for (const char *at = list.data; at < list.data + list.nbytes && !problem; at += strlen(at) + 1)
        problem = tr_settings_set(settings, at);
    if (problem || (problem = tr_settings_check(settings)))
        stop(TR_STOP_FAILED, problem);

    has_booted = !settings->kernel_path;
    if (has_booted && !tr_snapshot_restore(settings->snapshot_dir))
        fail_with_errno("restore the booted guest");
    if (settings->trace_fd >= 0)
        recorder = tr_recording_start(settings->trace_fd, settings);
    return NULL;
}

static void end(bool powered_off)
{
    if (powered_off)
        stop(TR_STOP_CRASHED, "the guest powered off");
    if (tr_emulator_stop_was_requested())
        stop(TR_STOP_INTERRUPTED, "");
    stop(TR_STOP_CRASHED, "the emulated machine failed");
}

static void catch_up(void)
{
    if (!tr_tasks_update())
        stop(TR_STOP_FAILED, "lost track of the guest's tasks");
    if (recorder && tr_recorder_has_stopped(recorder))
        stop(TR_STOP_LIMIT, "");
}

static struct tr_task *enter_user(void)
{
    catch_up();
    return tr_tasks_running();
}

static void interrupt(void)
{
    static int64_t reported_at;
    catch_up();
    int64_t now = g_get_monotonic_time();
    if (now - reported_at < PROGRESS_INTERVAL_US)
        return;
    uint64_t count = recorder ? tr_recorder_progress(recorder) : 0;
    if (reported_at)
        call_trrecord(TR_OP_PROGRESS, 0, &count, sizeof count);
    reported_at = now;
}

static int32_t relay(struct tr_call *call, const void *request, uint64_t room)
{
    /* The program must have no effect on the host after its last counted instruction. */
    bool may_stop = settings->max_instructions != UINT64_MAX || settings->windows->len;
    if (recorder && may_stop && !tr_recording_drained())
        stop(TR_STOP_LIMIT, "");
    struct tr_reply reply = call_trrecord(call->op, call->arg, request, call->request_nbytes);
    if (reply.nbytes > room || !tr_guest_write(call->reply_vaddr, reply.data, reply.nbytes))
        return -EFAULT;
    call->reply_nbytes = reply.nbytes;
    return reply.arg;
}

static int32_t answer(struct tr_call *call)
{
    static char request[TR_CHANNEL_MAX_NBYTES + 1];
    uint64_t room = call->reply_nbytes;
    call->reply_nbytes = 0;
    if (call->op == TR_OP_WATCH)
        return tr_perf_ring_attach(call->request_vaddr, call->request_nbytes) ? 0 : -EFAULT;
    if (call->request_nbytes > TR_CHANNEL_MAX_NBYTES)
        return -EINVAL;
    if (!tr_guest_read(call->request_vaddr, request, call->request_nbytes))
        return -EFAULT;
    request[call->request_nbytes] = 0;

    switch (call->op) {
    case TR_OP_SNAPSHOT:
        return settings->kernel_path ? 0 : -EINVAL;
    case TR_OP_TARGET:
        tr_tasks_set_target(call->arg);
        return 0;
    case TR_OP_EXIT:
        outcome.wait_status = call->arg;
        stop(TR_STOP_EXITED, "");
    case TR_OP_ABORT:
        stop(TR_STOP_ABORTED, request);
    default:
        return call->op >= TR_OP_FIRST_RELAYED ? relay(call, request, room) : -EINVAL;
    }
}

static void serve_init(void)
{
    struct tr_cpu_state cpu = tr_emulator_cpu();
    struct tr_call call;
    if (!cpu.user || tr_tasks_running_pid() != TR_INIT_PID ||
        !tr_guest_read(cpu.di, &call, sizeof call))
        return;
    call.arg = answer(&call);
    tr_guest_write(cpu.di, &call, sizeof call);
    if (call.op != TR_OP_SNAPSHOT || call.arg != 0)
        return;
    if (!tr_snapshot_save(settings->snapshot_dir))
        fail_with_errno("save the booted guest");
    stop(TR_STOP_SNAPSHOT, "");
}

static void port_written(uint16_t port, uint32_t value)
{
    if (port == TR_CONSOLE_PORT) {
        const char *panic = tr_console_put((char)value);
        if (panic)
            stop(TR_STOP_CRASHED, panic);
    } else if (port == TR_CHANNEL_PORT && has_booted) {
        serve_init();
    } else if (port == TR_CHANNEL_PORT && (value & 0xff) == TR_OP_BOOT) {
        has_booted = true;
        char *problem = tr_boot_load(settings);
        if (problem)
            stop(TR_STOP_FAILED, problem);
    }
}

static void halt(void)
{
    if (!tr_emulator_cpu().interrupts_enabled)
        stop(TR_STOP_CRASHED, "the guest halted");
}

static void reset(void)
{
    stop(TR_STOP_CRASHED, "the guest reset the machine");
}

const struct tr_guest_kind tr_hosted_guest = {
    .start = start,
    .end = end,
    .enter_user = enter_user,
    .interrupt = interrupt,
    .port_written = port_written,
    .halt = halt,
    .reset = reset,
};
