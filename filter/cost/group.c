/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The options of the simulation, which several groups' reports share. */
#include <string.h>

#include "addresses.h"
#include "model.h"

const char *const tf_cache_names[TF_CACHE_LEVELS] = { "I1", "D1", "LL" };

struct settings {
    struct tf_cost_model model; /* use model_of() */
    bool is_asked, is_declined;
    bool wants_virtual, wants_physical;
};

static struct settings *settings_of(const struct tf_options *options)
{
    return tf_options_settings(options, &tf_cost_group);
}

static struct tf_cost_model *model_of(const struct tf_options *options)
{
    struct tf_cost_model *model = &settings_of(options)->model;
    if (!model->caches[TF_CACHE_I1].nbytes)
        *model = (struct tf_cost_model){
            { { 32 << 10, 8, 64 }, { 32 << 10, 8, 64 }, { 8 << 20, 16, 64 } }, tf_default_weights()
        };
    return model;
}

const struct tf_cost_model *tf_cost_model(const struct tf_options *options)
{
    return model_of(options);
}

bool tf_addresses_are_physical(const tf_profile *profile)
{
    return tf_profile_number(profile, "physical") && !settings_of(profile->options)->wants_virtual;
}

char *tf_cost_model_describe(const tf_profile *profile)
{
    const struct tf_cost_model *model = model_of(profile->options);
    GString *text = g_string_new(NULL);
    for (int i = 0; i < TF_CACHE_LEVELS; i++)
        g_string_append_printf(text, "--%s %" PRIu64 ",%" PRIu64 ",%" PRIu64 " ", tf_cache_names[i],
                               model->caches[i].nbytes, model->caches[i].nways,
                               model->caches[i].line_nbytes);
    g_autofree char *weights = tf_weights_describe(&model->weights);
    g_string_append_printf(text, "--weights %s%s", weights,
                           tf_addresses_are_physical(profile) ? " --physical" : "");
    return g_string_free(text, FALSE);
}

void tf_cycles_ask(struct tf_options *options)
{
    settings_of(options)->is_asked = true;
}

bool tf_cycles_asked(const struct tf_options *options)
{
    return settings_of(options)->is_asked;
}

bool tf_cycles_offered(const tf_profile *profile)
{
    return tf_profile_number(profile, "mem") && !settings_of(profile->options)->is_declined;
}

static gboolean take_cycles(const char *name, const char *value G_GNUC_UNUSED, void *data,
                            GError **error G_GNUC_UNUSED)
{
    struct settings *settings = settings_of(data);
    *(g_str_equal(name, "--cycles") ? &settings->is_asked : &settings->is_declined) = true;
    return true;
}

static gboolean take_addresses(const char *name, const char *value G_GNUC_UNUSED, void *data,
                               GError **error)
{
    struct settings *settings = settings_of(data);
    *(g_str_equal(name, "--virtual") ? &settings->wants_virtual : &settings->wants_physical) = true;
    return !settings->wants_virtual || !settings->wants_physical ||
           tf_fail_usage(error, "give only one of --virtual and --physical");
}

static gboolean take_weights(const char *name, const char *value, void *data, GError **error)
{
    g_autofree char *problem = tf_weights_parse(value, &model_of(data)->weights);
    tf_cycles_ask(data);
    return !problem || tf_fail_usage(error, "%s '%s': %s", name, value, problem);
}

static gboolean take_cache(const char *name, const char *value, void *data, GError **error)
{
    struct tf_options *options = data;
    char letter = g_ascii_toupper(name[strlen("--")]);
    int level = letter == 'I' ? TF_CACHE_I1 : letter == 'D' ? TF_CACHE_D1 : TF_CACHE_LL;
    struct tf_cache_config config;
    const char *problem = tf_cache_config_parse(value, &config);
    if (problem)
        return tf_fail_usage(error, "%s '%s': %s", name, value, problem);
    model_of(options)->caches[level] = config;
    options->implied_report = tf_report_find(TF_KIND_REPORT, "cache", NULL);
    tf_cycles_ask(options);
    return true;
}

#define HIDDEN_CACHE G_OPTION_FLAG_HIDDEN | TF_OPTION_VALUE(take_cache), NULL, NULL

static const GOptionEntry option_table[] = {
    { "cycles", 0, TF_OPTION_SWITCH(take_cycles), "Estimate cycles, and rank rows by them", NULL },
    { "no-cycles", 0, TF_OPTION_SWITCH(take_cycles), "Leave out misses and cycles, to be quick",
      NULL },
    { "weights", 0, TF_OPTION_VALUE(take_weights), "Cycles of each (Ir=1,L1m=10,LLm=100,Bm=10)",
      "NAME=N,..." },
    { "I1", 0, TF_OPTION_VALUE(take_cache), "Instruction cache (32K,8,64)", "SIZE,ASSOC,LINE" },
    { "D1", 0, TF_OPTION_VALUE(take_cache), "Data cache (32K,8,64)", "SIZE,ASSOC,LINE" },
    { "LL", 0, TF_OPTION_VALUE(take_cache), "Last-level cache (8M,16,64)", "SIZE,ASSOC,LINE" },
    { "physical", 0, TF_OPTION_SWITCH(take_addresses),
      "Physical addresses: the default if recorded", NULL },
    { "virtual", 0, TF_OPTION_SWITCH(take_addresses), "Virtual addresses, even so", NULL },
    { "i1", 0, HIDDEN_CACHE },
    { "d1", 0, HIDDEN_CACHE },
    { "ll", 0, HIDDEN_CACHE },
    G_OPTION_ENTRY_NULL,
};

static bool check(struct tf_options *options, GError **error)
{
    static const char *const showing[] = { "overview",  "summary", "functions",  "regions", "lines",
                                           "callgrind", "cache",   "--annotate", "html",    NULL };
    const struct settings *settings = settings_of(options);
    if (settings->is_asked && settings->is_declined)
        return tf_fail_usage(error, "--no-cycles leaves out what another option asks for");
    return !settings->is_asked || options->old_path ||
           options->report->flags & TF_REPORT_OF_SUITES ||
           g_strv_contains(showing, options->report->name) ||
           tf_fail_usage(error,
                         "%s has no cycles or misses; summary, functions, regions, lines, cache, "
                         "--annotate and callgrind do",
                         options->report->name);
}

static bool prepare(tf_profile *profile, GError **error)
{
    if (settings_of(profile->options)->wants_physical && !tf_addresses_are_physical(profile))
        return tf_fail(error, "the trace holds no physical addresses; record with trrecord --mem "
                              "--physical");
    /* The cache report has something to show without accesses. */
    return !tf_cycles_asked(profile->options) || tf_profile_number(profile, "mem") ||
           g_str_equal(profile->options->report->name, "cache") ||
           tf_fail(error, "cycles need data accesses, and the trace holds none; record with "
                          "trrecord --mem");
}

const struct tf_report_group tf_cost_group = { .options = option_table,
                                               .settings_nbytes = sizeof(struct settings),
                                               .check = check,
                                               .prepare = prepare };
