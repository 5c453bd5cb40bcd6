/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "counters.h"

#include <glib.h>
#include <inttypes.h>

#include "common/number.h"

/* With this, 10^13 of each counter still give cycles that fit in 63 bits. */
#define MAX_WEIGHT 10000

const char *const tf_counter_names[TF_NAMED_COUNTERS] = {
    "Ir", "I1mr", "ILmr", "Dr", "D1mr", "DLmr", "Dw", "D1mw", "DLmw", "Bc", "Bcm", "Bi", "Bim",
};

/* The weights are those of KCachegrind's cycle estimation. */
static const struct {
    const char *name;
    unsigned members;
    uint64_t default_weight;
} sums[TF_COUNTER_SUMS] = {
    [TF_L1M] = { "L1m", 1 << TF_I1MR | 1 << TF_D1MR | 1 << TF_D1MW, 10 },
    [TF_LLM] = { "LLm", 1 << TF_ILMR | 1 << TF_DLMR | 1 << TF_DLMW, 100 },
    [TF_BM] = { "Bm", 1 << TF_BCM | 1 << TF_BIM, 10 },
};

uint64_t tf_counters_sum(const struct tf_counters *counters, enum tf_counter_sum sum)
{
    uint64_t count = 0;
    for (int i = 0; i < TF_NAMED_COUNTERS; i++)
        count += sums[sum].members >> i & 1 ? counters->of[i] : 0;
    return count;
}

static void set_weights(struct tf_counters *weights, unsigned members, uint64_t weight)
{
    for (int i = 0; i < TF_NAMED_COUNTERS; i++)
        if (members >> i & 1)
            weights->of[i] = weight;
}

struct tf_counters tf_default_weights(void)
{
    struct tf_counters weights = { .of[TF_IR] = 1 };
    for (int i = 0; i < TF_COUNTER_SUMS; i++)
        set_weights(&weights, sums[i].members, sums[i].default_weight);
    return weights;
}

static unsigned members_named(const char *name)
{
    for (int i = 0; i < TF_NAMED_COUNTERS; i++)
        if (g_ascii_strcasecmp(name, tf_counter_names[i]) == 0)
            return 1U << i;
    for (int i = 0; i < TF_COUNTER_SUMS; i++)
        if (g_ascii_strcasecmp(name, sums[i].name) == 0)
            return sums[i].members;
    return 0;
}

static char *parse_weight(const char *text, struct tf_counters *weights)
{
    g_auto(GStrv) words = g_strsplit(text, "=", 0);
    if (g_strv_length(words) != 2)
        return g_strdup("expected NAME=N,..., such as L1m=12,LLm=200");
    unsigned members = members_named(g_strstrip(words[0]));
    uint64_t weight;
    if (!members)
        return g_strdup_printf("nothing is named '%s'; try Ir, L1m, LLm, Bm or another of "
                               "Callgrind's events",
                               words[0]);
    if (!tr_parse_count(g_strstrip(words[1]), &weight) || weight > MAX_WEIGHT)
        return g_strdup("a weight is a whole number from 0 to " G_STRINGIFY(
            MAX_WEIGHT) "; in place of a fraction, scale the others up");
    set_weights(weights, members, weight);
    return NULL;
}

char *tf_weights_parse(const char *text, struct tf_counters *weights)
{
    g_auto(GStrv) items = g_strsplit(*text ? text : " ", ",", 0);
    char *problem = NULL;
    for (char **item = items; *item && !problem; item++)
        problem = parse_weight(*item, weights);
    return problem;
}

char *tf_weights_describe(const struct tf_counters *weights)
{
    GString *text = g_string_new(NULL);
    for (int i = 0; i < TF_NAMED_COUNTERS; i++)
        if (weights->of[i] || i == TF_IR)
            g_string_append_printf(text, "%s%s=%" PRIu64, i ? "," : "", tf_counter_names[i],
                                   weights->of[i]);
    return g_string_free(text, FALSE);
}
