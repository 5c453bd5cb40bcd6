/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "output_file.h"

#include <errno.h>
#include <signal.h>
#include <unistd.h>

#include "common/draft.h"
#include "common/io.h"
#include "common/memory.h"

struct tf_output_file {
    FILE *file;
    const char *name;
    struct tr_draft draft;
};

static bool is_standard(const char *path)
{
    return !path || g_str_equal(path, "-");
}

bool tf_output_file_spares(const char *path, const char *input, GError **error)
{
    if (is_standard(path) || !input || !g_file_test(path, G_FILE_TEST_IS_REGULAR))
        return true;
    if (is_standard(input) ? tr_is_open_as(path, STDIN_FILENO) : tr_is_same_file(path, input))
        return tf_fail_usage(error, "-o %s would overwrite an input", path);
    return true;
}

static void remove_draft_and_die(int number)
{
    tr_drafts_remove(); // NOLINT(bugprone-signal-handler): it only calls unlink()
    signal(number, SIG_DFL);
    raise(number);
}

static FILE *open_path(tf_output_file *output, const char *path)
{
    static const int fatal[] = { SIGHUP, SIGINT, SIGPIPE, SIGTERM };
    if (tr_is_open_as(path, STDOUT_FILENO))
        return stdout;
    tr_memory_on_exhaustion(TF_EXIT_FAILURE, tr_drafts_remove);
    for (size_t i = 0; i < G_N_ELEMENTS(fatal); i++)
        if (signal(fatal[i], remove_draft_and_die) == SIG_IGN)
            signal(fatal[i], SIG_IGN);
    int fd = tr_draft_open(&output->draft, path);
    return fd < 0 ? NULL : fdopen(fd, "w");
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

bool tf_output_file_commit(tf_output_file *output, GError **error)
{
    bool written = !ferror(output->file);
    bool closed = fclose(g_steal_pointer(&output->file)) == 0;
    if (!written || !closed || !tr_draft_name(&output->draft))
        return tf_fail(error, "cannot write %s: %s", output->name, g_strerror(errno));
    return true;
}

void tf_output_file_free(tf_output_file *output)
{
    if (!output)
        return;
    if (output->file && output->file != stdout)
        fclose(output->file);
    tr_draft_clear(&output->draft);
    g_free(output);
}
