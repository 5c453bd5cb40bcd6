/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include <inttypes.h>
#include <unistd.h>

#include "manifest.h"
#include "trrecord/fs/words.h"
#include "trrecord/host/tar.h"

static void put(GString *text, const char *key, const char *word)
{
    rec_words_add(g_string_append(text, key), word);
    g_string_append_c(text, '\n');
}

static void put_each(GString *text, const char *key, const GPtrArray *words)
{
    for (unsigned i = 0; i < words->len; i++)
        put(text, key, words->pdata[i]);
}

static void put_list(GString *text, const char *key, char **words)
{
    g_string_append(text, key);
    for (; *words; words++)
        rec_words_add(text, *words);
    g_string_append_c(text, '\n');
}

static void put_options(GString *text, const struct rec_options *options)
{
    put(text, "option cpu", options->cpu->name);
    g_string_append_printf(text, "option memory %" PRIu64 "\n", options->memory_nbytes);
    g_string_append_printf(text, "option stack %" PRIu64 "\n", options->stack_nbytes);
    g_string_append_printf(text, "option seed %" PRIu64 "\n", options->seed);
    g_string_append(text, options->tty ? "option tty\n" : "");
    g_string_append(text, options->file_times ? "option file-times\n" : "");
    put_each(text, "option range", options->ranges);
    g_string_append(text, options->children ? "option children\n" : "");
    g_string_append(text, options->kernel ? "option kernel\n" : "");
    g_string_append(text, options->only_regions ? "option only-regions\n" : "");
    g_string_append(text, options->mem ? "option mem\n" : "");
    g_string_append(text, options->physical ? "option physical\n" : "");
    put_each(text, "option probe", options->probes);
    if (options->max_instructions)
        g_string_append_printf(text, "option max-instructions %" PRIu64 "\n",
                               options->max_instructions);
    for (unsigned i = 0; i < options->windows->len; i++) {
        const struct rec_window *window = &g_array_index(options->windows, struct rec_window, i);
        g_string_append_printf(text, "window %" PRIu64 " %" PRIu64 "\n", window->first,
                               window->count);
    }
}

static void put_job(GString *text, const struct rec_manifest *manifest, const struct rec_run *run)
{
    put_list(text, "command", run->options->command);
    put(text, "program", run->job.path);
    put(text, "argv0", run->job.first_arg);
    put_list(text, "environment", run->job.variables);
    g_string_append_printf(text, "input %" PRId64 " %" PRId64 "\n", manifest->input_file,
                           run->job.input_offset);
    for (int fd = STDOUT_FILENO; fd <= STDERR_FILENO; fd++)
        if (run->streams.broken_at[fd])
            g_string_append_printf(text, "broken-pipe %d %" PRId64 "\n", fd,
                                   run->streams.broken_at[fd]);
}

/* A hidden name matters only if the guest asked for it, so what -o was called leaves no mark. */
static void put_paths(GString *text, const struct rec_run *run)
{
    put(text, "directory", run->paths.working_dir);
    put_each(text, "writable", run->paths.writable);
    g_autoptr(GHashTable) pinned = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_hash_table_add(pinned, g_strdup(run->paths.working_dir));
    for (unsigned i = 0; i < run->paths.hidden->len; i++) {
        g_autofree char *dir = g_path_get_dirname(run->paths.hidden->pdata[i]);
        if (g_hash_table_add(pinned, g_strdup(dir)))
            put(text, "pinned", dir);
    }
    put_each(text, "hidden", run->sought);
}

static void put_files(GString *text, const struct rec_manifest *manifest, const GPtrArray *files,
                      const GArray *members)
{
    for (unsigned i = 0; i < members->len; i++) {
        const struct rec_member *member = &g_array_index(members, struct rec_member, i);
        g_string_append_printf(text, "member %s", member->contents.sha256);
        put(text, "", member->name);
    }
    for (unsigned i = 0; i < files->len; i++) {
        const struct rec_saved_file *file = files->pdata[i];
        g_string_append_printf(text, "file %u %" PRId64, i, file->nbytes);
        rec_words_add(text, file->path);
        if (manifest->members->pdata[i])
            rec_words_add(text, manifest->members->pdata[i]);
        g_string_append_c(text, '\n');
    }
}

GString *rec_manifest_write(const struct rec_manifest *manifest, const struct rec_run *run,
                            const GArray *members)
{
    GString *text = g_string_new(REC_MANIFEST_MAGIC " " G_STRINGIFY(REC_MANIFEST_VERSION) "\n");
    const struct rec_fingerprint *print = &manifest->fingerprint;
    put(text, "trace", print->sha256);
    g_string_append_printf(text, "execution %016" PRIx64 " %" PRIu64 " %" PRIu64 "\n",
                           print->all.digest, print->all.ninstructions, print->all.rep_iterations);
    g_string_append_printf(text, "status %" PRId64 "\n", manifest->status);
    put(text, "release", manifest->release);
    put(text, "emulator", manifest->emulator);
    put(text, "hardware", manifest->hardware);
    put(text, "kernel-options", run->parts.kernel_options);
    if (run->root_digest)
        put(text, "root", run->root_digest);
    put_options(text, run->options);
    put_job(text, manifest, run);
    put_paths(text, run);
    put_files(text, manifest, run->journal->files, members);
    rec_answers_write(&run->journal->answers, "host", text);
    return g_string_append(text, "end\n");
}
