/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Which code a name given to --annotate stands for. */
#include <string.h>

#include "annotate.h"
#include "common/demangle.h"
#include "filter/select/select.h"
#include "filter/source/flow.h"

struct subject_search {
    tf_code_map *map;
    const char *name;
    GArray *subjects;
};

static bool is_listed(const GArray *subjects, struct tf_extent extent)
{
    for (guint i = 0; i < subjects->len; i++) {
        const GArray *extents = g_array_index(subjects, struct tf_subject, i).extents;
        for (guint j = 0; j < extents->len; j++) {
            struct tf_extent other = g_array_index(extents, struct tf_extent, j);
            if (other.module == extent.module && other.low <= extent.low && extent.low < other.high)
                return true;
        }
    }
    return false;
}

static void add_symbol(struct subject_search *search, uint32_t module,
                       const struct tr_symbol *symbol)
{
    struct tf_extent extent = { module, symbol->address, symbol->address + symbol->nbytes };
    if (is_listed(search->subjects, extent))
        return;
    struct tf_subject subject = { tr_demangle(symbol->name),
                                  g_array_new(FALSE, FALSE, sizeof extent) };
    g_array_append_val(subject.extents, extent);
    g_array_append_val(search->subjects, subject);
}

/* By symbol: whether it, or a label in it, answers to the name. */
static bool *find_owners(const struct subject_search *search)
{
    const tf_profile *profile = search->map->profile;
    bool *named = g_new0(bool, profile->tables->symbols->len);
    for (uint32_t i = 0; i < profile->tables->symbols->len; i++) {
        uint32_t owner = tr_symbol_at(profile->tables, i)->owner;
        named[owner == TR_NONE ? i : owner] |= tf_symbol_answers_to(profile, i, search->name);
    }
    return named;
}

static void add_from_trace(struct subject_search *search, const bool *named, bool stubs)
{
    const struct tr_tables *tables = search->map->profile->tables;
    for (uint32_t i = 0; i < tables->symbols->len; i++) {
        const struct tr_symbol *symbol = tr_symbol_at(tables, i);
        if (named[i] && (symbol->kind == TR_SYMBOL_STUB) == stubs && !tf_symbol_is_slot(symbol))
            add_symbol(search, tf_first_module(search->map->profile->functions, symbol->module),
                       symbol);
    }
}

static GArray *file_functions(tf_code_map *map, uint32_t module)
{
    const tf_elf_file *file = tf_sources_build(map->sources, module)->symbols;
    return file ? tf_elf_file_functions(file) : g_array_new(FALSE, FALSE, sizeof(struct tr_symbol));
}

static void add_from_file(struct subject_search *search, uint32_t module)
{
    g_autoptr(GArray) symbols = file_functions(search->map, module);
    for (guint i = 0; i < symbols->len; i++) {
        const struct tr_symbol *symbol = &g_array_index(symbols, struct tr_symbol, i);
        g_autofree char *full = tr_demangle(symbol->name);
        if (tr_name_answers_to(symbol->name, full, search->name))
            add_symbol(search, module, symbol);
    }
}

/* Stripped code and assembly with bare labels: no symbol says where such a function ends. */
static bool needs_flow(const struct subject_search *search, const bool *named)
{
    const struct tr_tables *tables = search->map->profile->tables;
    g_autoptr(GHashTable) modules = g_hash_table_new(NULL, NULL);
    for (uint32_t i = 0; i < tables->symbols->len; i++)
        if (named[i])
            g_hash_table_add(modules, GUINT_TO_POINTER(tr_symbol_at(tables, i)->module));
    for (uint32_t i = 0; i < tables->symbols->len; i++) {
        const struct tr_symbol *symbol = tr_symbol_at(tables, i);
        if (symbol->kind == TR_SYMBOL_LABEL && symbol->owner == TR_NONE &&
            g_hash_table_contains(modules, GUINT_TO_POINTER(symbol->module)))
            return true;
    }
    return strstr(search->name, "0x") || strstr(search->name, "0X") || search->name[0] == '(';
}

static bool add_from_flow(struct subject_search *search, const bool *named, GError **error)
{
    struct tf_functions *functions = search->map->profile->functions;
    g_autoptr(tf_flow) flow = tf_flow_new(search->map, error);
    for (uint32_t i = 0; flow && i < functions->list->len; i++) {
        const struct tf_function *function = tf_function_at(functions, i);
        const char *name = tf_function_name(functions, i);
        bool answers = function->symbol == TR_NONE ? g_ascii_strcasecmp(name, search->name) == 0
                                                   : named[function->symbol] && !function->is_stub;
        if (answers && tf_flow_self(flow, i))
            g_array_append_vals(
                search->subjects,
                &(struct tf_subject){ g_strdup(name), tf_flow_extents(flow, i, true) }, 1);
    }
    return flow != NULL;
}

static void clear_subject(void *data)
{
    struct tf_subject *subject = data;
    g_free(subject->name);
    g_array_unref(subject->extents);
}

GArray *tf_find_subjects(tf_code_map *map, const char *name, GError **error)
{
    g_autoptr(GArray) subjects = g_array_new(FALSE, FALSE, sizeof(struct tf_subject));
    g_array_set_clear_func(subjects, clear_subject);
    struct subject_search search = { map, name, subjects };
    g_autofree bool *named = find_owners(&search);
    if (needs_flow(&search, named) && !add_from_flow(&search, named, error))
        return NULL;
    add_from_trace(&search, named, false);
    for (guint i = 0; i < map->modules->len && subjects->len == 0; i++)
        add_from_file(&search, g_array_index(map->modules, uint32_t, i));
    if (subjects->len == 0)
        add_from_trace(&search, named, true);
    return g_steal_pointer(&subjects);
}

void tf_list_function_names(tf_code_map *map, GPtrArray *names)
{
    const tf_profile *profile = map->profile;
    for (uint32_t i = 0; i < profile->tables->symbols->len; i++)
        if (tr_symbol_at(profile->tables, i)->owner == TR_NONE)
            g_ptr_array_add(names, g_strdup(tf_names_symbol(profile->names, i)));
    for (guint i = 0; i < map->modules->len; i++) {
        g_autoptr(GArray) symbols = file_functions(map, g_array_index(map->modules, uint32_t, i));
        for (guint j = 0; j < symbols->len; j++)
            g_ptr_array_add(names, tr_demangle(g_array_index(symbols, struct tr_symbol, j).name));
    }
}
