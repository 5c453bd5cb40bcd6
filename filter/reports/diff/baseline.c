/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* OLD, which is a trace or a saved summary, and may come through a pipe. */
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "filter/reports/counts/summary.h"
#include "parts.h"

#define BYTE_ORDER_MARK "\xef\xbb\xbf"
#define BUFFER_NBYTES 65536

/* Closes `fd`, and returns a file in memory with its bytes, or -1. */
static int copy_to_memory(int fd)
{
    int copy = memfd_create("baseline", MFD_CLOEXEC);
    g_autofree char *buffer = g_malloc(BUFFER_NBYTES);
    ssize_t nbytes = -1;
    while (copy >= 0 && (nbytes = read(fd, buffer, BUFFER_NBYTES)) > 0 &&
           write(copy, buffer, nbytes) == nbytes)
        continue;
    close(fd);
    if (nbytes == 0 && lseek(copy, 0, SEEK_SET) == 0)
        return copy;
    if (copy >= 0)
        close(copy);
    return -1;
}

/* A terminal is left for the trace's reader to refuse. */
static int open_seekable(const char *path)
{
    int fd = tf_open_input(path);
    return fd >= 0 && !isatty(fd) && lseek(fd, 0, SEEK_CUR) < 0 ? copy_to_memory(fd) : fd;
}

/* If JSON comes next, moves to its start. */
static bool seek_json(int fd)
{
    char head[256] = "";
    if (pread(fd, head, sizeof head - 1, lseek(fd, 0, SEEK_CUR)) <= 0)
        return false;
    size_t start = g_str_has_prefix(head, BYTE_ORDER_MARK) ? strlen(BYTE_ORDER_MARK) : 0;
    char first = head[start + strspn(head + start, " \t\r\n")];
    return (first == '{' || first == '[') && lseek(fd, (off_t)start, SEEK_CUR) >= 0;
}

static bool is_count(const json_t *value)
{
    return json_is_integer(value) && json_integer_value(value) >= 0;
}

static bool check_summary(const json_t *summary, GError **error)
{
    static const char *const counts[] = { "instructions", "unlogged", "total", "rep_iterations" };
    for (size_t i = 0; i < G_N_ELEMENTS(counts); i++)
        if (!is_count(json_object_get(summary, counts[i])))
            return tf_fail(error,
                           "not a summary: no count named %s; save one with --report summary "
                           "--format json",
                           counts[i]);
    return true;
}

/* Closes `fd`. */
static json_t *read_summary(int fd, GError **error)
{
    FILE *file = fdopen(fd, "r");
    json_error_t cause;
    g_autoptr(json_t) summary = json_loadf(file, JSON_REJECT_DUPLICATES, &cause);
    fclose(file);
    if (!summary)
        (void)tf_fail(error, "line %d: %s", cause.line, cause.text);
    return summary && check_summary(summary, error) ? g_steal_pointer(&summary) : NULL;
}

json_t *tf_baseline_open(const struct tf_options *options, tf_profile **profile, GError **error)
{
    const char *path = options->old_path;
    int fd = open_seekable(path);
    if (fd >= 0 && seek_json(fd)) {
        json_t *summary = read_summary(fd, error);
        g_prefix_error(error, "%s: ", tf_input_name(path));
        return summary;
    }
    *profile = tf_profile_read(fd, path, options, error);
    return *profile ? tf_summary_new(*profile, error) : NULL;
}
