/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* --export bencher: the benchmarks that --diff would compare, in Bencher's metric format. */
#include "common/program_name.h"
#include "parts.h"

#define MAX_NAME_NCHARS 1024
#define HASH_NCHARS 8

/* Takes `name`. Bencher refuses one that is empty or too long. */
static char *fit(char *name)
{
    g_autofree char *whole = name;
    if (g_utf8_strlen(whole, -1) <= MAX_NAME_NCHARS)
        return g_strdup(*whole ? whole : "(no name)");
    g_autofree char *head = g_utf8_substring(whole, 0, MAX_NAME_NCHARS - HASH_NCHARS - 1);
    g_autofree char *hash = g_compute_checksum_for_string(G_CHECKSUM_SHA256, whole, -1);
    return g_strdup_printf("%s%%%.*s", head, HASH_NCHARS, hash);
}

static char *command_of(const json_t *run)
{
    GString *text = g_string_new(NULL);
    size_t nth;
    json_t *word;
    json_array_foreach(json_object_get(run, "command"), nth, word)
    {
        g_autofree char *program = nth ? NULL : tr_program_name(json_string_value(word));
        g_string_append_printf(text, "%s%s", nth ? " " : "",
                               nth ? json_string_value(word) : program);
    }
    return g_string_free(text, FALSE);
}

/* Takes `name`. */
static bool add(json_t *benchmarks, char *name, const json_t *counts, GError **error)
{
    static const struct {
        const char *key, *name;
    } measures[] = {
        { "total", "instructions" },
        { "kernel_instructions", "kernel-instructions" },
        { "cycles", "estimated-cycles" },
    };
    g_autofree char *key = fit(name);
    if (json_object_get(benchmarks, key))
        return tf_fail(error, "two benchmarks would be named '%s'", key);
    json_t *values = json_object();
    for (size_t i = 0; i < G_N_ELEMENTS(measures); i++)
        if (tf_count_at(counts, measures[i].key) >= 0)
            json_object_set_new(
                values, measures[i].name,
                json_pack("{s:O}", "value", json_object_get(counts, measures[i].key)));
    json_object_set_new(benchmarks, key, values);
    return true;
}

static bool add_run(json_t *benchmarks, const char *trace, const json_t *run,
                    enum tf_suite_kind kind, GError **error)
{
    json_t *parts = tf_run_benchmarks(run, kind), *counts;
    if (kind == TF_OF_TOTALS || (kind == TF_OF_REGIONS && !json_object_size(parts)))
        return add(benchmarks, *trace ? g_strdup(trace) : command_of(run), run, error);
    const char *part;
    json_object_foreach (parts, part, counts)
        if (!add(benchmarks, tf_benchmark_name(trace, part, kind), counts, error))
            return false;
    return true;
}

bool tf_export_bencher(const tf_profile *profile, const struct tf_output *output, GError **error)
{
    g_autoptr(json_t) runs = tf_runs_of(profile, error), benchmarks = json_object();
    const char *trace;
    json_t *run;
    if (!runs)
        return false;
    json_object_foreach (runs, trace, run)
        if (!add_run(benchmarks, trace, run, tf_diff_settings(profile->options)->kind, error))
            return false;
    json_dumpf(benchmarks, output->file, TF_JSON_FLAGS | JSON_INDENT(2));
    fputc('\n', output->file);
    return true;
}
