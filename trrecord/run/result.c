/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "result.h"

#include <errno.h>
#include <inttypes.h>
#include <signal.h>
#include <sys/wait.h>

#include "backtraces.h"
#include "common/text.h"
#include "trrecord/host/interrupt.h"
#include "trrecord/host/status.h"

bool rec_finish_has_trace(const struct rec_finish *finish)
{
    return finish->outcome.started && finish->stop != TR_STOP_FAILED;
}

/* With no signal here, it was trbochs alone that got SIGTERM. */
static int say_interrupted(const char *consequence)
{
    int number = rec_interrupted() ? rec_interrupted() : SIGTERM;
    tr_say("%s; %s", number == SIGALRM ? "stopped at the --timeout" : "interrupted", consequence);
    return number == SIGALRM ? REC_STATUS_LIMIT : REC_STATUS_SIGNAL + number;
}

static int say_failure(const struct rec_finish *finish)
{
    const char *text = finish->outcome.text;
    if (finish->stop == TR_STOP_CRASHED && strcasestr(text, "memory"))
        tr_say("the guest ran out of memory and crashed (%s); give it more with --memory", text);
    else if (finish->stop == TR_STOP_CRASHED)
        tr_say("the guest crashed: %s", text);
    else if (finish->stop == TR_STOP_ABORTED)
        tr_say("the guest failed: %s", text);
    else
        tr_say("%s", *text ? text : "the program ended before its first instruction");
    return REC_STATUS_FAILED;
}

int rec_result_without_trace(const struct rec_finish *finish)
{
    if (rec_interrupted() || finish->stop == TR_STOP_INTERRUPTED)
        return say_interrupted("no trace was written");
    return say_failure(finish);
}

/* Takes the array, and returns whether it held any. */
static bool say_paths(GPtrArray *paths, const char *before, const char *after)
{
    g_autofree char *names = tr_first_few(paths);
    bool has_any = paths->len;
    if (has_any)
        tr_say("%s %s%s", before, names, after);
    g_ptr_array_unref(paths);
    return has_any;
}

static void warn(const struct rec_finish *finish, const struct rec_session *session)
{
    say_paths(rec_fs_lost_changes(session->fs), "warning: changes to",
              " stayed in the guest; use --writable DIR to keep them");
    say_paths(rec_fs_refused_files(session->fs), "warning: the guest cannot open",
              ": the host's devices, FIFOs and sockets are out of its reach");
    say_paths(rec_fs_unsteady_files(session->fs),
              "warning:", " changed while open; the program may have read a mix of old and new");
    say_paths(rec_fs_timeless_files(session->fs), "warning: the times of",
              " were copied before the build tool started, so it may have misjudged them; use "
              "--file-times");
    unsigned children = finish->outcome.uncounted_children;
    if (children)
        tr_say("warning: the work of %u child process%s was not counted; use --children", children,
               children == 1 ? "" : "es");
    if (session->report.left_processes)
        tr_say("warning: processes that outlived the program were killed");
}

static int shell_status(int wait_status)
{
    return WIFSIGNALED(wait_status) ? REC_STATUS_SIGNAL + WTERMSIG(wait_status)
                                    : WEXITSTATUS(wait_status);
}

static int say_out_of_memory(int status)
{
    tr_say("the guest ran out of memory and killed a process; give it more with --memory");
    return status ? status : REC_STATUS_FAILED;
}

static int say_exec_error(const char *path, int error)
{
    tr_say("%s: cannot be run in the guest: %s", path, g_strerror(error));
    return error == ENOENT ? REC_STATUS_NOT_FOUND : REC_STATUS_CANNOT_RUN;
}

static int say_cut_short(const struct rec_finish *finish)
{
    tr_say("%s; %s", finish->outcome.text,
           finish->trace_has_end ? "the trace is there, but may be wrong"
                                 : "the trace has no end, but trfilter --partial reads it");
    return REC_STATUS_FAILED;
}

/* Like a shell, it passes over SIGPIPE, which is how a pipeline ordinarily ends. */
static int judge_exit(int wait_status, const struct rec_session *session)
{
    if (WIFSIGNALED(wait_status) && WTERMSIG(wait_status) != SIGPIPE) {
        g_autofree char *text = rec_describe_signal(WTERMSIG(wait_status), session->backtraces);
        bool advises = !session->job->has_terminal && !session->streams->is_replay;
        tr_say("the program was killed by %s%s", text,
               advises ? "; if its last output is missing, try --tty" : "");
    }
    return shell_status(wait_status);
}

static int say_deadlocked(const struct rec_session *session)
{
    g_autofree char *text = rec_describe_deadlock(session->backtraces);
    tr_say("deadlock: nothing can wake %s; the trace is incomplete", text);
    return REC_STATUS_FAILED;
}

static int judge_stop(const struct rec_finish *finish, const struct rec_session *session)
{
    if (session->stream_error) {
        tr_say("%s; the trace is incomplete", session->stream_error);
        return REC_STATUS_FAILED;
    }
    switch (finish->stop) {
    case TR_STOP_EXITED:
        return judge_exit(finish->outcome.wait_status, session);
    case TR_STOP_DEADLOCKED:
        return say_deadlocked(session);
    case TR_STOP_WINDOWS_DONE:
        return 0;
    case TR_STOP_LIMIT:
        tr_say("stopped at --max-instructions; the trace is incomplete");
        return REC_STATUS_LIMIT;
    case TR_STOP_INTERRUPTED:
        return say_interrupted(session->started ? "the trace is incomplete"
                                                : "no trace was written");
    default:
        return say_failure(finish);
    }
}

static int judge(const struct rec_finish *finish, const struct rec_session *session)
{
    if (session->report.exec_errno)
        return say_exec_error(session->job->path, session->report.exec_errno);
    if (session->report.oom_kills && finish->stop == TR_STOP_EXITED)
        return say_out_of_memory(shell_status(finish->outcome.wait_status));
    if (session->started && !rec_finish_has_trace(finish))
        return say_cut_short(finish);
    if (!rec_finish_has_trace(finish))
        return rec_result_without_trace(finish);
    /* The first run gave these warnings, and their advice is for that run. */
    if (finish->stop != TR_STOP_CRASHED && finish->stop != TR_STOP_ABORTED &&
        !session->streams->is_replay)
        warn(finish, session);
    /* This one is about what is logged, which a replay may choose anew. */
    bool ended_well = finish->stop == TR_STOP_EXITED || finish->stop == TR_STOP_WINDOWS_DONE;
    if (ended_well && *finish->outcome.text)
        tr_say("warning: %s", finish->outcome.text);
    return judge_stop(finish, session);
}

int rec_result(const struct rec_finish *finish, const struct rec_session *session)
{
    int status = judge(finish, session);
    bool failed = say_paths(rec_fs_failed_writes(session->fs), "cannot write", "");
    if (!finish->outcome.wrote_back && !session->streams->is_replay)
        failed |=
            say_paths(g_ptr_array_ref(session->mapped_paths), "what was stored through mmap in",
                      " may be lost: the guest did not finish writing it back");
    return failed ? REC_STATUS_FAILED : status;
}

int rec_result_of_rehearsal(const struct rec_finish *finish, const struct rec_session *session,
                            char **metadata)
{
    if (session->stream_error) {
        tr_say("%s; no trace was written", session->stream_error);
        return REC_STATUS_FAILED;
    }
    if (rec_interrupted() || finish->stop == TR_STOP_INTERRUPTED || finish->stop == TR_STOP_FAILED)
        return rec_result_without_trace(finish);
    if (finish->stop == TR_STOP_EXITED && !session->report.oom_kills)
        *metadata = g_strdup_printf("fast_clock=%" PRIu64 ",%d", session->ninsns,
                                    shell_status(finish->outcome.wait_status));
    else
        *metadata = g_strdup("warning=--check-clock has no result: at the faster clock the program "
                             "did not run to its end");
    return 0;
}
