/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "replay.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "bundle.h"
#include "common/text.h"
#include "manifest.h"
#include "portable.h"
#include "trrecord/host/interrupt.h"
#include "trrecord/host/status.h"
#include "trrecord/host/tar.h"
#include "trrecord/run/result.h"
#include "verdict.h"

struct replay {
    struct rec_run *run;
    struct rec_journal journal;
    struct rec_manifest manifest;
    struct rec_logging logging;
    GArray *members;
    GHashTable *unclaimed; /* members by name. Each serves once, so unpacking cannot multiply. */
    GPtrArray *altered;    /* the names of those that do not match their hash */
    int part_fds[REC_NPARTS];
};

static char *unpack(struct replay *replay, const char *path)
{
    REC_AUTO_CLOSE int fd = open(path, O_RDONLY | O_CLOEXEC);
    char *problem = fd < 0 ? g_strdup(g_strerror(errno))
                           : rec_tar_read(fd, &replay->journal.spool, replay->members);
    /* As with tar, the last member of a name counts. */
    for (unsigned i = 0; i < replay->members->len; i++) {
        struct rec_member *member = &g_array_index(replay->members, struct rec_member, i);
        g_hash_table_insert(replay->unclaimed, member->name, member);
    }
    return problem;
}

static char *read_manifest(struct replay *replay)
{
    const struct rec_member *member = g_hash_table_lookup(replay->unclaimed, REC_MANIFEST_NAME);
    if (!member)
        return g_strdup("not a bundle: it has no manifest");
    int64_t nbytes = member->contents.nbytes;
    if (nbytes > REC_MANIFEST_MAX_NBYTES)
        return g_strdup("its manifest is larger than 64 MiB");
    g_autofree char *text = g_malloc0(nbytes + 1);
    if (rec_spool_read(&replay->journal.spool, &member->contents, text, nbytes, 0) != nbytes)
        return g_strdup("cannot read its manifest back");
    return rec_manifest_read(text, &replay->manifest, replay->run);
}

static bool is_as_made(const struct replay *replay, const char *name)
{
    const struct rec_member *member = g_hash_table_lookup(replay->unclaimed, name);
    return member && g_strcmp0(member->contents.sha256,
                               g_hash_table_lookup(replay->manifest.hashes, name)) == 0;
}

static char *claim(struct replay *replay, const char *name, struct rec_extent *contents)
{
    struct rec_member *member = g_hash_table_lookup(replay->unclaimed, name);
    if (!member)
        return g_strdup_printf("its member %s is missing", name);
    if (!is_as_made(replay, name))
        g_ptr_array_add(replay->altered, member->name);
    g_hash_table_remove(replay->unclaimed, name);
    *contents = member->contents;
    return NULL;
}

static char *unpacking_problem(int error)
{
    return g_strdup_printf("cannot unpack it in %s: %s", g_get_tmp_dir(), g_strerror(-error));
}

static char *claim_parts(struct replay *replay)
{
    for (size_t i = 0; i < REC_NPARTS; i++) {
        g_autofree char *name = g_strconcat(REC_PARTS_FOLDER, rec_part_names[i], NULL);
        struct rec_extent contents = { 0 };
        char *problem = claim(replay, name, &contents);
        if (problem)
            return problem;
        if (contents.nbytes > REC_PART_MAX_NBYTES)
            return g_strdup_printf("its member %s is larger than 256 MiB", name);
        replay->part_fds[i] = rec_spool_extract(&replay->journal.spool, &contents);
        if (replay->part_fds[i] < 0)
            return unpacking_problem(replay->part_fds[i]);
    }
    int error = rec_parts_adopt(&replay->run->parts, replay->part_fds);
    return error ? unpacking_problem(error) : NULL;
}

static char *claim_files(struct replay *replay)
{
    for (unsigned i = 0; i < replay->journal.files->len; i++) {
        struct rec_saved_file *file = replay->journal.files->pdata[i];
        const char *name = replay->manifest.members->pdata[i];
        char *problem = name ? claim(replay, name, &file->contents) : NULL;
        if (problem)
            return problem;
        file->was_read = name;
    }
    return NULL;
}

static char *load(struct replay *replay, const char *path)
{
    char *problem;
    if ((problem = unpack(replay, path)) || (problem = read_manifest(replay)) ||
        (problem = claim_parts(replay)) || (problem = claim_files(replay)))
        return problem;
    if (replay->manifest.input_file >= replay->journal.files->len)
        return g_strdup("its manifest names no file for standard input");
    rec_job_serialize(&replay->run->job, replay->run->options);
    return g_strdup(rec_logging_apply(&replay->logging, &replay->manifest, replay->run->options));
}

static char *replace_input(struct replay *replay)
{
    struct rec_file *input;
    int error = rec_journal_restore(&replay->journal, replay->manifest.input_file, &input);
    if (error)
        return unpacking_problem(error);
    input->is_shared = true;
    error = dup2(rec_file_descriptor(input, false), STDIN_FILENO) < 0 ? -errno : 0;
    rec_file_drop(&input);
    return error ? unpacking_problem(error) : NULL;
}

/* Takes the problem. */
static int fail(const struct replay *replay, char *problem)
{
    g_autofree char *text = problem;
    if (rec_interrupted())
        return rec_result_without_trace(&(struct rec_finish){ .stop = TR_STOP_INTERRUPTED });
    tr_say("%s: %s", replay->run->options->replay_path, text);
    return REC_STATUS_FAILED;
}

/* The run does not read these, so they have no say in the verdict. A folder's name ends in "/". */
static void check_portable(const struct replay *replay)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    GHashTableIter listed;
    g_hash_table_iter_init(&listed, replay->manifest.hashes);
    for (void *name; g_hash_table_iter_next(&listed, &name, NULL);)
        if (g_str_has_prefix(name, REC_PORTABLE_FOLDER) &&
            !g_hash_table_contains(replay->unclaimed, name))
            g_ptr_array_add(names, name);
    for (unsigned i = 0; i < replay->members->len; i++) {
        char *name = g_array_index(replay->members, struct rec_member, i).name;
        if (g_str_has_prefix(name, REC_PORTABLE_FOLDER) && !g_str_has_suffix(name, "/") &&
            !is_as_made(replay, name))
            g_ptr_array_add(names, name);
    }
    g_autofree char *list = tr_first_few(names);
    if (names->len)
        tr_say("warning: the bundle's emulator was altered after the bundle was made: %s", list);
}

static int run_again(struct replay *replay)
{
    struct rec_run *run = replay->run;
    char *problem = replace_input(replay);
    if (problem)
        return fail(replay, problem);
    for (unsigned i = 0; i < replay->altered->len; i++)
        tr_say("warning: %s was altered after the bundle was made",
               (char *)replay->altered->pdata[i]);
    check_portable(replay);
    int status = rec_run_execute(run);
    if (replay->journal.error && !rec_interrupted())
        return fail(replay, unpacking_problem(replay->journal.error));
    if (!run->is_repeatable || replay->journal.error)
        return status;
    return rec_verdict(&replay->manifest, &replay->logging, run, status, replay->altered->len > 0);
}

static int load_and_run(struct replay *replay)
{
    struct rec_run *run = replay->run;
    const char *path = run->options->replay_path;
    if (!rec_parts_find_emulator(&run->parts))
        return REC_STATUS_FAILED;
    char *problem = load(replay, path);
    if (problem)
        return fail(replay, problem);
    int status = rec_run_open_output(&run->trace, run->options->output_path, path);
    return status ? status : run_again(replay);
}

int rec_replay(struct rec_run *run)
{
    struct replay replay = { .run = run,
                             .members = rec_members_new(),
                             .unclaimed = g_hash_table_new(g_str_hash, g_str_equal),
                             .altered = g_ptr_array_new() };
    rec_bundle_heed_interrupts();
    memset(replay.part_fds, -1, sizeof replay.part_fds);
    rec_journal_init(&replay.journal, true);
    rec_manifest_init(&replay.manifest);
    rec_logging_take(&replay.logging, run->options);
    run->journal = &replay.journal;
    run->streams.is_replay = true;
    int status = load_and_run(&replay);
    run->journal = NULL;
    for (size_t i = 0; i < REC_NPARTS; i++)
        rec_host_close(&replay.part_fds[i]);
    rec_logging_clear(&replay.logging);
    rec_manifest_clear(&replay.manifest);
    rec_journal_clear(&replay.journal);
    g_ptr_array_unref(replay.altered);
    g_hash_table_unref(replay.unclaimed);
    g_array_unref(replay.members);
    return status;
}
