/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The tracefile format of geninfo(1). */
#include <inttypes.h>
#include <string.h>

#include "common/text.h"
#include "filter/base/ranking.h"
#include "filter/names/traits.h"
#include "filter/select/select.h"
#include "filter/source/coverage.h"
#include "filter/source/source_text.h"
#include "reports.h"

struct lcov_function {
    struct tf_line line;
    const char *name;
    uint64_t calls;
};

/* A function's first instruction may also head a loop. */
static uint64_t count_calls(tf_code_map *map, uint32_t module, const struct tr_symbol *symbol)
{
    g_autoptr(GArray) code = g_array_new(FALSE, FALSE, sizeof(struct tf_merged_insn));
    tf_code_map_read(
        map, (struct tf_extent){ module, symbol->address, symbol->address + symbol->nbytes }, code);
    uint64_t reached = 0, looped = 0, target;
    for (guint i = 0; i < code->len; i++) {
        const struct tf_merged_insn *merged = tf_merged_at(code, i);
        bool jumps = merged->insn.kind == TR_INSN_JUMP;
        reached += merged->address == symbol->address ? merged->count : 0;
        if ((jumps || merged->taken) && tf_insn_target(&merged->insn, merged->address, &target) &&
            target == symbol->address)
            looped += jumps ? merged->count : merged->taken;
    }
    return reached - MIN(looped, reached);
}

static void add_functions(tf_code_map *map, uint32_t module, GArray *functions)
{
    const struct tf_build *build = tf_sources_build(map->sources, module);
    g_autoptr(GArray) symbols = build->debug_info ? tf_elf_file_functions(build->symbols) : NULL;
    for (guint i = 0; symbols && i < symbols->len; i++) {
        const struct tr_symbol *symbol = &g_array_index(symbols, struct tr_symbol, i);
        struct lcov_function function = { tf_sources_outer_line(map->sources, module,
                                                                symbol->address),
                                          symbol->name, count_calls(map, module, symbol) };
        if (function.line.file && !tf_fragment_suffix(symbol->name))
            g_array_append_val(functions, function);
    }
}

static int by_file_then_name(const void *left, const void *right)
{
    const struct lcov_function *a = left, *b = right;
    return a->line.file != b->line.file ? strcmp(a->line.file, b->line.file)
                                        : strcmp(a->name, b->name);
}

/* A static function in a header has a copy in each unit, and lcov knows it by its name alone. */
static GArray *find_functions(tf_code_map *map)
{
    GArray *array = g_array_new(FALSE, FALSE, sizeof(struct lcov_function));
    for (guint i = 0; i < map->modules->len; i++)
        add_functions(map, g_array_index(map->modules, uint32_t, i), array);
    g_array_sort(array, by_file_then_name);
    struct lcov_function *functions = (struct lcov_function *)array->data;
    guint nkept = 0;
    for (guint i = 0; i < array->len; i++) {
        if (nkept && by_file_then_name(&functions[nkept - 1], &functions[i]) == 0)
            functions[nkept - 1].calls += functions[i].calls;
        else
            functions[nkept++] = functions[i];
    }
    return g_array_set_size(array, nkept);
}

/* Files come in order, and `next` moves through the functions with them. */
static void write_functions(const GArray *functions, guint *next, const char *path, FILE *out)
{
    unsigned nfound = 0, nhit = 0;
    for (; *next < functions->len; ++*next) {
        const struct lcov_function *function =
            &g_array_index(functions, struct lcov_function, *next);
        if (strcmp(function->line.file, path) > 0)
            break;
        if (function->line.file != path)
            continue;
        g_autofree char *name = g_strdelimit(tr_printable(function->name), ",", '_');
        fprintf(out, "FN:%" PRIu32 ",%s\nFNDA:%" PRIu64 ",%s\n", function->line.number, name,
                function->calls, name);
        nfound++;
        nhit += function->calls > 0;
    }
    fprintf(out, "FNF:%u\nFNH:%u\n", nfound, nhit);
}

static void write_branch(uint32_t line, guint index, struct tf_covered_branch branch, FILE *out)
{
    const uint64_t ways[] = { branch.not_taken, branch.taken };
    for (size_t way = 0; way < G_N_ELEMENTS(ways); way++) {
        fprintf(out, "BRDA:%" PRIu32 ",%u,%zu,", line, index, way);
        if (branch.taken || branch.not_taken)
            fprintf(out, "%" PRIu64 "\n", ways[way]);
        else
            fputs("-\n", out);
    }
}

static void write_branches(const struct tf_covered_file *file, FILE *out)
{
    unsigned nfound = 0, nhit = 0;
    for (guint i = 0; i < file->lines->len; i++) {
        const struct tf_covered_line *line = tf_covered_line_at(file, i);
        for (guint j = 0; line->branches && j < line->branches->len; j++) {
            struct tf_covered_branch branch =
                g_array_index(line->branches, struct tf_covered_branch, j);
            write_branch(line->number, j, branch, out);
            nfound += 2;
            nhit += (branch.taken > 0) + (branch.not_taken > 0);
        }
    }
    fprintf(out, "BRF:%u\nBRH:%u\n", nfound, nhit);
}

static void write_lines(const struct tf_covered_file *file, FILE *out)
{
    unsigned nhit = 0;
    for (guint i = 0; i < file->lines->len; i++) {
        const struct tf_covered_line *line = tf_covered_line_at(file, i);
        fprintf(out, "DA:%" PRIu32 ",%" PRIu64 "\n", line->number, line->executions);
        nhit += line->executions > 0;
    }
    fprintf(out, "LF:%u\nLH:%u\n", file->lines->len, nhit);
}

static void write_files(tf_code_map *map, const GArray *files, FILE *out)
{
    g_autoptr(GArray) functions = find_functions(map);
    guint next_function = 0;
    for (guint i = 0; i < files->len; i++) {
        const struct tf_covered_file *file = tf_covered_file_at(files, i);
        g_autofree char *found = tf_source_find(map, file->path);
        g_autofree char *full = found ? g_canonicalize_filename(found, NULL) : g_strdup(file->path);
        fprintf(out, "TN:\nSF:%s\n", g_strdelimit(full, "\r\n", '?'));
        write_functions(functions, &next_function, file->path, out);
        write_branches(file, out);
        write_lines(file, out);
        fputs("end_of_record\n", out);
    }
}

struct source_search {
    const tf_code_map *map;
    unsigned nmissing;
};

static bool is_here(const char *path, void *data)
{
    struct source_search *search = data;
    g_autofree char *found = tf_source_find(search->map, path);
    search->nmissing += !found;
    return found != NULL;
}

static bool is_any(const char *path G_GNUC_UNUSED, void *data G_GNUC_UNUSED)
{
    return true;
}

/* Nobody asks for the C library's coverage by installing its debug files. */
static void drop_packaged_libraries(tf_code_map *map)
{
    g_autofree bool *is_program = tf_find_programs(map->profile->tables);
    for (guint i = map->modules->len; i-- > 0 && map->modules->len > 1;) {
        uint32_t module = g_array_index(map->modules, uint32_t, i);
        const tf_elf_file *file = tf_sources_build(map->sources, module)->symbols;
        if (!is_program[module] && file &&
            (file->is_fetched || g_str_has_prefix(file->path, TF_DEBUG_ROOT "/")))
            g_array_remove_index(map->modules, i);
    }
}

/* genhtml stops at a file that it cannot read. */
static GArray *choose_files(tf_code_map *map)
{
    struct source_search search = { map, 0 };
    g_autoptr(GArray) files = tf_coverage_new(map, is_here, &search);
    if (files->len == 0)
        return tf_coverage_new(map, is_any, NULL);
    if (search.nmissing)
        tf_sources_warn(map->sources,
                        "source files left out since they were not found: %u; see --source-dir",
                        search.nmissing);
    return g_steal_pointer(&files);
}

bool tf_export_lcov(const tf_profile *profile, const struct tf_output *output, GError **error)
{
    g_autoptr(tf_code_map) map = tf_code_map_new(profile, error);
    if (!map)
        return false;
    drop_packaged_libraries(map);
    g_autoptr(GArray) files = choose_files(map);
    if (files->len == 0)
        return tf_fail(error, "lcov needs source lines: the recorded build, made with -g");
    tf_warn_of_zeros(map);
    write_files(map, files, output->file);
    return true;
}
