/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Each function that --function names as a benchmark, with its clones and inlined copies. */
#include "common/demangle.h"
#include "common/name_match.h"
#include "filter/source/sources.h"
#include "parts.h"
#include "tally.h"

struct search {
    tf_tally *tally;
    json_t *numbers;       /* of the benchmarks, by name */
    GHashTable *by_source; /* by struct tf_source_function: its benchmark plus 1, or 0 for none */
};

static uint32_t benchmark_named(struct search *search, const char *function)
{
    g_autoptr(json_t) stem = tf_cell_take(tf_function_stem(function));
    const char *name = json_string_value(stem);
    if (!json_object_get(search->numbers, name))
        json_object_set_new(search->numbers, name,
                            tf_cell_count(json_object_size(search->numbers)));
    return tf_number_at(search->numbers, name);
}

/* DWARF may call a function otherwise than its symbol does, and then the symbol's name holds. */
static void find_functions(struct search *search, tf_sources *sources)
{
    tf_tally *tally = search->tally;
    const tf_profile *profile = tally->profile;
    tally->of_function = g_new0(uint32_t, profile->functions->limit);
    for (uint32_t function = 0; function < profile->functions->list->len; function++) {
        if (!profile->selection.wanted[function])
            continue;
        uint32_t benchmark =
            benchmark_named(search, tf_function_name(profile->functions, function));
        tally->of_function[function] = tf_tally_with(tally, TF_EMPTY_SET, benchmark);
        const void *source = sources ? tf_sources_function(sources, function) : NULL;
        if (source)
            g_hash_table_insert(search->by_source, (void *)source, GUINT_TO_POINTER(benchmark + 1));
    }
}

/* Its benchmark plus 1, or 0. */
static uint32_t look_up_source(struct search *search, const struct tf_source_function *source)
{
    void *ordinal = NULL;
    if (g_hash_table_lookup_extended(search->by_source, source, NULL, &ordinal))
        return GPOINTER_TO_UINT(ordinal);
    g_autofree char *name = tr_demangle(source->name);
    const GPtrArray *asked = search->tally->profile->selection.function_names;
    for (guint i = 0; !ordinal && i < asked->len; i++)
        if (tr_name_answers_to(source->name, name, asked->pdata[i]))
            ordinal = GUINT_TO_POINTER(benchmark_named(search, name) + 1);
    g_hash_table_insert(search->by_source, (void *)source, ordinal);
    return GPOINTER_TO_UINT(ordinal);
}

static void find_copies(struct search *search, tf_sources *sources)
{
    tf_tally *tally = search->tally;
    const tf_profile *profile = tally->profile;
    tally->of_insn = g_new0(uint32_t, profile->tables->insns->len);
    for (uint32_t insn = 0; insn < profile->tables->insns->len; insn++) {
        const struct tf_inlined *copy =
            profile->selection.inlined[insn] ? tf_sources_inlined(sources, insn) : NULL;
        for (; copy; copy = copy->outer) {
            uint32_t ordinal = look_up_source(search, copy->function);
            if (ordinal)
                tally->of_insn[insn] = tf_tally_with(tally, tally->of_insn[insn], ordinal - 1);
        }
    }
}

static bool *find_members(const tf_tally *tally, const uint32_t *sets, uint32_t nsets,
                          uint32_t benchmark)
{
    bool *members = sets ? g_new(bool, nsets) : NULL;
    for (uint32_t i = 0; sets && i < nsets; i++)
        members[i] = tf_tally_holds(tally, sets[i], benchmark);
    return members;
}

/* Only the walk knows what other threads ran meanwhile, and it knows that of one selection. */
static bool walk_each(tf_tally *tally, uint32_t nbenchmarks, GError **error)
{
    const tf_profile *profile = tally->profile;
    g_autofree uint32_t *of_function = g_steal_pointer(&tally->of_function);
    g_autofree uint32_t *of_insn = g_steal_pointer(&tally->of_insn);
    for (uint32_t i = 0; i < nbenchmarks; i++) {
        g_autofree bool *wanted = find_members(tally, of_function, profile->functions->limit, i);
        g_autofree bool *inlined = find_members(tally, of_insn, profile->tables->insns->len, i);
        struct tf_selection selection = profile->selection;
        selection.wanted = wanted;
        selection.inlined = inlined;
        tally->open = tf_tally_with(tally, TF_EMPTY_SET, i);
        if (!tf_tally_walk(tally, &selection, error))
            return false;
    }
    return true;
}

json_t *tf_measure_functions(tf_profile *profile, GError **error)
{
    const struct tf_selection *selection = &profile->selection;
    g_autoptr(tf_tally) tally = tf_tally_new(profile);
    g_autoptr(json_t) numbers = json_object();
    g_autoptr(GHashTable) by_source = g_hash_table_new(NULL, NULL);
    g_autoptr(tf_sources) sources = selection->inlined ? tf_sources_new_quiet(profile) : NULL;
    struct search search = { tally, numbers, by_source };
    find_functions(&search, sources);
    if (sources)
        find_copies(&search, sources);
    if (!(selection->with_threads ? walk_each(tally, json_object_size(numbers), error)
                                  : tf_tally_walk(tally, selection, error)))
        return NULL;
    g_autoptr(json_t) measured = tf_tally_benchmarks(tally, json_object_size(numbers));
    json_t *benchmarks = json_object(), *number;
    const char *name;
    json_object_foreach (numbers, name, number) {
        json_t *benchmark = json_array_get(measured, json_integer_value(number));
        if (tf_number_at(benchmark, "total"))
            json_object_set(benchmarks, name, benchmark);
    }
    return benchmarks;
}
