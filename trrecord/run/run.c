/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "run.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "common/text.h"
#include "libtrace/include/model.h"
#include "output_dir.h"
#include "result.h"
#include "settings.h"
#include "trrecord/fs/root.h"
#include "trrecord/host/interrupt.h"
#include "trrecord/host/progress.h"
#include "trrecord/host/status.h"
#include "trrecord/machine/cache.h"
#include "trrecord/root/open.h"

static GPtrArray *new_paths(void)
{
    return g_ptr_array_new_null_terminated(1, g_free, true);
}

void rec_run_init(struct rec_run *run, struct rec_options *options)
{
    *run = (struct rec_run){ .options = options,
                             .paths = { NULL, new_paths(), new_paths(), new_paths() },
                             .trace.fd = -1,
                             .streams = { .input_copy_fd = -1, .earlier_input_fd = -1 } };
}

void rec_run_clear(struct rec_run *run)
{
    g_clear_pointer(&run->sought, g_ptr_array_unref);
    rec_host_close(&run->streams.input_copy_fd);
    rec_host_close(&run->streams.earlier_input_fd);
    g_free(run->clock_metadata);
    g_free(run->root_digest);
    rec_root_use(NULL, NULL);
    rec_output_clear(&run->trace);
    rec_output_dir_release(run->claimed_path);
    g_ptr_array_unref(run->paths.hidden);
    g_ptr_array_unref(run->paths.pinned);
    g_ptr_array_unref(run->paths.writable);
    g_free(run->paths.working_dir);
    rec_parts_clear(&run->parts);
    rec_job_clear(&run->job);
}

/* After a failure whose cause, if it was any other, has been said. */
static int say_if_interrupted(void)
{
    if (rec_interrupted())
        return rec_result_without_trace(&(struct rec_finish){ .stop = TR_STOP_INTERRUPTED });
    return REC_STATUS_FAILED;
}

int rec_run_open_output(struct rec_output *output, const char *name, const char *spared)
{
    return rec_output_open(output, name, spared) ? 0 : say_if_interrupted();
}

void rec_run_hide(struct rec_run *run, const struct rec_output *output)
{
    if (output->draft.path)
        g_ptr_array_add(run->paths.hidden, g_strdup(output->draft.path));
    if (output->draft.partial_path)
        g_ptr_array_add(run->paths.hidden, g_strdup(output->draft.partial_path));
}

static bool find_paths(struct rec_paths *paths, const GPtrArray *writable_dirs)
{
    paths->working_dir = getcwd(NULL, 0);
    if (!paths->working_dir) {
        tr_say("cannot find the working directory: %s", g_strerror(errno));
        return false;
    }
    for (unsigned i = 0; i < writable_dirs->len; i++) {
        char *path = realpath(writable_dirs->pdata[i], NULL);
        if (!path) {
            tr_say("%s: %s", (char *)writable_dirs->pdata[i], g_strerror(errno));
            return false;
        }
        g_ptr_array_add(paths->writable, path);
    }
    return true;
}

static int enter_root(struct rec_run *run)
{
    g_autoptr(GPtrArray) mounts = g_ptr_array_new_null_terminated(1, NULL, true);
    g_ptr_array_add(mounts, run->paths.working_dir);
    g_ptr_array_extend(mounts, run->paths.writable, NULL, NULL);
    if (g_ptr_array_find_with_equal_func(mounts, "/", g_str_equal, NULL)) {
        tr_say("--root would not show if / is the working directory, or is --writable");
        return REC_STATUS_FAILED;
    }
    g_autofree char *folder = NULL;
    rec_host_stop_when(rec_is_interrupted);
    if (!rec_root_open(run->options->root_path, &folder, &run->root_digest))
        return say_if_interrupted();
    rec_root_use(folder, (const char *const *)mounts->pdata);
    return 0;
}

static int open_trace(struct rec_run *run)
{
    const struct rec_options *options = run->options;
    const char *path = options->output_path;
    /* With no trace, its name is hidden all the same, so that the guest does the same work. */
    if (options->no_trace) {
        rec_output_skip(&run->trace, path);
        return 0;
    }
    if (options->output_dir)
        path = run->claimed_path =
            rec_output_dir_claim(options->output_dir, options->command, run->paths.working_dir);
    return path && rec_output_spares_arguments(path, options->command + 1)
               ? rec_run_open_output(&run->trace, path, run->job.path)
               : REC_STATUS_FAILED;
}

int rec_run_prepare(struct rec_run *run)
{
    const struct rec_options *options = run->options;
    if (!find_paths(&run->paths, options->writable_dirs))
        return REC_STATUS_FAILED;
    int status = options->root_path ? enter_root(run) : 0;
    if (status == 0)
        status = rec_job_make(&run->job, options);
    if (status == 0)
        status = open_trace(run);
    if (status)
        return status;
    rec_run_hide(run, &run->trace);
    return rec_parts_find(&run->parts) ? 0 : REC_STATUS_FAILED;
}

static struct rec_fs *open_files(const struct rec_run *run)
{
    struct rec_fs_options options = {
        .working_dir = run->paths.working_dir,
        .writable_dirs = (const char *const *)run->paths.writable->pdata,
        .hidden_files = (const char *const *)run->paths.hidden->pdata,
        .pinned_dirs = (const char *const *)run->paths.pinned->pdata,
        .journal = run->journal,
        .stdin_fd = run->job.input_offset == TR_INPUT_IS_PIPE ? -1 : STDIN_FILENO,
        .spares_host = run->streams.is_rehearsal,
        .shows_times = run->options->file_times,
        .is_format_1 = run->is_format_1,
        .must_stop = rec_is_interrupted
    };
    g_autofree char *error = NULL;
    struct rec_fs *fs = rec_fs_new(&options, &error);
    if (!fs)
        tr_say("%s", error);
    return fs;
}

static struct rec_finish emulate(const struct rec_run *run, struct rec_emulation *emulation)
{
    g_autoptr(GString) settings = rec_settings_for_run(run->options, &run->job, &run->parts);
    /* The run is that release's, with its loader cache and times, and --diff must know. */
    if (run->is_format_1)
        rec_list_add(settings, "fact=release=" TR_FIRST_RELEASE);
    if (run->root_digest)
        rec_list_add(settings, "fact=root=%s", run->root_digest);
    if (run->clock_metadata)
        rec_list_add(settings, "fact=%s", run->clock_metadata);
    if (!run->streams.is_rehearsal)
        rec_settings_add_engine_report(settings);
    if (settings->len > TR_MESSAGE_MAX_NBYTES)
        return (struct rec_finish){ .stop = TR_STOP_FAILED,
                                    .outcome.text = "the command line is too long" };
    emulation->settings = settings;
    struct rec_finish finish = rec_emulator_run(emulation);
    emulation->settings = NULL;
    rec_progress_erase();
    return finish;
}

static bool keep_trace(struct rec_run *run, const struct rec_finish *finish, int fd)
{
    if (!rec_finish_has_trace(finish))
        return true;
    if (run->journal && !rec_fingerprint_take(fd, &run->trace, &run->fingerprint))
        return false;
    run->is_repeatable = run->journal && finish->stop != TR_STOP_INTERRUPTED;
    return rec_output_keep(&run->trace);
}

static int conclude(struct rec_run *run, const struct rec_finish *finish,
                    const struct rec_session *session, int trace_fd)
{
    if (run->job.input_offset != TR_INPUT_IS_PIPE && session->report.input_offset >= 0)
        lseek(STDIN_FILENO, session->report.input_offset, SEEK_SET);
    bool kept = !session->trace_is_lost && keep_trace(run, finish, trace_fd);
    run->is_repeatable &= kept;
    run->sought = rec_fs_sought_files(session->fs);
    return kept ? rec_result(finish, session) : REC_STATUS_FAILED;
}

static int run_program(struct rec_run *run, struct rec_fs *fs, struct rec_emulation *emulation)
{
    struct rec_session session;
    rec_session_init(&session, &run->job, fs, &run->trace, &run->streams);
    session.with_children = run->options->children;
    emulation->answer = rec_session_answer;
    emulation->context = &session;
    struct rec_finish finish = emulate(run, emulation);
    emulation->context = NULL;
    int status = run->streams.is_rehearsal
                     ? rec_result_of_rehearsal(&finish, &session, &run->clock_metadata)
                     : conclude(run, &finish, &session, emulation->trace_fd);
    rec_session_clear(&session);
    return status;
}

static int run_snapshot(struct rec_run *run, const struct rec_machine *machine,
                        const struct rec_snapshot *snapshot)
{
    if (snapshot->is_temporary && !run->streams.is_replay)
        g_ptr_array_add(run->paths.hidden, g_strdup(snapshot->dir));
    REC_AUTO_CLOSE int snapshot_fd = open(snapshot->dir, O_RDONLY | O_CLOEXEC);
    REC_AUTO_CLOSE int copy_fd = -1;
    if (run->journal && !rec_trace_open_copy(&run->trace, &copy_fd))
        return REC_STATUS_FAILED;
    struct rec_emulation emulation = { .machine = machine,
                                       .snapshot_fd = snapshot_fd,
                                       .trace_fd = copy_fd >= 0 ? copy_fd : run->trace.fd };
    struct rec_fs *fs = open_files(run);
    int status = fs ? run_program(run, fs, &emulation) : REC_STATUS_FAILED;
    rec_fs_free(fs);
    if (status >= REC_STATUS_FAILED)
        rec_cache_blame(snapshot);
    return status;
}

int rec_run_execute(struct rec_run *run)
{
    struct rec_machine machine = { &run->parts, run->options->cpu, run->options->memory_nbytes,
                                   .has_fast_clock = run->streams.is_rehearsal,
                                   .interprets = run->options->interprets };
    struct rec_snapshot snapshot;
    struct rec_finish boot = rec_cache_get(&machine, &snapshot);
    int status = boot.stop == TR_STOP_SNAPSHOT ? run_snapshot(run, &machine, &snapshot)
                                               : rec_result_without_trace(&boot);
    rec_cache_release(&snapshot);
    return status;
}

int rec_run_rehearse(struct rec_run *run)
{
    int input_fd = run->job.input_offset == TR_INPUT_IS_PIPE ? rec_host_create_unnamed() : -1;
    if (run->job.input_offset == TR_INPUT_IS_PIPE && input_fd < 0) {
        tr_say("cannot keep a copy of standard input in %s: %s", g_get_tmp_dir(),
               g_strerror(-input_fd));
        return REC_STATUS_FAILED;
    }
    REC_AUTO_CLOSE int null_fd = open("/dev/null", O_WRONLY | O_CLOEXEC);
    struct rec_run rehearsal = *run;
    rehearsal.trace = (struct rec_output){ .fd = null_fd };
    rehearsal.streams.is_rehearsal = true;
    rehearsal.streams.input_copy_fd = run->streams.earlier_input_fd = input_fd;
    guint nhidden = run->paths.hidden->len;
    int status = rec_run_execute(&rehearsal);
    g_ptr_array_set_size(run->paths.hidden, (int)nhidden);
    run->clock_metadata = rehearsal.clock_metadata;
    if (input_fd >= 0)
        lseek(input_fd, 0, SEEK_SET);
    return status;
}
