/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "sides.h"

#include "common/text.h"
#include "filter/profile/partners.h"
#include "libtrace/include/digest.h"

/* The one process that a side has picked goes with the other side's. */
static void find_partners(struct tf_side *side, struct tr_pairs *processes,
                          struct tr_pairs *threads)
{
    const struct tr_tables *tables = side->profile->tables;
    const struct tf_selection *selection = &side->profile->selection;
    if (selection->process == TR_NONE) {
        side->process_pairs = tf_process_lineages(tables, processes);
    } else {
        side->process_pairs = g_new(uint32_t, tables->processes->len);
        for (uint32_t process = 0; process < tables->processes->len; process++)
            side->process_pairs[process] = TR_NONE;
        side->process_pairs[selection->process] = tr_pairs_number(processes, TR_NONE, 0);
    }
    uint32_t *ranks = side->thread_pairs = tf_thread_ranks(tables);
    for (uint32_t thread = 0; thread < tables->threads->len; thread++) {
        uint32_t process = side->process_pairs[tr_thread_at(tables, thread)->process];
        side->thread_pairs[thread] = tf_selection_has_thread(selection, tables, thread)
                                         ? tr_pairs_number(threads, process, ranks[thread])
                                         : TR_NONE;
    }
}

static bool is_same_build(const struct tr_module *a, const struct tr_module *b)
{
    return *a->sha256 && g_str_equal(a->sha256, b->sha256);
}

/* The name of the new run's file that a module stands for: a copy of it, or else a namesake. */
static const char *common_name(const struct tr_tables *new, const struct tr_module *module)
{
    for (uint32_t i = 0; i < new->modules->len; i++)
        if (is_same_build(tr_module_at(new, i), module))
            return tf_module_name(new, i);
    return tf_base_name(module->path);
}

static void identify(struct tf_side *side, const struct tr_tables *new)
{
    const struct tr_tables *tables = side->profile->tables;
    g_autofree GQuark *files = g_new(GQuark, tables->modules->len);
    for (uint32_t i = 0; i < tables->modules->len; i++) {
        uint32_t first = tf_first_module(side->profile->functions, i);
        files[i] = first < i ? files[first]
                             : g_quark_from_string(common_name(new, tr_module_at(tables, i)));
    }
    side->identities = g_new(uint64_t, tables->insns->len);
    for (uint32_t i = 0; i < tables->insns->len; i++) {
        const struct tr_insn *insn = tr_insn_at(tables, i);
        uint64_t own = tr_digest_of_insn(tf_insn_address(tables, insn), insn->bytes, insn->nbytes);
        side->identities[i] = tr_digest_reduce(tr_digest_extend(
            own, TR_DIGEST_INNER_BASE, insn->module == TR_NONE ? 0 : files[insn->module]));
    }
}

/* Of the first process. NULL when the trace does not say. */
static const char *program_of(const struct tf_side *side)
{
    for (uint32_t process = 0; process < side->profile->tables->processes->len; process++)
        if (side->process_pairs[process] == 0)
            return tf_process_program(&side->profile->processes[process]);
    return NULL;
}

static bool check_programs(const tf_sides *sides, GError **error)
{
    const char *names[TF_NSIDES];
    for (int i = 0; i < TF_NSIDES; i++) {
        const struct tr_tables *tables = sides->of[i].profile->tables;
        const char *path = program_of(&sides->of[i]);
        names[i] = tf_base_name(path);
        for (uint32_t module = 0; path && module < tables->modules->len; module++)
            if (g_str_equal(tr_module_at(tables, module)->path, path))
                names[i] = common_name(sides->of[TF_NEW_SIDE].profile->tables,
                                       tr_module_at(tables, module));
    }
    return !names[TF_NEW_SIDE] || !names[TF_OLD_SIDE] ||
           g_str_equal(names[TF_NEW_SIDE], names[TF_OLD_SIDE]) ||
           tf_fail(error,
                   "--diverge takes two runs of one program, not of %s and %s; --diff compares "
                   "programs and builds",
                   names[TF_NEW_SIDE], names[TF_OLD_SIDE]);
}

static int by_text(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

/* The options of trrecord that chose what to log. A selection of code makes ranges no matter. */
static char *describe_logging(const tf_profile *profile)
{
    g_autoptr(GPtrArray) words = g_ptr_array_new_with_free_func(g_free);
    for (uint32_t i = 0; i < profile->tables->metadata->len; i++) {
        const struct tr_metadata *item = tr_metadata_at(profile->tables, i);
        if (g_str_equal(item->key, "window") ||
            (g_str_equal(item->key, "range") && !profile->selection.code))
            g_ptr_array_add(words, g_strdup_printf("--%s %s", item->key, item->value));
    }
    if (tf_profile_number(profile, "only_regions"))
        g_ptr_array_add(words, g_strdup("--only-regions"));
    g_ptr_array_sort(words, by_text);
    g_ptr_array_add(words, NULL);
    return words->len > 1 ? g_strjoinv(" ", (char **)words->pdata) : g_strdup("no option");
}

static bool check_logging(const tf_profile *new, const tf_profile *old, GError **error)
{
    g_autofree char *now = describe_logging(new), *before = describe_logging(old);
    return g_ascii_strcasecmp(now, before) == 0 ||
           tf_fail(error,
                   "the runs logged different code (new %s, old %s); record them alike, or give "
                   "--range or --module for code that both logged",
                   now, before);
}

static void warn_of_builds(const struct tr_tables *new, const struct tr_tables *old,
                           GPtrArray *warnings)
{
    g_autoptr(GHashTable) builds = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) files = g_hash_table_new(g_str_hash, g_str_equal);
    for (uint32_t i = 0; i < new->modules->len; i++) {
        g_hash_table_add(builds, (char *)tr_module_at(new, i)->sha256);
        if (tf_module_name(new, i))
            g_hash_table_add(files, (char *)tf_module_name(new, i));
    }
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (uint32_t i = 0; i < old->modules->len; i++) {
        const char *name = tf_module_name(old, i);
        if (name && !g_hash_table_contains(builds, tr_module_at(old, i)->sha256) &&
            g_hash_table_remove(files, name))
            g_ptr_array_add(names, (char *)name);
    }
    g_autofree char *list = tr_first_few(names);
    if (names->len)
        g_ptr_array_add(warnings, g_strdup_printf("the runs have different builds of %s, so code "
                                                  "that has only moved counts as a difference; "
                                                  "--diff compares builds",
                                                  list));
}

tf_sides *tf_sides_new(const tf_profile *new, const tf_profile *old, GPtrArray *warnings,
                       GError **error)
{
    g_autoptr(tf_sides) sides = g_new0(tf_sides, 1);
    sides->of[TF_NEW_SIDE].profile = new;
    sides->of[TF_OLD_SIDE].profile = old;
    struct tr_pairs processes, threads;
    tr_pairs_init(&processes, sizeof(struct tr_pair));
    tr_pairs_init(&threads, sizeof(struct tr_pair));
    for (int i = 0; i < TF_NSIDES; i++) {
        sides->of[i].selection = sides->of[i].profile->selection;
        sides->of[i].selection.left_out = NULL;
        find_partners(&sides->of[i], &processes, &threads);
        identify(&sides->of[i], new->tables);
    }
    sides->nprocess_pairs = processes.rows->len;
    sides->nthread_pairs = threads.rows->len;
    tr_pairs_clear(&processes);
    tr_pairs_clear(&threads);
    if (!check_programs(sides, error) || !check_logging(new, old, error))
        return NULL;
    warn_of_builds(new->tables, old->tables, warnings);
    return g_steal_pointer(&sides);
}

void tf_sides_free(tf_sides *sides)
{
    for (int i = 0; sides && i < TF_NSIDES; i++) {
        g_free(sides->of[i].process_pairs);
        g_free(sides->of[i].thread_pairs);
        g_free(sides->of[i].identities);
    }
    g_free(sides);
}

bool tf_sides_narrow(const tf_sides *sides, uint32_t pair, tf_sides *narrowed)
{
    *narrowed = *sides;
    for (struct tf_side *side = narrowed->of; side < narrowed->of + TF_NSIDES; side++) {
        uint32_t nthreads = side->profile->tables->threads->len, thread = 0;
        while (thread < nthreads && side->thread_pairs[thread] != pair)
            thread++;
        if (thread == nthreads)
            return false;
        side->selection.thread = thread;
    }
    return true;
}

bool tf_sides_differ_in_digests(const tf_sides *sides)
{
    g_autofree uint64_t *differences = g_new0(uint64_t, sides->nthread_pairs);
    for (const struct tf_side *side = sides->of; side < sides->of + TF_NSIDES; side++) {
        for (uint32_t thread = 0; thread < side->profile->tables->threads->len; thread++) {
            uint64_t digest;
            if (side->thread_pairs[thread] == TR_NONE)
                continue;
            if (!tr_trace_digest(side->profile->trace, thread, &digest))
                return false;
            differences[side->thread_pairs[thread]] ^= digest;
        }
    }
    for (uint32_t pair = 0; pair < sides->nthread_pairs; pair++)
        if (differences[pair])
            return true;
    return false;
}
