/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What a gate measures. */
#include "parts.h"

const char *const tf_metric_words[TF_METRICS] = { "instructions", "with-kernel", "cycles" };

static const struct {
    const char *key, *noun;
    const char *needs, *lack;
} metrics[TF_METRICS] = {
    [TF_INSTRUCTIONS] = { "total", "the total", "total", "has no total" },
    [TF_WITH_KERNEL] = { "with_kernel", "the total with the kernel", "kernel_instructions",
                         "has no count of the kernel's instructions; record it, and save any "
                         "baseline, again with this trrecord" },
    [TF_CYCLES] = { "cycles", "the estimate of cycles", "cycles",
                    "has no cycles; save it again with --export baseline --metric cycles" },
};

const char *tf_metric_noun(enum tf_metric metric)
{
    return metrics[metric].noun;
}

const char *tf_metric_key(enum tf_metric metric)
{
    return metrics[metric].key;
}

json_t *tf_metric_row(const json_t *result, enum tf_metric metric)
{
    return json_object_get(json_object_get(result, "totals"), metrics[metric].key);
}

json_int_t tf_count_at(const json_t *object, const char *key)
{
    return json_is_integer(json_object_get(object, key)) ? MAX(tf_number_at(object, key), -1) : -1;
}

bool tf_total_holds_kernel(const json_t *run)
{
    const json_t *words = json_object_get(run, "selection");
    for (size_t i = 0; i < json_array_size(words); i++) {
        const char *word = json_string_value(json_array_get(words, i));
        if (word && g_str_has_prefix(word, "--mode "))
            return true;
    }
    return false;
}

json_int_t tf_metric_value(enum tf_metric metric, const json_t *counts, const json_t *run)
{
    json_int_t total = tf_count_at(counts, "total");
    json_int_t value = tf_count_at(counts, metrics[metric].needs);
    if (metric != TF_WITH_KERNEL)
        return value;
    if (tf_total_holds_kernel(run))
        return total;
    return value < 0 || __builtin_add_overflow(total, value, &value) ? -1 : value;
}

bool tf_metric_check(enum tf_metric metric, const json_t *counts, const json_t *run,
                     enum tf_side side, GError **error)
{
    return tf_metric_value(metric, counts, run) >= 0 ||
           tf_fail(error, "--metric %s: the %s run %s", tf_metric_words[metric],
                   tf_side_words[side], metrics[metric].lack);
}
