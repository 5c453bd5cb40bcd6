/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "job.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/text.h"
#include "guest/protocol/files.h"
#include "guest/protocol/requests.h"
#include "program.h"
#include "trrecord/host/status.h"

#define DEFAULT_PATH "/usr/local/bin:/usr/bin:/bin"

static const char *const fixed_variables[] = {
    "PATH=" DEFAULT_PATH, "HOME=" TR_GUEST_HOME, "PWD=" TR_GUEST_CWD, "TZ=UTC",
    /* A cache that Python wrote would hold the guest's time, and make the next run another. */
    "PYTHONDONTWRITEBYTECODE=1", NULL
};

static char **make_environment(const GPtrArray *additions)
{
    char **variables = g_strdupv((char **)fixed_variables);
    for (guint i = 0; i < additions->len; i++) {
        g_auto(GStrv) parts = g_strsplit(additions->pdata[i], "=", 2);
        const char *value = parts[1] ? parts[1] : g_getenv(parts[0]);
        if (value)
            variables = g_environ_setenv(variables, parts[0], value, TRUE);
        else
            tr_say("warning: --env %s: the host has no such variable", parts[0]);
    }
    return variables;
}

/* A link to a program is not that program: a virtualenv's python goes by where the link is. */
static bool is_same_entry(const char *one_path, const char *other_path)
{
    struct stat one, other;
    return lstat(one_path, &one) == 0 && lstat(other_path, &other) == 0 &&
           one.st_dev == other.st_dev && one.st_ino == other.st_ino;
}

/*
 * Sets the path and returns argv[0]. Where the guest's PATH leads to the same file, its spelling
 * is used, so that the order of the host's PATH leaves no mark on the trace.
 */
static const char *locate(struct rec_job *job, const char *name, bool has_root)
{
    g_autofree char *in_guest = rec_program_find(name, g_environ_getenv(job->variables, "PATH"));
    if (has_root) {
        job->path = g_steal_pointer(&in_guest);
        return name;
    }
    const char *host_path = g_getenv("PATH");
    job->path = rec_program_find(name, host_path ? host_path : DEFAULT_PATH);
    if (!job->path || !in_guest || !is_same_entry(job->path, in_guest))
        return job->path;
    g_free(job->path);
    job->path = g_steal_pointer(&in_guest);
    return name;
}

static int say_not_found(const struct rec_job *job, const char *name, bool has_root)
{
    if (g_file_test(name, G_FILE_TEST_IS_REGULAR))
        tr_say("%s: command not found; for the file in this directory, write ./%s", name, name);
    else if (has_root)
        tr_say("%s: command not found in the root's %s; give its path, or --env PATH=...", name,
               g_environ_getenv(job->variables, "PATH"));
    else
        tr_say("%s: command not found", name);
    return REC_STATUS_NOT_FOUND;
}

/* Files of /proc and /sys claim to be regular, but with sizes that are not true and no blocks. */
static int64_t input_offset(void)
{
    struct stat info;
    char byte;
    if (fstat(STDIN_FILENO, &info) != 0 || !S_ISREG(info.st_mode) ||
        pread(STDIN_FILENO, &byte, 1, info.st_size) != 0 ||
        (info.st_size && pread(STDIN_FILENO, &byte, 1, info.st_size - 1) != 1))
        return TR_INPUT_IS_PIPE;
    return lseek(STDIN_FILENO, 0, SEEK_CUR);
}

static void append_string(GByteArray *bytes, const char *string)
{
    g_byte_array_append(bytes, (const guint8 *)string, strlen(string) + 1);
}

void rec_job_serialize(struct rec_job *job, const struct rec_options *options)
{
    struct tr_job_header header = { .seed = options->seed,
                                    .stack_nbytes = options->stack_nbytes,
                                    .input_offset = job->input_offset,
                                    .nargs = g_strv_length(options->command),
                                    .nvariables = g_strv_length(job->variables) };
    job->bytes = g_byte_array_new();
    g_byte_array_append(job->bytes, (const guint8 *)&header, sizeof header);
    append_string(job->bytes, job->path);
    append_string(job->bytes, job->first_arg);
    for (char **arg = options->command + 1; *arg; arg++)
        append_string(job->bytes, *arg);
    for (char **variable = job->variables; *variable; variable++)
        append_string(job->bytes, *variable);
    job->has_terminal = options->tty;
    if (job->has_terminal)
        g_byte_array_append(job->bytes, &(guint8){ TR_JOB_TTY }, 1);
}

int rec_job_make(struct rec_job *job, const struct rec_options *options)
{
    *job = (struct rec_job){ .variables = make_environment(options->variables),
                             .input_offset = input_offset() };
    job->first_arg = g_strdup(locate(job, options->command[0], options->root_path));
    if (!job->path)
        return say_not_found(job, options->command[0], options->root_path);
    rec_job_serialize(job, options);
    return rec_program_check(job->path);
}

void rec_job_clear(struct rec_job *job)
{
    g_free(job->path);
    g_strfreev(job->variables);
    g_free(job->first_arg);
    g_clear_pointer(&job->bytes, g_byte_array_unref);
}
