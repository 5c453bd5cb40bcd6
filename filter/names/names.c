/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "names.h"

#include <inttypes.h>
#include <string.h>

#include "common/demangle.h"

struct tf_names {
    const struct tr_tables *tables;
    char **demangled; /* by symbol, filled on demand */
};

struct tf_names *tf_names_new(const struct tr_tables *tables)
{
    struct tf_names *names = g_new(struct tf_names, 1);
    names->tables = tables;
    names->demangled = g_new0(char *, tables->symbols->len);
    return names;
}

void tf_names_free(struct tf_names *names)
{
    if (!names)
        return;
    for (uint32_t symbol = 0; symbol < names->tables->symbols->len; symbol++)
        g_free(names->demangled[symbol]);
    g_free(names->demangled);
    g_free(names);
}

uint32_t tf_insn_symbol(const struct tf_names *names, uint32_t insn)
{
    return tr_insn_at(names->tables, insn)->symbol;
}

const char *tf_names_symbol(struct tf_names *names, uint32_t symbol)
{
    if (symbol == TR_NONE)
        return NULL;
    if (!names->demangled[symbol])
        names->demangled[symbol] = tr_demangle(tr_symbol_at(names->tables, symbol)->name);
    return names->demangled[symbol];
}

char *tf_insn_location(struct tf_names *names, uint32_t insn)
{
    const struct tr_tables *tables = names->tables;
    uint32_t owner = tf_insn_symbol(names, insn);
    if (owner == TR_NONE)
        return NULL;
    const char *name = tf_names_symbol(names, owner);
    uint64_t offset =
        tf_insn_address(tables, tr_insn_at(tables, insn)) - tr_symbol_at(tables, owner)->address;
    return offset ? g_strdup_printf("%s+0x%" PRIx64, name, offset) : g_strdup(name);
}

const char *tf_base_name(const char *path)
{
    if (!path || !*path)
        return NULL;
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

const char *tf_module_name(const struct tr_tables *tables, uint32_t module)
{
    return module == TR_NONE ? NULL : tf_base_name(tr_module_at(tables, module)->path);
}

uint32_t *tf_find_first_modules(const struct tr_tables *tables)
{
    g_autoptr(GHashTable) firsts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    uint32_t *files = g_new(uint32_t, tables->modules->len);
    for (uint32_t number = 0; number < tables->modules->len; number++) {
        const struct tr_module *module = tr_module_at(tables, number);
        char *key = g_strjoin(" ", module->sha256, module->build_id, module->path, NULL);
        void *first;
        if (!g_hash_table_lookup_extended(firsts, key, NULL, &first))
            first = GUINT_TO_POINTER(number);
        g_hash_table_insert(firsts, key, first);
        files[number] = GPOINTER_TO_UINT(first);
    }
    return files;
}
