/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "by_inlined.h"

#include "common/demangle.h"
#include "common/name_syntax.h"
#include "filter/source/sources.h"
#include "select.h"

/* A function of which an inlined copy ran. */
struct candidate {
    const struct tf_source_function *source;
    char *name; /* demangled */
    bool is_wanted;
};

struct tf_inlined_search {
    tf_profile *profile;
    tf_sources *sources;
    const struct tf_inlined **by_insn;
    GPtrArray *candidates;
    GHashTable *by_source;
    GHashTable *asked; /* the unqualified names of what --function has named */
};

static void free_candidate(void *candidate)
{
    g_free(((struct candidate *)candidate)->name);
    g_free(candidate);
}

static struct candidate *candidate_for(const tf_inlined_search *search,
                                       const struct tf_source_function *source)
{
    return g_hash_table_lookup(search->by_source, source);
}

static void add_candidates(tf_inlined_search *search, const struct tf_inlined *inlined)
{
    for (; inlined; inlined = inlined->outer) {
        if (candidate_for(search, inlined->function))
            continue;
        struct candidate *candidate = g_new(struct candidate, 1);
        *candidate =
            (struct candidate){ inlined->function, tr_demangle(inlined->function->name), false };
        g_ptr_array_add(search->candidates, candidate);
        g_hash_table_insert(search->by_source, (void *)inlined->function, candidate);
    }
}

static GHashTable *new_name_set(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
}

tf_inlined_search *tf_inlined_search_new(tf_profile *profile)
{
    tf_inlined_search *search = g_new(tf_inlined_search, 1);
    *search = (tf_inlined_search){ profile,
                                   tf_sources_new_quiet(profile),
                                   g_new(const struct tf_inlined *, profile->tables->insns->len),
                                   g_ptr_array_new_with_free_func(free_candidate),
                                   g_hash_table_new(NULL, NULL),
                                   new_name_set() };
    for (uint32_t insn = 0; insn < profile->tables->insns->len; insn++)
        add_candidates(search, search->by_insn[insn] = tf_sources_inlined(search->sources, insn));
    return search;
}

void tf_inlined_search_free(tf_inlined_search *search)
{
    if (!search)
        return;
    g_hash_table_unref(search->asked);
    g_hash_table_unref(search->by_source);
    g_ptr_array_unref(search->candidates);
    g_free(search->by_insn);
    tf_sources_free(search->sources);
    g_free(search);
}

bool tf_inlined_search_want(tf_inlined_search *search, const char *name)
{
    bool found = false;
    g_hash_table_add(search->asked, tr_name_unqualified(name));
    for (guint i = 0; i < search->candidates->len; i++) {
        struct candidate *candidate = search->candidates->pdata[i];
        if (tr_name_answers_to(candidate->source->name, candidate->name, name))
            found = candidate->is_wanted = true;
    }
    return found;
}

/* DWARF may know a function by another name than its symbol's: an alias, or one without types. */
static void want_copies_of(tf_inlined_search *search, uint32_t function)
{
    struct candidate *candidate =
        candidate_for(search, tf_sources_function(search->sources, function));
    if (candidate)
        candidate->is_wanted = true;
}

static void warn_of(const tf_inlined_search *search, char *problem)
{
    if (problem)
        g_ptr_array_add(search->profile->warnings,
                        g_strconcat("--function may leave out inlined copies: ", problem, NULL));
    g_free(problem);
}

/* A bare name that was passed over may yet be that of a function that was asked for. */
static char *find_bare_problem(const tf_inlined_search *search)
{
    for (guint i = 0; i < search->candidates->len; i++) {
        const struct candidate *candidate = search->candidates->pdata[i];
        g_autofree char *own =
            candidate->source->is_bare ? tr_name_unqualified(candidate->name) : NULL;
        if (own && *own && g_hash_table_contains(search->asked, own) && !candidate->is_wanted)
            return g_strdup_printf("the DWARF has line tables only, and calls one just '%s' "
                                   "(build with -g)",
                                   own);
    }
    return NULL;
}

static bool *find_insns(const tf_inlined_search *search)
{
    uint32_t ninsns = search->profile->tables->insns->len;
    bool *insns = NULL;
    for (uint32_t insn = 0; insn < ninsns; insn++) {
        const struct tf_inlined *inlined = search->by_insn[insn];
        while (inlined && !candidate_for(search, inlined->function)->is_wanted)
            inlined = inlined->outer;
        if (inlined && !insns)
            insns = g_new0(bool, ninsns);
        if (inlined)
            insns[insn] = true;
    }
    return insns;
}

void tf_inlined_search_finish(tf_inlined_search *search)
{
    tf_profile *profile = search->profile;
    struct tf_selection *selection = &profile->selection;
    g_autofree bool *checked = g_new0(bool, profile->tables->modules->len);
    guint nwarnings = profile->warnings->len;
    selection->knows_inlining = true;
    for (uint32_t number = 0; number < profile->functions->list->len; number++) {
        const struct tf_function *function = tf_function_at(profile->functions, number);
        if (!selection->wanted[number] || function->is_stub || function->module == TR_NONE)
            continue;
        want_copies_of(search, number);
        g_hash_table_add(search->asked,
                         tr_name_unqualified(tf_function_name(profile->functions, number)));
        selection->knows_inlining &= tf_sources_describes(search->sources, number);
        if (!checked[function->module])
            warn_of(search, tf_sources_inlining_problem(search->sources, function->module));
        checked[function->module] = true;
    }
    warn_of(search, find_bare_problem(search));
    selection->knows_inlining &= profile->warnings->len == nwarnings;
    selection->inlined = find_insns(search);
}

void tf_inlined_search_list(const tf_inlined_search *search, GPtrArray *names)
{
    for (guint i = 0; i < search->candidates->len; i++)
        g_ptr_array_add(names, ((struct candidate *)search->candidates->pdata[i])->name);
}

char *tf_inlined_search_problem(const tf_inlined_search *search)
{
    const struct tr_tables *tables = search->profile->tables;
    char *problem = find_bare_problem(search);
    for (uint32_t insn = 0, checked = TR_NONE; insn < tables->insns->len && !problem; insn++) {
        uint32_t module = tr_insn_at(tables, insn)->module;
        if (module != checked)
            problem = tf_sources_inlining_problem(search->sources, checked = module);
    }
    return problem;
}
