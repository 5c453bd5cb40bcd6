/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* OLD, when it is a file: a trace or saved JSON, which may come through a pipe. */
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "common/name_match.h"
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

static bool check_counts(json_t *counts, const char *name, GError **error)
{
    const char *key;
    json_t *cost;
    bool is_valid = tf_count_at(counts, "total") >= 0;
    for (const char *const *list = tf_function_lists; *list; list++)
        json_object_foreach (json_object_get(counts, *list), key, cost)
            is_valid &= json_is_integer(cost) && json_integer_value(cost) >= 0;
    return is_valid || tf_fail(error, "the counts of '%s' are missing or no counts", name);
}

static bool check_run(json_t *run, GError **error)
{
    static const char *const counts[] = { "instructions", "unlogged", "total", "rep_iterations" };
    for (size_t i = 0; i < G_N_ELEMENTS(counts); i++)
        if (tf_count_at(run, counts[i]) < 0)
            return tf_fail(error,
                           "not a summary or a baseline: no count named %s; save one with "
                           "--export baseline",
                           counts[i]);
    const char *name;
    json_t *benchmark;
    json_object_foreach (json_object_get(run, "benchmarks"), name, benchmark)
        if (!check_counts(benchmark, name, error))
            return false;
    return true;
}

/* The rows of --report summary name their traces by path. */
static json_t *runs_from_summaries(const json_t *rows, GError **error)
{
    g_autoptr(json_t) runs = json_object();
    for (size_t i = 0; i < json_array_size(rows); i++) {
        const char *path = tf_text_at(json_array_get(rows, i), "trace");
        g_autofree char *file_name = g_path_get_basename(path ? path : "");
        g_autoptr(json_t) name = tf_trace_name(file_name);
        if (json_object_get(runs, json_string_value(name))) {
            (void)tf_fail(error, "two traces are named %s; save the folder with --export baseline",
                          file_name);
            return NULL;
        }
        json_object_set(runs, json_string_value(name), json_array_get(rows, i));
    }
    return g_steal_pointer(&runs);
}

static bool is_asked_for(const struct tf_options *options, const char *function)
{
    const char *typed;
    json_t *was_found;
    json_object_foreach (options->found_functions, typed, was_found)
        if (tr_name_answers_to(function, function, typed))
            return true;
    return false;
}

/* From the rows of --report regions or functions. How much of a clone is its caller's, none says.
 */
static json_t *run_from_rows(const json_t *rows, const struct tf_options *options, GError **error)
{
    enum tf_suite_kind kind = tf_diff_settings(options)->kind;
    bool of_regions = kind == TF_OF_REGIONS;
    json_t *benchmarks = json_object();
    g_autoptr(json_t) run = json_pack("{s:b, s:s, s:o}", "is_bare", true, "suite",
                                      tf_suite_words[kind], "benchmarks", benchmarks);
    for (size_t i = 0; i < json_array_size(rows); i++) {
        json_t *row = json_array_get(rows, i);
        const char *text = tf_text_at(row, of_regions ? "region" : "function");
        if (!text || (!of_regions && !is_asked_for(options, text)))
            continue;
        g_autofree char *name = of_regions ? g_strdup(text) : tf_function_stem(text);
        json_object_set(row, "total",
                        json_object_get(row, of_regions ? "instructions" : "inclusive"));
        if (!check_counts(row, name, error))
            return NULL;
        if (json_object_get(benchmarks, name)) {
            (void)tf_fail(error, "several rows are of %s; save them with --export baseline", name);
            return NULL;
        }
        json_object_set(benchmarks, name, row);
    }
    return g_steal_pointer(&run);
}

static json_t *runs_from(json_t *file, const struct tf_options *options, GError **error)
{
    enum tf_suite_kind kind = tf_diff_settings(options)->kind;
    const json_t *first = json_array_get(file, 0);
    if ((kind == TF_OF_REGIONS && tf_text_at(first, "region")) ||
        (kind == TF_OF_FUNCTIONS && tf_text_at(first, "function"))) {
        json_t *run = run_from_rows(file, options, error);
        return run ? json_pack("{s:o}", "", run) : NULL;
    }
    json_t *traces = json_object_get(file, "traces"), *run;
    g_autoptr(json_t) runs = tf_text_at(first, "trace") ? runs_from_summaries(file, error)
                             : json_is_object(traces)   ? json_incref(traces)
                                                        : json_pack("{s:O}", "", file);
    const char *name;
    json_object_foreach (runs, name, run)
        if (!check_run(run, error))
            return NULL;
    return g_steal_pointer(&runs);
}

/* Closes `fd`. */
static json_t *read_runs(int fd, const struct tf_options *options, GError **error)
{
    FILE *stream = fdopen(fd, "r");
    json_error_t cause;
    g_autoptr(json_t) file = json_loadf(stream, JSON_REJECT_DUPLICATES, &cause);
    fclose(stream);
    if (!file)
        (void)tf_fail(error, "line %d: %s", cause.line, cause.text);
    return file ? runs_from(file, options, error) : NULL;
}

json_t *tf_baseline_open(const struct tf_options *options, tf_profile **profile, GError **error)
{
    const char *path = options->old_path;
    int fd = open_seekable(path);
    if (fd >= 0 && seek_json(fd)) {
        json_t *runs = read_runs(fd, options, error);
        g_prefix_error(error, "%s: ", tf_input_name(path));
        return runs;
    }
    *profile = tf_profile_read(fd, path, options, error);
    return *profile ? json_object() : NULL;
}
