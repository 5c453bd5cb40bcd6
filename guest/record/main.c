/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* trrecord: runs a program in a Linux guest under Bochs, and writes its trace. */
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "cache.h"
#include "common/text.h"
#include "interrupt.h"
#include "output.h"
#include "progress.h"
#include "settings.h"
#include "status.h"
#include "streams.h"
#include "verdict.h"

struct recording {
    struct tr_options options;
    struct tr_job job;
    struct tr_parts parts;
    struct tr_output output;
    struct tr_machine machine;
    struct tr_snapshot snapshot;
};

static struct tr_fs *open_files(const struct recording *recording)
{
    g_autofree char *working_dir = getcwd(NULL, 0);
    if (!working_dir) {
        tr_say("cannot find the working directory: %s", g_strerror(errno));
        return NULL;
    }
    const char *hidden[4] = { NULL }, **next = hidden;
    if (recording->snapshot.is_temporary)
        *next++ = recording->snapshot.dir;
    if (recording->output.path)
        *next++ = recording->output.path;
    *next = recording->output.partial_path;
    struct tr_fs_options options = {
        .working_dir = working_dir,
        .writable_dirs = (const char *const *)recording->options.writable_dirs->pdata,
        .hidden_files = hidden,
        .stdin_fd = recording->job.input_offset == TR_INPUT_IS_PIPE ? -1 : STDIN_FILENO
    };
    g_autofree char *error = NULL;
    struct tr_fs *fs = tr_fs_new(&options, &error);
    if (!fs)
        tr_say("%s", error);
    return fs;
}

static struct tr_finish emulate(const struct recording *recording, struct tr_session *session)
{
    g_autoptr(GString) settings =
        tr_settings_for_run(&recording->options, &recording->job, &recording->parts);
    if (settings->len > TR_CHANNEL_MAX_NBYTES)
        return (struct tr_finish){ TR_STOP_FAILED, { .text = "the command line is too long" } };
    struct tr_emulation run = { .machine = &recording->machine,
                                .snapshot_fd = open(recording->snapshot.dir, O_RDONLY | O_CLOEXEC),
                                .trace_fd = recording->output.fd,
                                .settings = settings,
                                .answer = tr_session_answer,
                                .context = session };
    struct tr_finish finish = tr_emulator_run(&run);
    if (run.snapshot_fd >= 0)
        close(run.snapshot_fd);
    tr_progress_erase();
    return finish;
}

static int run_program(struct recording *recording)
{
    struct tr_fs *fs = open_files(recording);
    if (!fs)
        return TR_STATUS_FAILED;
    struct tr_session session;
    tr_session_init(&session, &recording->job, fs, &recording->output);
    struct tr_finish finish = emulate(recording, &session);
    if (recording->job.input_offset != TR_INPUT_IS_PIPE && session.report.input_offset >= 0)
        lseek(STDIN_FILENO, session.report.input_offset, SEEK_SET);
    bool lost = session.trace_is_lost ||
                (tr_finish_has_trace(&finish) && !tr_output_keep(&recording->output));
    int status = lost ? TR_STATUS_FAILED : tr_verdict(&finish, &session);
    tr_session_clear(&session);
    tr_fs_free(fs);
    return status;
}

static int run_machine(struct recording *recording)
{
    recording->machine = (struct tr_machine){ &recording->parts, recording->options.cpu,
                                              recording->options.memory_nbytes };
    struct tr_finish boot = tr_cache_get(&recording->machine, &recording->snapshot);
    int status =
        boot.stop == TR_STOP_SNAPSHOT ? run_program(recording) : tr_verdict_without_trace(&boot);
    tr_cache_release(&recording->snapshot);
    return status;
}

/* With no trace, its name is hidden all the same, so that the guest does the same work. */
static bool open_trace(struct recording *recording)
{
    const char *name = recording->options.output_path;
    if (!recording->options.no_trace)
        return tr_output_open(&recording->output, name, recording->job.path);
    tr_output_skip(&recording->output, name);
    return true;
}

static int record_job(struct recording *recording)
{
    int status = TR_STATUS_FAILED;
    if (open_trace(recording)) {
        if (tr_parts_find(&recording->parts))
            status = run_machine(recording);
        tr_parts_clear(&recording->parts);
    } else if (tr_interrupted()) {
        status = tr_verdict_without_trace(&(struct tr_finish){ .stop = TR_STOP_INTERRUPTED });
    }
    tr_output_clear(&recording->output);
    return status;
}

static int record(struct recording *recording)
{
    tr_streams_reserve();
    tr_interrupt_catch(recording->options.timeout_seconds);
    int status = tr_job_make(&recording->job, &recording->options);
    if (status == 0)
        status = record_job(recording);
    tr_job_clear(&recording->job);
    return status;
}

int main(int argc, char **argv)
{
    g_set_prgname("trrecord");
    struct recording recording;
    enum tr_parsed parsed = tr_options_parse(&recording.options, argc, argv);
    int status = TR_STATUS_FAILED;
    if (parsed == TR_PARSED_RUN)
        status = record(&recording);
    else if (parsed == TR_PARSED_ANSWERED && fflush(stdout) == 0)
        status = EXIT_SUCCESS;
    tr_options_clear(&recording.options);
    return status;
}
