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
                         "has no count of the kernel's instructions; record it again" },
    [TF_CYCLES] = { "cycles", "the estimate of cycles", "cycles",
                    "has no cycles; save it with --metric cycles" },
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

json_int_t tf_kernel_beside_total(const json_t *counts, const json_t *run)
{
    const char *mode = tf_text_at(run, "mode");
    return !mode || g_str_equal(mode, "user") ? tf_count_at(counts, "kernel_instructions") : 0;
}

json_int_t tf_metric_value(enum tf_metric metric, const json_t *counts, const json_t *run)
{
    json_int_t value = tf_count_at(counts, metrics[metric].needs);
    if (metric == TF_WITH_KERNEL && value >= 0 &&
        __builtin_add_overflow(tf_number_at(counts, "total"), tf_kernel_beside_total(counts, run),
                               &value))
        return -1;
    return value;
}

bool tf_metric_check(enum tf_metric metric, const json_t *counts, const json_t *run,
                     enum tf_side side, GError **error)
{
    return tf_metric_value(metric, counts, run) >= 0 ||
           tf_fail(error, "--metric %s: the %s run %s", tf_metric_words[metric],
                   tf_side_words[side], metrics[metric].lack);
}
