/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "stop.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/time.h>
#include <sys/wait.h>

#include "bochs-instr/machine/emulator.h"
#include "guest_kind.h"
#include "kernel_work.h"
#include "mappings.h"
#include "socket.h"
#include "tasks.h"
#include "titles.h"

/* In processor time, which a hung guest uses up and a busy host or a slow disk does not. */
#define PATIENCE_SECONDS 10

static struct tr_outcome outcome;
static enum tr_stop first_cause;
static bool is_under_way;

/* Returns whether one of them says that the run was cut short. */
static bool add_closing_metadata(struct tb_recorder *recorder, enum tr_stop why)
{
    struct tb_reply metadata = tb_socket_call(TR_OP_METADATA, why, NULL, 0);
    bool stopped = false;
    for (const char *item = metadata.data; item < metadata.data + metadata.nbytes;
         item += strlen(item) + 1) {
        tb_recording_metadata(item);
        stopped |= g_str_has_prefix(item, "stopped=");
    }
    if (outcome.uncounted_children) {
        g_autofree char *count = g_strdup_printf("%u", outcome.uncounted_children);
        tb_recorder_metadata(recorder, "uncounted_children", count);
    }
    g_autofree char *nreads = g_strdup_printf("%" PRIu64, tb_recorder_clock_reads(recorder));
    tb_recorder_metadata(recorder, "clock_reads", nreads);
    g_autofree char *warning = why == TR_STOP_EXITED ? tb_recorder_unmet_choice(recorder) : NULL;
    if (warning && outcome.started) {
        g_strlcpy(outcome.text, warning, sizeof outcome.text);
        tb_recorder_metadata(recorder, "warning", outcome.text);
    }
    return stopped;
}

static void warn_of_probes(struct tb_recorder *recorder)
{
    g_autoptr(GPtrArray) warnings = tb_recorder_unmet_probes(recorder);
    for (guint i = 0; outcome.started && i < warnings->len; i++) {
        g_autofree char *line = g_strconcat("warning: ", warnings->pdata[i], NULL);
        tb_socket_call(TR_OP_NOTICE, 0, line, strlen(line));
        tb_recorder_metadata(recorder, "warning", warnings->pdata[i]);
    }
}

static void name_generated_code(struct tb_recorder *recorder)
{
    struct tb_perf_map *map = tb_recorder_perf_map(recorder);
    for (struct tb_reply text; (text = tb_socket_call(TR_OP_PERF_MAP, 0, NULL, 0)).nbytes;)
        tb_perf_map_add(map, text.arg, text.data, text.nbytes);
    tb_perf_map_finish(map);
}

static enum tr_stop finish_trace(struct tb_recorder *recorder, enum tr_stop why)
{
    tb_kernel_work_finish();
    if (!tb_recording_drained()) {
        why = tb_recorder_windows_are_done(recorder) ? TR_STOP_WINDOWS_DONE : TR_STOP_LIMIT;
        *outcome.text = 0;
    }
    uint64_t total = tb_recorder_progress(recorder);
    tb_socket_call(TR_OP_PROGRESS, 0, &total, sizeof total);
    name_generated_code(recorder);
    tb_titles_write(recorder);
    warn_of_probes(recorder);
    bool explained = add_closing_metadata(recorder, why);
    struct tr_ending ending = { why == TR_STOP_EXITED && !explained, -1, 0 };
    if (why == TR_STOP_EXITED) {
        tb_kernel_work_write_extra_ticks(recorder);
        int status = outcome.wait_status;
        ending.signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
        ending.exit_status = ending.signal ? 128 + ending.signal : WEXITSTATUS(status);
    }
    const char *cause = why == TR_STOP_LIMIT         ? "the instruction limit was reached"
                        : why == TR_STOP_INTERRUPTED ? "the recording was interrupted"
                                                     : outcome.text;
    g_autofree char *failure =
        tb_recording_finish(ending, ending.complete || explained ? NULL : cause);
    if (!failure)
        return why;
    g_snprintf(outcome.text, sizeof outcome.text, "cannot write the trace: %s", failure);
    return TR_STOP_FAILED;
}

static void begin(enum tr_stop why, const char *text)
{
    if (is_under_way)
        return;
    is_under_way = true;
    g_strlcpy(outcome.text, text, sizeof outcome.text);
    outcome.started = tb_tasks_target_started();
    outcome.uncounted_children = tb_tasks_uncounted_children();
    first_cause = tb_recording() ? finish_trace(tb_recording(), why) : why;
}

void tb_stop_now(enum tr_stop why, const char *text)
{
    begin(why, text);
    tb_socket_send_last(first_cause, &outcome);
    exit(EXIT_SUCCESS);
}

void tb_stop_at_exit(int wait_status)
{
    outcome.wait_status = wait_status;
    outcome.wrote_back = true;
    if (WIFSIGNALED(wait_status) && !is_under_way)
        tb_stop_locate_thread(&(struct tr_blocked_thread){ .tid = tb_tasks_signalled_tid() });
    tb_stop_now(TR_STOP_EXITED, "");
}

void tb_stop_gently(enum tr_stop why, const char *text)
{
    if (is_under_way)
        return;
    if (!tb_mappings_may_dirty_files())
        tb_stop_now(why, text);
    begin(why, text);
    tb_stop_be_patient();
    tb_emulator_skip_seconds(TR_HEARTBEAT_SECONDS + 1);
}

bool tb_stop_is_under_way(void)
{
    return is_under_way;
}

/* The module takes SIGVTALRM as a request to stop at once. */
void tb_stop_be_patient(void)
{
    setitimer(ITIMER_VIRTUAL, &(struct itimerval){ .it_value.tv_sec = PATIENCE_SECONDS }, NULL);
}

void tb_stop_locate_thread(const struct tr_blocked_thread *thread)
{
    struct tr_backtrace backtrace = { .thread = *thread };
    struct tb_recorder *recorder = tb_recording_drained();
    const struct tb_task *task = tb_tasks_find(thread->tid);
    if (recorder && task)
        backtrace.nlocations =
            tb_recorder_locate(task, backtrace.locations, G_N_ELEMENTS(backtrace.locations));
    tb_socket_call(TR_OP_BACKTRACE, 0, &backtrace, sizeof backtrace);
}
