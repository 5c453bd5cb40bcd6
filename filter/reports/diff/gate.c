/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gate.h"

#include <math.h>
#include <string.h>

#include "common/name_match.h"
#include "common/number.h"
#include "common/text.h"
#include "parts.h"

#define PERCENT_SCALE 1000000
#define MAX_PERCENT 1e9

/* `text` ends in a percent sign. */
static bool parse_percent(const char *text, uint64_t *scaled)
{
    char *end;
    double percent = g_ascii_strtod(text, &end);
    if (end == text || !g_str_equal(end + strspn(end, " "), "%") ||
        !(percent >= 0 && percent <= MAX_PERCENT))
        return false;
    *scaled = (uint64_t)llround(percent * PERCENT_SCALE);
    return true;
}

static bool parse_limit(struct tf_limit *limit)
{
    const char *text = limit->text;
    if (limit->pattern && g_ascii_strcasecmp(text, "none") == 0) {
        limit->amount = UINT64_MAX;
        return true;
    }
    limit->is_relative = g_str_has_suffix(text, "%");
    return limit->is_relative ? parse_percent(text, &limit->amount)
                              : tr_parse_count(text + (*text == '+'), &limit->amount);
}

static void clear_limit(void *data)
{
    struct tf_limit *limit = data;
    g_free(limit->pattern);
    g_free(limit->text);
}

bool tf_limits_add(struct tf_diff_settings *settings, const char *text)
{
    if (!settings->limits) {
        settings->limits = g_array_new(FALSE, FALSE, sizeof(struct tf_limit));
        g_array_set_clear_func(settings->limits, clear_limit);
    }
    const char *sign = strrchr(text, '=');
    struct tf_limit limit = { .pattern = sign ? g_strstrip(g_strndup(text, sign - text)) : NULL,
                              .text = g_strstrip(g_strdup(sign ? sign + 1 : text)) };
    bool is_valid = parse_limit(&limit) && (!sign || *limit.pattern);
    g_array_append_val(settings->limits, limit);
    return is_valid;
}

bool tf_limits_have_names(const struct tf_diff_settings *settings)
{
    for (guint i = 0; settings->limits && i < settings->limits->len; i++)
        if (g_array_index(settings->limits, struct tf_limit, i).pattern)
            return true;
    return false;
}

/* 0 when it does not apply. A whole name outranks a pattern, and that the limit of all. */
static int rank_for(const struct tf_diff_settings *settings, const struct tf_limit *limit,
                    const char *name)
{
    if (!limit->pattern || !name)
        return !limit->pattern;
    bool is_function =
        settings->kind == TF_OF_FUNCTIONS && tr_name_answers_to(name, name, limit->pattern);
    if (g_str_equal(limit->pattern, name) || (is_function && !strchr(limit->pattern, '*')))
        return 3;
    return is_function || g_pattern_match_simple(limit->pattern, name) ? 2 : 0;
}

const struct tf_limit *tf_limit_for(const struct tf_diff_settings *settings, const char *name,
                                    const char *own_name)
{
    const struct tf_limit *found = NULL;
    int best = 1;
    for (guint i = 0; settings->limits && i < settings->limits->len; i++) {
        struct tf_limit *limit = &g_array_index(settings->limits, struct tf_limit, i);
        int rank = rank_for(settings, limit, name), own = rank_for(settings, limit, own_name);
        rank = MAX(rank, own);
        limit->is_used |= rank > 0;
        if (rank >= best) {
            best = rank;
            found = limit;
        }
    }
    return found;
}

const struct tf_limit *tf_limit_of_all(const struct tf_diff_settings *settings)
{
    return tf_limit_for(settings, NULL, NULL);
}

/* In whole numbers, so that a change of exactly the limit passes on every machine. */
static bool is_over(const struct tf_limit *limit, uint64_t old, uint64_t new)
{
    uint64_t growth = MAX(new, old) - old;
    if (!limit->is_relative)
        return growth > limit->amount;
    return (unsigned __int128)growth * 100 * PERCENT_SCALE > (unsigned __int128)old * limit->amount;
}

bool tf_limit_apply(const struct tf_limit *limit, uint64_t old, uint64_t new, json_t *row)
{
    bool over = limit && is_over(limit, old, new);
    json_object_set_new(row, "limit", tf_cell_text(limit ? limit->text : NULL));
    json_object_set_new(row, "over_limit", limit ? json_boolean(over) : json_null());
    return over;
}

char *tf_diff_describe_growth(const json_t *row)
{
    const json_t *percent = json_object_get(row, "percent");
    g_autofree char *change = tf_grouped(llabs(tf_number_at(row, "change")));
    const char *verb = tf_number_at(row, "change") < 0 ? "shrank" : "grew";
    if (!tf_number_at(row, "change"))
        return g_strdup("did not change");
    return json_is_real(percent)
               ? g_strdup_printf("%s by %s (%.2f%%)", verb, change, fabs(json_real_value(percent)))
               : g_strdup_printf("%s by %s", verb, change);
}

static char *describe_failures(const json_t *benchmarks)
{
    g_autoptr(GPtrArray) failures = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 0; i < json_array_size(benchmarks); i++) {
        const json_t *row = json_array_get(benchmarks, i);
        g_autofree char *growth = tf_diff_describe_growth(row);
        if (json_is_true(json_object_get(row, "over_limit")))
            g_ptr_array_add(failures, g_strdup_printf("%s %s against %s", tf_text_at(row, "name"),
                                                      growth, tf_text_at(row, "limit")));
    }
    g_autofree char *list = tr_first_few(failures);
    return g_strdup_printf("over the limit: %s", list);
}

bool tf_diff_judge(const struct tf_diff *diff, GError **error)
{
    const json_t *result = diff->result;
    if (!json_is_true(json_object_get(result, "over_limit")))
        return true;
    g_autofree char *text = NULL;
    if (tf_text_at(result, "suite")) {
        text = describe_failures(json_object_get(result, "benchmarks"));
    } else {
        enum tf_metric metric = tf_diff_settings(&diff->old_options)->metric;
        g_autofree char *growth = tf_diff_describe_growth(tf_metric_row(result, metric));
        text = g_strdup_printf("%s %s; the limit is %s", tf_metric_noun(metric), growth,
                               tf_text_at(result, "limit"));
    }
    g_set_error_literal(error, TF_FAILURE, TF_EXIT_OVER_LIMIT, text);
    return false;
}
