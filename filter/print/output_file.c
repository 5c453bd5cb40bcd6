/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "output_file.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/memory.h"

struct tf_output_file {
    FILE *file;
    const char *name;
    char *draft, *target; /* NULL unless a regular file is to be replaced */
};

static const char *volatile draft_to_remove;

static bool is_standard(const char *path)
{
    return !path || g_str_equal(path, "-");
}

static bool same_file(const struct stat *a, const struct stat *b)
{
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

bool tf_output_file_spares(const char *path, const char *input, GError **error)
{
    struct stat out, in;
    if (is_standard(path) || !input || stat(path, &out) != 0 || !S_ISREG(out.st_mode))
        return true;
    int status = is_standard(input) ? fstat(STDIN_FILENO, &in) : stat(input, &in);
    if (status == 0 && same_file(&in, &out))
        return tf_fail_usage(error, "-o %s would overwrite an input", path);
    return true;
}

static void remove_draft(void)
{
    if (draft_to_remove)
        unlink(draft_to_remove);
}

static void remove_draft_and_die(int number)
{
    remove_draft();
    signal(number, SIG_DFL);
    raise(number);
}

static void remove_at_sudden_end(const char *draft)
{
    static const int fatal[] = { SIGHUP, SIGINT, SIGPIPE, SIGTERM };
    draft_to_remove = draft;
    tr_memory_on_exhaustion(TF_EXIT_FAILURE, remove_draft);
    for (size_t i = 0; i < G_N_ELEMENTS(fatal); i++)
        if (signal(fatal[i], remove_draft_and_die) == SIG_IGN)
            signal(fatal[i], SIG_IGN);
}

/* `old` describes the file to be replaced, if there is one. A link to it stays a link. */
static FILE *open_draft(tf_output_file *output, const char *path, const struct stat *old)
{
    output->target = old ? realpath(path, NULL) : g_strdup(path);
    if (!output->target || (old && access(path, W_OK) != 0))
        return NULL;
    g_autofree char *folder = g_path_get_dirname(output->target);
    g_autofree char *draft = g_build_filename(folder, ".trfilter-XXXXXX", NULL);
    int fd = g_mkstemp_full(draft, O_WRONLY | O_CLOEXEC, old ? 0600 : 0666);
    if (fd < 0)
        return NULL;
    output->draft = g_steal_pointer(&draft);
    remove_at_sudden_end(output->draft);
    if (old)
        fchmod(fd, old->st_mode & 0777);
    return fdopen(fd, "w");
}

static FILE *open_path(tf_output_file *output, const char *path)
{
    struct stat old, standard;
    if (stat(path, &old) != 0)
        return errno == ENOENT ? open_draft(output, path, NULL) : NULL;
    if (fstat(STDOUT_FILENO, &standard) == 0 && same_file(&old, &standard))
        return stdout;
    return S_ISREG(old.st_mode) ? open_draft(output, path, &old) : fopen(path, "we");
}

tf_output_file *tf_output_file_open(const char *path, GError **error)
{
    signal(SIGXFSZ, SIG_IGN); /* so that a size limit is a failed write like any other */
    g_autoptr(tf_output_file) output = g_new0(tf_output_file, 1);
    output->name = is_standard(path) ? "standard output" : path;
    output->file = is_standard(path) ? stdout : open_path(output, path);
    if (output->file)
        return g_steal_pointer(&output);
    (void)tf_fail(error, "cannot write %s: %s", path, g_strerror(errno));
    return NULL;
}

FILE *tf_output_file_stream(const tf_output_file *output)
{
    return output->file;
}

static void forget_draft(tf_output_file *output)
{
    draft_to_remove = NULL;
    g_clear_pointer(&output->draft, g_free);
}

bool tf_output_file_commit(tf_output_file *output, GError **error)
{
    bool written = !ferror(output->file);
    bool closed = fclose(g_steal_pointer(&output->file)) == 0;
    if (!written || !closed || (output->draft && rename(output->draft, output->target) != 0))
        return tf_fail(error, "cannot write %s: %s", output->name, g_strerror(errno));
    forget_draft(output);
    return true;
}

void tf_output_file_free(tf_output_file *output)
{
    if (!output)
        return;
    if (output->file && output->file != stdout)
        fclose(output->file);
    if (output->draft)
        unlink(output->draft);
    forget_draft(output);
    g_free(output->target);
    g_free(output);
}
