/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "bundle.h"

#include <inttypes.h>
#include <unistd.h>

#include "common/text.h"
#include "manifest.h"
#include "portable.h"
#include "trrecord/host/interrupt.h"
#include "trrecord/host/status.h"
#include "trrecord/host/tar.h"
#include "trrecord/run/result.h"

#define INPUT_NAME "stdin"

struct bundle {
    struct rec_run *run;
    struct rec_output output;
    struct rec_journal journal;
    struct rec_manifest manifest;
    GArray *members;
};

static char *add_parts(struct bundle *bundle)
{
    char *problem = NULL;
    for (size_t i = 0; i < REC_NPARTS && !problem; i++) {
        g_autofree char *name = g_strconcat(REC_PARTS_FOLDER, rec_part_names[i], NULL);
        problem = rec_members_add_file(bundle->members, &bundle->journal.spool,
                                       bundle->run->parts.paths[i], name, false);
    }
    return problem;
}

/* A run that renames files can read several by one name. */
static char *name_file(const struct rec_saved_file *file, GHashTable *paths)
{
    if (*file->path != '/')
        return g_strdup(file->path);
    if (g_hash_table_add(paths, file->path))
        return g_strconcat("files", file->path, NULL);
    return g_strdup_printf("files-%d%s", file->number, file->path);
}

static void add_files(struct bundle *bundle)
{
    g_autoptr(GHashTable) paths = g_hash_table_new(g_str_hash, g_str_equal);
    for (unsigned i = 0; i < bundle->journal.files->len; i++) {
        const struct rec_saved_file *file = bundle->journal.files->pdata[i];
        char *name = file->was_read ? name_file(file, paths) : NULL;
        g_ptr_array_add(bundle->manifest.members, name);
        if (name)
            rec_members_add(bundle->members, name, file->mode | S_IRUSR, file->contents);
    }
}

static int64_t read_text(void *context, void *data, size_t room, int64_t offset)
{
    const GString *text = context;
    size_t nbytes = MIN(room, text->len - offset);
    memcpy(data, text->str + offset, nbytes);
    return nbytes;
}

static char *spool_problem(int error)
{
    return error ? g_strdup_printf("cannot keep copies in %s: %s", g_get_tmp_dir(),
                                   g_strerror(-error))
                 : NULL;
}

static char *add_manifest(struct bundle *bundle, int status)
{
    const struct rec_run *run = bundle->run;
    struct rec_manifest *manifest = &bundle->manifest;
    manifest->status = status;
    manifest->fingerprint = run->fingerprint;
    manifest->release = g_strdup(TR_VERSION);
    manifest->emulator = g_strdup(run->parts.bochs_id);
    manifest->hardware = rec_machine_hardware_hash(run->options->cpu, run->options->memory_nbytes);
    g_autoptr(GString) text = rec_manifest_write(manifest, run, bundle->members);
    if (text->len > REC_MANIFEST_MAX_NBYTES)
        return g_strdup("the run looked at too many files for a manifest of 64 MiB");
    struct rec_member member = { .name = g_strdup(REC_MANIFEST_NAME), .mode = 0644 };
    int error = rec_spool_add(&bundle->journal.spool, read_text, text, &member.contents);
    g_array_prepend_val(bundle->members, member);
    return spool_problem(error);
}

static bool is_private(const struct rec_saved_file *file)
{
    return file->was_read && !(file->mode & S_IROTH);
}

/* What only some could read must not become readable to all. */
static void guard_privacy(const struct bundle *bundle)
{
    struct stat status;
    for (unsigned i = 0; i < bundle->journal.files->len; i++)
        if (is_private(bundle->journal.files->pdata[i]) && bundle->output.draft.path &&
            fstat(bundle->output.fd, &status) == 0)
            fchmod(bundle->output.fd, status.st_mode & S_IRWXU);
}

static void list_members(const struct bundle *bundle)
{
    tr_say("%s holds the options, the environment, the names looked up and these:",
           bundle->output.name);
    int64_t portable_nbytes = 0;
    for (unsigned i = 0; i < bundle->members->len; i++) {
        const struct rec_member *member = &g_array_index(bundle->members, struct rec_member, i);
        if (g_str_has_prefix(member->name, REC_PORTABLE_FOLDER))
            portable_nbytes += member->contents.nbytes;
        else
            tr_say("%12" PRId64 "  %s", member->contents.nbytes, member->name);
    }
    if (portable_nbytes)
        tr_say("%12" PRId64 "  " REC_PORTABLE_FOLDER, portable_nbytes);
}

static void warn_of_files(const struct bundle *bundle)
{
    for (unsigned i = 0; i < bundle->journal.files->len; i++) {
        const struct rec_saved_file *file = bundle->journal.files->pdata[i];
        const char *name = *file->path == '/' ? file->path : "standard input";
        if (is_private(file))
            tr_say("warning: the bundle holds %s, which is not world-readable", name);
        if (rec_journal_is_outdated(&bundle->journal, file))
            tr_say("warning: another process changed %s during the run; a replay may differ", name);
    }
}

static void save_input(struct bundle *bundle, int fd)
{
    struct rec_saved_file *file = rec_journal_save(&bundle->journal, INPUT_NAME, fd, false);
    bundle->manifest.input_file = file->number;
    if (fd != STDIN_FILENO)
        file->mode = 0644;
}

static char *save(struct bundle *bundle, int status)
{
    if (bundle->run->job.input_offset == TR_INPUT_IS_PIPE)
        save_input(bundle, bundle->run->streams.input_copy_fd);
    char *problem = spool_problem(bundle->journal.error);
    if (problem || (problem = add_parts(bundle)))
        return problem;
    add_files(bundle);
    guard_privacy(bundle);
    problem = add_manifest(bundle, status);
    return problem ? problem
                   : rec_tar_write(bundle->output.fd, bundle->output.name, &bundle->journal.spool,
                                   bundle->members);
}

/* Takes the problem. */
static int fail(const struct bundle *bundle, char *problem)
{
    bool was_stopped = rec_interrupted();
    tr_say("cannot write %s: %s", bundle->output.name, was_stopped ? "interrupted" : problem);
    g_free(problem);
    if (was_stopped && !bundle->run->is_repeatable)
        return rec_result_without_trace(&(struct rec_finish){ .stop = TR_STOP_INTERRUPTED });
    return REC_STATUS_FAILED;
}

static char *start_saving(struct bundle *bundle)
{
    struct rec_run *run = bundle->run;
    if (bundle->output.draft.path &&
        g_strcmp0(bundle->output.draft.path, run->trace.draft.path) == 0)
        return g_strdup("it is the trace");
    rec_run_hide(run, &bundle->output);
    run->journal = &bundle->journal;
    if (run->job.input_offset != TR_INPUT_IS_PIPE)
        save_input(bundle, STDIN_FILENO);
    else if ((run->streams.input_copy_fd = rec_host_create_unnamed()) < 0)
        return spool_problem(run->streams.input_copy_fd);
    return spool_problem(bundle->journal.error);
}

static int record(struct bundle *bundle)
{
    char *problem = start_saving(bundle);
    /* Now, so that a long run is not made in vain. */
    if (!problem && bundle->run->options->bundles_emulator)
        problem = rec_portable_add(&bundle->journal.spool, bundle->members);
    if (problem)
        return fail(bundle, problem);
    int status = rec_run_execute(bundle->run);
    if (!bundle->run->is_repeatable) {
        tr_say("%s was not written: only a run that ends by itself can be replayed",
               bundle->output.name);
        return status;
    }
    if ((problem = save(bundle, status)))
        return fail(bundle, problem);
    if (!rec_output_keep(&bundle->output))
        return REC_STATUS_FAILED;
    list_members(bundle);
    warn_of_files(bundle);
    return status;
}

void rec_bundle_heed_interrupts(void)
{
    rec_host_stop_when(rec_is_interrupted);
}

int rec_bundle_record(struct rec_run *run)
{
    rec_bundle_heed_interrupts();
    struct bundle bundle = { .run = run, .members = rec_members_new() };
    rec_journal_init(&bundle.journal, false);
    rec_manifest_init(&bundle.manifest);
    int status = rec_run_open_output(&bundle.output, run->options->bundle_path, run->job.path);
    if (status == 0)
        status = record(&bundle);
    run->journal = NULL;
    rec_output_clear(&bundle.output);
    rec_manifest_clear(&bundle.manifest);
    rec_journal_clear(&bundle.journal);
    g_array_unref(bundle.members);
    return status;
}
