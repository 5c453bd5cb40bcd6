/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "naming.h"

#include <string.h>

#include "common/text.h"
#include "elf/symbols.h"
#include "filter/names/debuginfod.h"
#include "filter/names/elf_match.h"
#include "filter/names/got_calls.h"
#include "report.h"

/* Nameless code is hot when it passes both. */
#define MIN_HOT_PERCENT 10
#define MIN_HOT_COUNT 10000

static bool is_readable(const char *elf_path, GError **error)
{
    g_autoptr(tf_elf_file) file = tf_elf_file_open(elf_path, error);
    return file;
}

bool tf_naming_start(tf_profile *profile, GError **error)
{
    const struct tf_options *options = profile->options;
    bool wants_names = options->selects_by_name || !(options->report->flags & TF_REPORT_NO_NAMES);
    if (wants_names && options->elf_path && !is_readable(options->elf_path, error))
        return false;
    uint32_t npatched =
        options->elf_path ? tf_elf_claim_code(profile->tables, options->elf_path) : 0;
    if (npatched)
        g_ptr_array_add(
            profile->warnings,
            g_strdup_printf("%u of the kernel's instructions differ from %s, and get no "
                            "names: it patched itself, or this is another build",
                            npatched, options->elf_path));
    if (wants_names) {
        profile->file_search =
            tf_file_search_new(profile->tables, profile->path, options->elf_path);
        profile->debug_names =
            tf_debug_names_add(profile->file_search, tr_trace_version(profile->trace) == 1);
    }
    profile->names = tf_names_new(profile->tables);
    profile->functions = tf_functions_new(profile->tables, profile->names);
    /* A slot stands only for a callee that is unlogged, or that an option names. */
    if (options->selects_by_name ||
        (wants_names && tr_tally_totals(tr_trace_tally(profile->trace)).unlogged))
        tf_got_calls_find(profile->functions);
    return true;
}

bool tf_naming_ignores_elf_option(const tf_profile *profile)
{
    const char *path = profile->options->elf_path;
    for (uint32_t module = 0; path && module < profile->tables->modules->len; module++)
        if (tf_first_module(profile->functions, module) == module &&
            tf_module_files_use_elf_option(profile->file_search, module))
            return false;
    return path;
}

bool tf_naming_fail(const tf_profile *profile, GError **error)
{
    if (profile->options->selects_by_name && tf_naming_ignores_elf_option(profile))
        g_prefix_error(error, "%s is not the recorded build, and ", profile->options->elf_path);
    return false;
}

/* The set of the symbols' names that end in `suffix`, without it. */
static GHashTable *stems_before(const struct tr_tables *tables, const char *suffix)
{
    GHashTable *stems = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (uint32_t number = 0; number < tables->symbols->len; number++) {
        const char *name = tr_symbol_at(tables, number)->name;
        if (g_str_has_suffix(name, suffix))
            g_hash_table_add(stems, g_strndup(name, strlen(name) - strlen(suffix)));
    }
    return stems;
}

/* A stub or a slot shows under which names a routine was called. */
static void warn_if_shared(tf_profile *profile, uint32_t owner, GHashTable *called,
                           GHashTable *ifuncs)
{
    const struct tr_tables *tables = profile->tables;
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (uint32_t number = owner; number < tables->symbols->len; number++) {
        const struct tr_symbol *symbol = tr_symbol_at(tables, number);
        if ((number == owner || symbol->owner == owner) &&
            g_hash_table_contains(called, symbol->name) &&
            g_hash_table_contains(ifuncs, symbol->name))
            g_ptr_array_add(names, (char *)symbol->name);
    }
    if (names->len < 2)
        return;
    g_autofree char *list = tr_first_few(names);
    g_autofree char *text = g_strdup_printf(
        "one routine serves several functions (%s), and --function counts the calls of all", list);
    if (!g_ptr_array_find_with_equal_func(profile->warnings, text, g_str_equal, NULL))
        g_ptr_array_add(profile->warnings, g_steal_pointer(&text));
}

void tf_naming_warn_of_ifuncs(tf_profile *profile)
{
    if (!profile->selection.wanted)
        return;
    g_autoptr(GHashTable) called = stems_before(profile->tables, "@plt");
    g_autoptr(GHashTable) ifuncs = stems_before(profile->tables, TR_RESOLVER_SUFFIX);
    for (uint32_t number = 0; number < profile->functions->list->len; number++) {
        const struct tf_function *function = tf_function_at(profile->functions, number);
        if (!profile->selection.wanted[number] || function->symbol == TR_NONE)
            continue;
        const char *name = tr_symbol_at(profile->tables, function->symbol)->name;
        g_autofree char *stem = g_strndup(name, strcspn(name, "@"));
        if (!g_hash_table_contains(ifuncs, stem))
            continue;
        if (function->is_stub)
            g_ptr_array_add(profile->warnings,
                            g_strdup_printf("only the stub %s is selected, not the routine that "
                                            "this IFUNC chose; see --report calls",
                                            name));
        else
            warn_if_shared(profile, function->symbol, called, ifuncs);
    }
}

uint64_t *tf_nameless_costs_new(const tf_profile *profile)
{
    return g_new0(uint64_t, profile->tables->modules->len + 1);
}

void tf_nameless_costs_add(const tf_profile *profile, uint64_t *costs, uint32_t module,
                           uint64_t cost)
{
    costs[MIN(tf_first_module(profile->functions, module), profile->tables->modules->len)] += cost;
}

/* NULL when nothing would help. */
static char *remedy(const tf_profile *profile, uint32_t module)
{
    const char *name = tf_module_name(profile->tables, module);
    void *other_build;
    if (!name || *name == '[' ||
        !g_hash_table_lookup_extended(profile->debug_names->stripped, name, NULL, &other_build))
        return NULL;
    const char *wrong =
        tf_naming_ignores_elf_option(profile) ? profile->options->elf_path : other_build;
    bool may_fetch = *tr_module_at(profile->tables, module)->build_id && !tf_debuginfod_is_set_up();
    g_autofree char *cause =
        wrong ? g_strdup_printf("%s is not the recorded build; ", wrong) : g_strdup("");
    return g_strdup_printf(
        "%sinstall its debug package%s or give --elf its debug file or its unstripped build", cause,
        may_fetch ? ", set DEBUGINFOD_URLS," : ",");
}

void tf_nameless_costs_advise(const tf_profile *profile, const uint64_t *costs, uint64_t total)
{
    uint32_t nmodules = profile->tables->modules->len, hottest = 0;
    for (uint32_t module = 1; module <= nmodules; module++)
        if (costs[module] > costs[hottest])
            hottest = module;
    double percent = total ? 100.0 * (double)costs[hottest] / (double)total : 0;
    if (costs[hottest] < MIN_HOT_COUNT || percent < MIN_HOT_PERCENT)
        return;
    if (hottest == nmodules && tf_is_of_own_guest(profile)) {
        if (!profile->options->elf_path)
            tr_say(
                "%.1f%% ran in code that has no names; --elf FILE names a program's or a kernel's",
                percent);
        return;
    }
    if (hottest == nmodules) {
        if (nmodules)
            tr_say("%.1f%% ran in generated code that has no names; most JITs can write them to a "
                   "perf map, as with node --perf-basic-prof",
                   percent);
        return;
    }
    g_autofree char *advice = remedy(profile, hottest);
    if (advice)
        tr_say("%.1f%% ran in code of %s that has no names: %s", percent,
               tf_module_name(profile->tables, hottest), advice);
}

static bool is_uneven(const tf_profile *profile, const tf_profile *other, const char *module)
{
    return module && g_hash_table_contains(profile->debug_names->named, module) &&
           g_hash_table_contains(other->debug_names->stripped, module);
}

void tf_list_uneven_names(const tf_profile *profile, const tf_profile *other, const char *side,
                          GPtrArray *warnings)
{
    g_autoptr(GHashTable) done = g_hash_table_new(g_str_hash, g_str_equal);
    for (uint32_t module = 0; module < profile->tables->modules->len; module++) {
        const char *name = tf_module_name(profile->tables, module);
        if (is_uneven(other, profile, name) && g_hash_table_add(done, (char *)name))
            g_ptr_array_add(
                warnings, g_strdup_printf("the %s build of %s has no debug file, so its "
                                          "functions match none of the other's; give it with --elf",
                                          side, name));
    }
}
