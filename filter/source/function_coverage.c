/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "function_coverage.h"

#include <string.h>

#include "filter/base/ranking.h"
#include "filter/names/traits.h"

/* Some of a function's code: a symbol, or an inlined copy. */
struct copy {
    struct tf_covered_function function;
    uint64_t looped; /* jumps back to its entry, which may also head a loop */
    bool has_run;
};

/* What is known of one module. */
struct survey {
    tf_code_map *map;
    uint32_t module;
    struct tf_debug_info *info;
    GArray *copies, *code;
    GHashTable *symbols; /* by struct tf_source_function: its index in `copies`, plus 1 */
    GHashTable *inlined; /* the same, by struct tf_inlined */
};

static struct copy *copy_at(const GArray *copies, guint index)
{
    return &g_array_index(copies, struct copy, index);
}

static struct copy *find_copy(const struct survey *survey, GHashTable *table, const void *key)
{
    guint ordinal = GPOINTER_TO_UINT(g_hash_table_lookup(table, key));
    return ordinal ? copy_at(survey->copies, ordinal - 1) : NULL;
}

static void read_code(struct survey *survey, uint64_t low, uint64_t high)
{
    tf_code_map_read(survey->map, (struct tf_extent){ survey->module, low, high }, survey->code);
}

static uint64_t count_at(struct survey *survey, uint64_t address)
{
    uint64_t count = 0;
    read_code(survey, address, address + 1);
    for (guint i = 0; i < survey->code->len; i++)
        count += tf_merged_at(survey->code, i)->count;
    return count;
}

static void note_insn(struct copy *copy, uint64_t entry, const struct tf_merged_insn *merged)
{
    uint64_t target, jumps = merged->insn.kind == TR_INSN_JUMP ? merged->count : merged->taken;
    copy->has_run |= merged->count > 0;
    if (jumps && tf_insn_target(&merged->insn, merged->address, &target) && target == entry)
        copy->looped += jumps;
}

/* Without what a compiler adds for a clone or a part. */
static const char *source_name(const char *symbol)
{
    static const char *const suffixes[] = { ".part.", ".constprop.", ".isra.", ".lto_priv.",
                                            ".llvm." };
    const char *fragment = tr_fragment_suffix(symbol);
    g_autofree char *name = fragment ? g_strndup(symbol, fragment - symbol) : g_strdup(symbol);
    for (size_t i = 0; i < G_N_ELEMENTS(suffixes); i++) {
        char *suffix = strstr(name, suffixes[i]);
        if (suffix && g_ascii_isdigit(suffix[strlen(suffixes[i])]))
            *suffix = '\0';
    }
    return g_intern_string(name);
}

/* Reaching a part is no call of its function. */
static bool is_part(const char *symbol)
{
    const char *part = strstr(symbol, ".part.");
    return tr_fragment_suffix(symbol) || (part && g_ascii_isdigit(part[strlen(".part.")]));
}

static void add_symbol(struct survey *survey, const struct tr_symbol *symbol)
{
    const struct tf_source_function *source = tf_debug_info_function(survey->info, symbol->address);
    struct copy copy = { .function.name = source_name(symbol->name) };
    copy.function.line =
        source && source->line.file
            ? source->line
            : tf_sources_outer_line(survey->map->sources, survey->module, symbol->address);
    if (!copy.function.line.file)
        return;
    const struct copy *earlier = source ? find_copy(survey, survey->symbols, source) : NULL;
    if (!is_part(symbol->name))
        copy.function.calls = count_at(survey, symbol->address);
    else if (earlier)
        copy.function =
            (struct tf_covered_function){ earlier->function.line, earlier->function.name, 0 };
    else if (!source || !source->line.file)
        return;
    read_code(survey, symbol->address, symbol->address + symbol->nbytes);
    for (guint i = 0; i < survey->code->len; i++)
        note_insn(&copy, symbol->address, tf_merged_at(survey->code, i));
    g_array_append_val(survey->copies, copy);
    if (source && (!earlier || g_str_equal(copy.function.name, source->name)))
        g_hash_table_insert(survey->symbols, (void *)source, GUINT_TO_POINTER(survey->copies->len));
}

/* Parts come last, so that they find their function. */
static int by_part_then_address(const void *left, const void *right)
{
    const struct tr_symbol *a = left, *b = right;
    int order = tf_compare(is_part(a->name), is_part(b->name));
    return order ? order : tf_compare(a->address, b->address);
}

/* Of the names at one address, DWARF's is taken, or else the first. */
static void add_symbols(struct survey *survey, const tf_elf_file *file)
{
    g_autoptr(GArray) array = tf_elf_file_functions(file);
    g_array_sort(array, by_part_then_address);
    const struct tr_symbol *symbols = (const struct tr_symbol *)array->data;
    for (guint i = 0; i < array->len;) {
        const struct tr_symbol *chosen = &symbols[i];
        const struct tf_source_function *source =
            tf_debug_info_function(survey->info, chosen->address);
        for (; i < array->len && symbols[i].address == chosen->address; i++)
            if (source && g_str_equal(symbols[i].name, source->name))
                chosen = &symbols[i];
        add_symbol(survey, chosen);
    }
}

/* GCC splits a function, and may then inline the part again, as a call from its own first line. */
static bool is_rejoined(const struct survey *survey, const struct tf_inlined *inlined)
{
    return tf_line_equal(inlined->call, inlined->function->line) &&
           inlined->function == (inlined->outer
                                     ? inlined->outer->function
                                     : tf_debug_info_function(survey->info, inlined->entry));
}

static struct copy *inlined_copy(struct survey *survey, const struct tf_inlined *inlined)
{
    if (!g_hash_table_contains(survey->inlined, inlined)) {
        const struct copy *symbol = find_copy(survey, survey->symbols, inlined->function);
        struct copy copy = { .function = { inlined->function->line,
                                           g_intern_string(inlined->function->name) } };
        if (symbol)
            copy.function = symbol->function;
        copy.function.calls = is_rejoined(survey, inlined) ? 0 : count_at(survey, inlined->entry);
        g_array_append_val(survey->copies, copy);
        g_hash_table_insert(survey->inlined, (void *)inlined,
                            GUINT_TO_POINTER(survey->copies->len));
    }
    return find_copy(survey, survey->inlined, inlined);
}

static void add_inlined_copies(struct survey *survey)
{
    g_autoptr(GArray) ranges = tf_debug_info_ranges(survey->info);
    g_autoptr(GArray) code = g_array_new(FALSE, FALSE, sizeof(struct tf_merged_insn));
    for (guint i = 0; i < ranges->len; i++) {
        const struct tf_line_range *range = &g_array_index(ranges, struct tf_line_range, i);
        const struct tf_inlined *inlined = tf_debug_info_inlined(survey->info, range->low);
        if (inlined)
            tf_code_map_read(survey->map,
                             (struct tf_extent){ survey->module, range->low, range->high }, code);
        for (; inlined; inlined = inlined->outer) {
            struct copy *copy = inlined_copy(survey, inlined);
            for (guint j = 0; j < code->len; j++)
                note_insn(copy, inlined->entry, tf_merged_at(code, j));
        }
    }
}

static void add_module(tf_code_map *map, uint32_t module, GArray *copies)
{
    const struct tf_build *build = tf_sources_build(map->sources, module);
    if (!build->debug_info)
        return;
    g_autoptr(GArray) code = g_array_new(FALSE, FALSE, sizeof(struct tf_merged_insn));
    g_autoptr(GHashTable) symbols = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) inlined = g_hash_table_new(NULL, NULL);
    struct survey survey = { map, module, build->debug_info, copies, code, symbols, inlined };
    add_symbols(&survey, build->symbols);
    add_inlined_copies(&survey);
}

static int by_line_then_name(const void *left, const void *right)
{
    const struct tf_covered_function *a = left, *b = right;
    if (a->line.file != b->line.file)
        return g_strcmp0(a->line.file, b->line.file);
    return a->line.number != b->line.number ? tf_compare(a->line.number, b->line.number)
                                            : strcmp(a->name, b->name);
}

GArray *tf_function_coverage_new(tf_code_map *map)
{
    g_autoptr(GArray) copies = g_array_new(FALSE, FALSE, sizeof(struct copy));
    for (guint i = 0; i < map->modules->len; i++)
        add_module(map, g_array_index(map->modules, uint32_t, i), copies);
    g_array_sort(copies, by_line_then_name);
    GArray *functions = g_array_new(FALSE, FALSE, sizeof(struct tf_covered_function));
    for (guint i = 0; i < copies->len;) {
        struct tf_covered_function function = copy_at(copies, i)->function;
        bool has_run = false;
        for (function.calls = 0;
             i < copies->len && !by_line_then_name(copy_at(copies, i), &function); i++) {
            const struct copy *copy = copy_at(copies, i);
            if (copy->has_run)
                function.calls += copy->function.calls - MIN(copy->looped, copy->function.calls);
            has_run |= copy->has_run;
        }
        function.calls = MAX(function.calls, has_run);
        if (function.line.file)
            g_array_append_val(functions, function);
    }
    return functions;
}
