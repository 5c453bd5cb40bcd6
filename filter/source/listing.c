/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "listing.h"

#include <inttypes.h>

#include "common/demangle.h"
#include "filter/names/traits.h"
#include "source_text.h"

struct tf_lister {
    tf_code_map *map;
    GHashTable *labels;  /* by place_key(): a GPtrArray of names */
    GHashTable *modules; /* those whose file's functions are among the labels */
    GHashTable *texts;   /* by file */
};

static char *address_key(uint32_t module, uint64_t address)
{
    return g_strdup_printf("%" PRIu32 " %" PRIx64, module, address);
}

static GPtrArray *labels_at(const tf_lister *lister, uint32_t module, uint64_t address)
{
    g_autofree char *key = address_key(module, address);
    return g_hash_table_lookup(lister->labels, key);
}

static void add_label(tf_lister *lister, uint32_t module, const struct tr_symbol *symbol)
{
    GPtrArray *names = labels_at(lister, module, symbol->address);
    if (!names) {
        names = g_ptr_array_new_with_free_func(g_free);
        g_hash_table_insert(lister->labels, address_key(module, symbol->address), names);
    }
    g_autofree char *name = tr_demangle(symbol->name);
    if (!g_ptr_array_find_with_equal_func(names, name, g_str_equal, NULL))
        g_ptr_array_add(names, g_steal_pointer(&name));
}

/* The trace has no name for a function that never ran. */
static void add_file_functions(tf_lister *lister, uint32_t module)
{
    const tf_elf_file *file = tf_sources_build(lister->map->sources, module)->symbols;
    if (!file || !g_hash_table_add(lister->modules, GUINT_TO_POINTER(module)))
        return;
    g_autoptr(GArray) functions = tf_elf_file_functions(file);
    for (guint i = 0; i < functions->len; i++) {
        const struct tr_symbol *symbol = &g_array_index(functions, struct tr_symbol, i);
        if (!labels_at(lister, module, symbol->address))
            add_label(lister, module, symbol);
    }
}

static void free_array(void *array)
{
    g_ptr_array_unref(array);
}

tf_lister *tf_lister_new(tf_code_map *map)
{
    const struct tr_tables *tables = map->profile->tables;
    tf_lister *lister = g_new(tf_lister, 1);
    *lister = (tf_lister){ map, g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_array),
                           g_hash_table_new(NULL, NULL),
                           g_hash_table_new_full(NULL, NULL, NULL, free_array) };
    for (uint32_t i = 0; i < tables->symbols->len; i++)
        add_label(lister, tf_first_module(map->profile->functions, tr_symbol_at(tables, i)->module),
                  tr_symbol_at(tables, i));
    return lister;
}

void tf_lister_free(tf_lister *lister)
{
    if (!lister)
        return;
    g_hash_table_unref(lister->texts);
    g_hash_table_unref(lister->modules);
    g_hash_table_unref(lister->labels);
    g_free(lister);
}

static struct tf_listed describe(tf_lister *lister, const struct tf_merged_insn *merged,
                                 bool follows_gap)
{
    uint64_t target;
    const GPtrArray *names = tf_insn_target(&merged->insn, merged->address, &target)
                                 ? labels_at(lister, merged->module, target)
                                 : NULL;
    return (struct tf_listed){
        .merged = *merged,
        .line = tf_merged_line(lister->map, merged),
        .labels = labels_at(lister, merged->module, merged->address),
        .disassembly =
            tf_disassemble(lister->map->profile->disassembler, &merged->insn, merged->address),
        .target = names ? names->pdata[0] : NULL,
        .follows_gap = follows_gap,
    };
}

static void clear_listed(void *listed)
{
    g_free(((struct tf_listed *)listed)->disassembly);
}

GArray *tf_lister_list(tf_lister *lister, const GArray *extents)
{
    GArray *listing = g_array_new(FALSE, FALSE, sizeof(struct tf_listed));
    g_array_set_clear_func(listing, clear_listed);
    g_autoptr(GArray) code = g_array_new(FALSE, FALSE, sizeof(struct tf_merged_insn));
    uint64_t end = UINT64_MAX;
    for (guint i = 0; i < extents->len; i++) {
        struct tf_extent extent = g_array_index(extents, struct tf_extent, i);
        add_file_functions(lister, extent.module);
        tf_code_map_read(lister->map, extent, code);
        for (guint j = 0; j < code->len; j++) {
            const struct tf_merged_insn *merged = tf_merged_at(code, j);
            struct tf_listed listed = describe(lister, merged, merged->address > end);
            g_array_append_val(listing, listed);
            end = merged->address + merged->insn.nbytes;
        }
    }
    return listing;
}

const GPtrArray *tf_lister_text(tf_lister *lister, uint32_t module, const char *file)
{
    if (!g_hash_table_contains(lister->texts, file)) {
        g_autofree char *path = tf_source_find(lister->map, file);
        g_hash_table_insert(lister->texts, (void *)file, tf_source_read(lister->map, module, path));
    }
    return g_hash_table_lookup(lister->texts, file);
}
