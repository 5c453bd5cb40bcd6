/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The instructions that FILE:LINE stands for as a place. */
#include "common/io.h"
#include "common/source_line.h"
#include "common/text.h"
#include "filter/base/suggest.h"
#include "filter/source/sources.h"
#include "select.h"

/* A row of a line table, in a file that answers to the name. */
struct start {
    struct tf_line_start row;
    uint32_t module; /* as tf_first_module() gives it */
    uint64_t copy;   /* as tf_debug_info_copy() gives it */
    bool is_chosen;
};

struct line_search {
    const tf_profile *profile;
    tf_sources *sources;
    const char *name;
    uint32_t number;
    GHashTable *answers; /* by path, of every file: whether it answers to the name */
    GArray *starts;      /* struct start: those of the line */
    uint32_t next;       /* the first later line that has code, or 0 */
    const char *problem; /* why a module's lines could not be read, or NULL */
    bool lacks_program;  /* that module is the program, whose file may be the one meant */
};

static bool answers(struct line_search *search, const char *path)
{
    void *answer;
    if (!g_hash_table_lookup_extended(search->answers, path, NULL, &answer)) {
        answer = GINT_TO_POINTER(tr_source_file_matches(search->name, path) ||
                                 tr_is_same_file(path, search->name));
        g_hash_table_insert(search->answers, (void *)path, answer);
    }
    return answer;
}

static void add_starts(struct line_search *search, uint32_t module)
{
    const struct tf_build *build = tf_sources_build(search->sources, module);
    if (!search->problem && tr_module_at(search->profile->tables, module)->path[0] != '[')
        search->problem = build->problem;
    g_autoptr(GArray) rows = build->debug_info ? tf_debug_info_starts(build->debug_info) : NULL;
    for (guint i = 0; rows && i < rows->len; i++) {
        struct tf_line_start row = g_array_index(rows, struct tf_line_start, i);
        if (!answers(search, row.line.file) || row.line.number < search->number)
            continue;
        if (row.line.number == search->number) {
            struct start start = { row, module,
                                   .copy = tf_debug_info_copy(build->debug_info, row.address) };
            g_array_append_val(search->starts, start);
        } else if (!search->next || row.line.number < search->next) {
            search->next = row.line.number;
        }
    }
}

static void add_modules(struct line_search *search, bool of_programs)
{
    const tf_profile *profile = search->profile;
    g_autofree bool *programs = tf_find_programs(profile->tables);
    for (uint32_t module = 0; module < profile->tables->modules->len; module++)
        if (tf_first_module(profile->functions, module) == module &&
            programs[module] == of_programs)
            add_starts(search, module);
}

static struct start *start_at(const struct line_search *search, guint index)
{
    return &g_array_index(search->starts, struct start, index);
}

/* An optimiser scatters a line's instructions, but marks where its statements begin. */
static void prefer_statements(struct line_search *search)
{
    bool has_statements = false;
    for (guint i = 0; i < search->starts->len; i++)
        has_statements |= start_at(search, i)->row.is_statement;
    for (guint i = search->starts->len; has_statements && i-- > 0;)
        if (!start_at(search, i)->row.is_statement)
            g_array_remove_index_fast(search->starts, i);
}

static char *key_of(uint32_t module, uint64_t number)
{
    return g_strdup_printf("%" PRIu32 " %" PRIx64, module, number);
}

/*
 * Of a function's or an inlined copy's starts, only the one that ran first stands for the line, so
 * that one pass is one occurrence. Instructions are numbered in the order of their first runs.
 */
static void choose_insns(struct line_search *search, const struct tf_counts *ran, GArray *found,
                         GPtrArray *paths)
{
    const tf_profile *profile = search->profile;
    g_autoptr(GHashTable) by_address = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) by_copy = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < search->starts->len; i++) {
        struct start *start = start_at(search, i);
        g_hash_table_insert(by_address, key_of(start->module, start->row.address), start);
    }
    for (guint i = 0; search->starts->len && i < ran->ran->len; i++) {
        uint32_t number = tf_counts_ran_at(ran, i);
        const struct tr_insn *insn = tr_insn_at(profile->tables, number);
        g_autofree char *address = key_of(tf_first_module(profile->functions, insn->module),
                                          tf_insn_address(profile->tables, insn));
        struct start *start = g_hash_table_lookup(by_address, address);
        if (!start)
            continue;
        start->is_chosen |= g_hash_table_add(by_copy, key_of(start->module, start->copy));
        if (start->is_chosen)
            g_array_append_val(found, number);
        if (!g_ptr_array_find(paths, start->row.line.file, NULL))
            g_ptr_array_add(paths, (char *)start->row.line.file);
    }
}

static bool fail_for_file(const struct line_search *search, GError **error)
{
    if (search->problem)
        return tf_fail(error, "no source file is named '%s': %s; --elf PATH names the right file",
                       search->name, search->problem);
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GList) paths =
        g_list_sort(g_hash_table_get_keys(search->answers), (GCompareFunc)strcmp);
    for (const GList *path = paths; path; path = path->next)
        g_ptr_array_add(names, g_path_get_basename(path->data));
    g_autofree char *near = tf_suggest(search->name, names);
    return tf_fail(error, "no source file is named '%s'%s", search->name,
                   *near ? near : "; its code must be logged, and built with -g");
}

static gboolean is_true(void *key G_GNUC_UNUSED, void *value, void *data G_GNUC_UNUSED)
{
    return value != NULL;
}

static bool has_file(const struct line_search *search)
{
    return g_hash_table_find(search->answers, is_true, NULL);
}

static bool fail_for_line(const struct line_search *search, GError **error)
{
    if (search->lacks_program && has_file(search))
        return tf_fail(error,
                       "only a library has a file named '%s': %s; --elf PATH names the right file",
                       search->name, search->problem);
    if (search->starts->len)
        return tf_fail(error, "'%s:%" PRIu32 "' was never reached", search->name, search->number);
    if (search->next)
        return tf_fail(error, "'%s:%" PRIu32 "' has no code; the next line that has is %" PRIu32,
                       search->name, search->number, search->next);
    if (has_file(search))
        return tf_fail(error, "'%s:%" PRIu32 "' has no code, nor has any later line", search->name,
                       search->number);
    return fail_for_file(search, error);
}

bool tf_find_line(const tf_profile *profile, const struct tf_counts *ran, const char *name,
                  uint32_t number, GArray *found, GError **error)
{
    g_autoptr(tf_sources) sources = tf_sources_new_quiet(profile);
    g_autoptr(GHashTable) answers = g_hash_table_new(NULL, NULL);
    g_autoptr(GArray) starts = g_array_new(FALSE, FALSE, sizeof(struct start));
    struct line_search search = { profile, sources, name, number, answers, .starts = starts };
    add_modules(&search, true);
    search.lacks_program = search.problem && !has_file(&search);
    if (!has_file(&search))
        add_modules(&search, false);
    prefer_statements(&search);
    g_autoptr(GPtrArray) paths = g_ptr_array_new();
    choose_insns(&search, ran, found, paths);
    if (paths->len <= 1)
        return paths->len || fail_for_line(&search, error);
    g_autofree char *list = tr_first_few(paths);
    return tf_fail(error, "several files are named '%s'; give more of the path: %s", name, list);
}
