/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "run.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "cache.h"
#include "common/text.h"
#include "interrupt.h"
#include "progress.h"
#include "settings.h"
#include "status.h"
#include "trace_hash.h"
#include "verdict.h"

static GPtrArray *new_paths(void)
{
    return g_ptr_array_new_null_terminated(1, g_free, true);
}

void tr_run_init(struct tr_run *run, struct tr_options *options)
{
    *run = (struct tr_run){ .options = options,
                            .places = { NULL, new_paths(), new_paths(), new_paths() },
                            .trace.fd = -1,
                            .streams.input_copy_fd = -1 };
}

void tr_run_clear(struct tr_run *run)
{
    g_clear_pointer(&run->sought, g_ptr_array_unref);
    tr_host_close(&run->streams.input_copy_fd);
    tr_output_clear(&run->trace);
    g_ptr_array_unref(run->places.hidden);
    g_ptr_array_unref(run->places.pinned);
    g_ptr_array_unref(run->places.writable);
    g_free(run->places.working_dir);
    tr_parts_clear(&run->parts);
    tr_job_clear(&run->job);
}

int tr_run_open_output(struct tr_output *output, const char *name, const char *spared)
{
    if (tr_output_open(output, name, spared))
        return 0;
    if (tr_interrupted())
        return tr_verdict_without_trace(&(struct tr_finish){ .stop = TR_STOP_INTERRUPTED });
    return TR_STATUS_FAILED;
}

void tr_run_hide(struct tr_run *run, const struct tr_output *output)
{
    if (output->path)
        g_ptr_array_add(run->places.hidden, g_strdup(output->path));
    if (output->partial_path)
        g_ptr_array_add(run->places.hidden, g_strdup(output->partial_path));
}

static bool find_places(struct tr_places *places, const GPtrArray *writable_dirs)
{
    places->working_dir = getcwd(NULL, 0);
    if (!places->working_dir) {
        tr_say("cannot find the working directory: %s", g_strerror(errno));
        return false;
    }
    for (unsigned i = 0; i < writable_dirs->len; i++) {
        char *path = realpath(writable_dirs->pdata[i], NULL);
        if (!path) {
            tr_say("%s: %s", (char *)writable_dirs->pdata[i], g_strerror(errno));
            return false;
        }
        g_ptr_array_add(places->writable, path);
    }
    return true;
}

int tr_run_prepare(struct tr_run *run)
{
    const struct tr_options *options = run->options;
    int status = tr_job_make(&run->job, options);
    /* With no trace, its name is hidden all the same, so that the guest does the same work. */
    if (status == 0 && options->no_trace)
        tr_output_skip(&run->trace, options->output_path);
    else if (status == 0)
        status = tr_output_spares_arguments(options->output_path, options->command + 1)
                     ? tr_run_open_output(&run->trace, options->output_path, run->job.path)
                     : TR_STATUS_FAILED;
    if (status)
        return status;
    tr_run_hide(run, &run->trace);
    bool found = tr_parts_find(&run->parts) && find_places(&run->places, options->writable_dirs);
    return found ? 0 : TR_STATUS_FAILED;
}

static struct tr_fs *open_files(const struct tr_run *run)
{
    struct tr_fs_options options = {
        .working_dir = run->places.working_dir,
        .writable_dirs = (const char *const *)run->places.writable->pdata,
        .hidden_files = (const char *const *)run->places.hidden->pdata,
        .pinned_dirs = (const char *const *)run->places.pinned->pdata,
        .journal = run->journal,
        .stdin_fd = run->job.input_offset == TR_INPUT_IS_PIPE ? -1 : STDIN_FILENO,
        .must_stop = tr_is_interrupted
    };
    g_autofree char *error = NULL;
    struct tr_fs *fs = tr_fs_new(&options, &error);
    if (!fs)
        tr_say("%s", error);
    return fs;
}

static struct tr_finish emulate(const struct tr_run *run, struct tr_emulation *emulation)
{
    g_autoptr(GString) settings = tr_settings_for_run(run->options, &run->job, &run->parts);
    if (settings->len > TR_CHANNEL_MAX_NBYTES)
        return (struct tr_finish){ .stop = TR_STOP_FAILED,
                                   .outcome.text = "the command line is too long" };
    emulation->settings = settings;
    struct tr_finish finish = tr_emulator_run(emulation);
    emulation->settings = NULL;
    tr_progress_erase();
    return finish;
}

static bool keep_trace(struct tr_run *run, const struct tr_finish *finish, int fd)
{
    if (!tr_finish_has_trace(finish))
        return true;
    if (run->journal && !tr_trace_hash(fd, &run->trace, run->trace_sha256))
        return false;
    run->is_repeatable = run->journal && finish->stop != TR_STOP_INTERRUPTED;
    return tr_output_keep(&run->trace);
}

static int run_program(struct tr_run *run, struct tr_fs *fs, struct tr_emulation *emulation)
{
    struct tr_session session;
    tr_session_init(&session, &run->job, fs, &run->trace, &run->streams);
    session.with_children = run->options->children;
    emulation->answer = tr_session_answer;
    emulation->context = &session;
    struct tr_finish finish = emulate(run, emulation);
    emulation->context = NULL;
    if (run->job.input_offset != TR_INPUT_IS_PIPE && session.report.input_offset >= 0)
        lseek(STDIN_FILENO, session.report.input_offset, SEEK_SET);
    bool kept = !session.trace_is_lost && keep_trace(run, &finish, emulation->trace_fd);
    run->is_repeatable &= kept;
    run->sought = tr_fs_sought_files(fs);
    int status = kept ? tr_verdict(&finish, &session) : TR_STATUS_FAILED;
    tr_session_clear(&session);
    return status;
}

static int run_snapshot(struct tr_run *run, const struct tr_machine *machine,
                        const struct tr_snapshot *snapshot)
{
    if (snapshot->is_temporary && !run->streams.is_replay)
        g_ptr_array_add(run->places.hidden, g_strdup(snapshot->dir));
    TR_AUTO_CLOSE int snapshot_fd = open(snapshot->dir, O_RDONLY | O_CLOEXEC);
    TR_AUTO_CLOSE int draft_fd = -1;
    if (run->journal && !tr_trace_open_draft(&run->trace, &draft_fd))
        return TR_STATUS_FAILED;
    struct tr_emulation emulation = { .machine = machine,
                                      .snapshot_fd = snapshot_fd,
                                      .trace_fd = draft_fd >= 0 ? draft_fd : run->trace.fd };
    struct tr_fs *fs = open_files(run);
    int status = fs ? run_program(run, fs, &emulation) : TR_STATUS_FAILED;
    tr_fs_free(fs);
    if (status >= TR_STATUS_FAILED)
        tr_cache_blame(snapshot);
    return status;
}

int tr_run_execute(struct tr_run *run)
{
    struct tr_machine machine = { &run->parts, run->options->cpu, run->options->memory_nbytes };
    struct tr_snapshot snapshot;
    struct tr_finish boot = tr_cache_get(&machine, &snapshot);
    int status = boot.stop == TR_STOP_SNAPSHOT ? run_snapshot(run, &machine, &snapshot)
                                               : tr_verdict_without_trace(&boot);
    tr_cache_release(&snapshot);
    return status;
}
