/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include <inttypes.h>

#include "common/range.h"
#include "filter/base/suggest.h"
#include "select.h"

bool *tf_find_programs(const struct tr_tables *tables)
{
    g_autoptr(GHashTable) paths = g_hash_table_new(g_str_hash, g_str_equal);
    for (uint32_t exec = 0; exec < tables->execs->len; exec++)
        g_hash_table_add(paths, (char *)tr_exec_at(tables, exec)->program);
    bool *programs = g_new(bool, tables->modules->len);
    for (uint32_t module = 0; module < tables->modules->len; module++)
        programs[module] = g_hash_table_contains(paths, tr_module_at(tables, module)->path);
    return programs;
}

/* These add instructions to `code`, and return whether they found any. */
static bool add_modules(const struct tr_tables *tables, const bool *modules, bool *code)
{
    bool found = false;
    for (uint32_t insn = 0; insn < tables->insns->len; insn++) {
        uint32_t module = tr_insn_at(tables, insn)->module;
        if (module != TR_NONE && modules[module])
            found = code[insn] = true;
    }
    return found;
}

static bool add_library(const struct tr_tables *tables, const char *name, bool *code,
                        GError **error)
{
    g_autofree bool *modules = g_new(bool, tables->modules->len);
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (uint32_t module = 0; module < tables->modules->len; module++) {
        modules[module] = tr_library_matches(name, tr_module_at(tables, module)->path);
        if (tf_module_name(tables, module))
            g_ptr_array_add(names, (char *)tf_module_name(tables, module));
    }
    if (add_modules(tables, modules, code))
        return true;
    g_autofree char *near = tf_suggest(name, names);
    return tf_fail(error, "no code of a module named '%s' was logged%s", name,
                   *near ? near : "; trrecord --range all logs libraries too");
}

static bool add_addresses(const struct tr_tables *tables, const struct tr_range *range, bool *code)
{
    bool found = false;
    for (uint32_t number = 0; number < tables->insns->len; number++) {
        const struct tr_insn *insn = tr_insn_at(tables, number);
        uint64_t shown = tf_insn_address(tables, insn);
        if ((shown >= range->low && shown < range->high) ||
            (insn->vaddr >= range->low && insn->vaddr < range->high))
            found = code[number] = true;
    }
    return found;
}

static bool add_range(const struct tr_tables *tables, const struct tr_range *range, bool *code,
                      GError **error)
{
    if (range->kind == TR_RANGE_LIBRARY)
        return add_library(tables, range->library, code, error);
    if (range->kind == TR_RANGE_ADDRESSES)
        return add_addresses(tables, range, code) ||
               tf_fail(error, "no code in 0x%" PRIx64 "-0x%" PRIx64 " was logged", range->low,
                       range->high);
    g_autofree bool *programs = tf_find_programs(tables);
    return add_modules(tables, programs, code) ||
           tf_fail(error, "none of the program's own code was logged");
}

static void intersect(tf_profile *profile, const bool *code)
{
    struct tf_selection *selection = &profile->selection;
    uint32_t ninsns = profile->tables->insns->len;
    if (!selection->code)
        selection->code = g_memdup2(code, ninsns);
    for (uint32_t insn = 0; insn < ninsns; insn++)
        selection->code[insn] &= code[insn];
}

bool tf_select_modules(tf_profile *profile, const GPtrArray *names, GError **error)
{
    g_autofree bool *code = g_new0(bool, profile->tables->insns->len);
    for (guint i = 0; i < names->len; i++) {
        if (!add_library(profile->tables, names->pdata[i], code, error))
            return false;
        tf_selection_describe(&profile->selection, "--module %s", (char *)names->pdata[i]);
    }
    intersect(profile, code);
    return true;
}

bool tf_select_ranges(tf_profile *profile, const GPtrArray *ranges, GError **error)
{
    g_autofree bool *code = g_new0(bool, profile->tables->insns->len);
    bool all = false;
    for (guint i = 0; i < ranges->len; i++) {
        struct tr_range range;
        tr_range_parse(ranges->pdata[i], &range);
        if (range.kind == TR_RANGE_ALL)
            all = true;
        else if (!add_range(profile->tables, &range, code, error))
            return false;
    }
    if (all)
        return true;
    for (guint i = 0; i < ranges->len; i++)
        tf_selection_describe(&profile->selection, "--range %s", (char *)ranges->pdata[i]);
    intersect(profile, code);
    return true;
}
