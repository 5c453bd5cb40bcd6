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

struct function {
    struct tf_line line;
    const char *name;
    uint64_t entries;
};

/* A function's first instruction may also head a loop. */
static uint64_t count_entries(tf_sites *sites, uint32_t module, const struct tr_symbol *symbol)
{
    g_autoptr(GArray) code = g_array_new(FALSE, FALSE, sizeof(struct tf_site));
    tf_sites_read(sites,
                  (struct tf_extent){ module, symbol->address, symbol->address + symbol->nbytes },
                  code);
    uint64_t reached = 0, looped = 0, target;
    for (guint i = 0; i < code->len; i++) {
        const struct tf_site *site = tf_site_at(code, i);
        bool jumps = site->insn.kind == TR_INSN_JUMP;
        reached += site->address == symbol->address ? site->count : 0;
        if ((jumps || site->taken) && tf_insn_target(&site->insn, site->address, &target) &&
            target == symbol->address)
            looped += jumps ? site->count : site->taken;
    }
    return reached - MIN(looped, reached);
}

static void add_functions(tf_sites *sites, uint32_t module, GArray *functions)
{
    const struct tf_build *build = tf_sources_build(sites->sources, module);
    g_autoptr(GArray) symbols = build->debug_info ? tf_elf_file_functions(build->symbols) : NULL;
    for (guint i = 0; symbols && i < symbols->len; i++) {
        const struct tr_symbol *symbol = &g_array_index(symbols, struct tr_symbol, i);
        struct function function = { tf_sources_outer_line(sites->sources, module, symbol->address),
                                     symbol->name, count_entries(sites, module, symbol) };
        if (function.line.file && !strstr(symbol->name, ".cold"))
            g_array_append_val(functions, function);
    }
}

static int by_file_then_name(const void *left, const void *right)
{
    const struct function *a = left, *b = right;
    return a->line.file != b->line.file ? strcmp(a->line.file, b->line.file)
                                        : strcmp(a->name, b->name);
}

/* A static function in a header has a copy in each unit, and lcov knows it by its name alone. */
static GArray *find_functions(tf_sites *sites)
{
    GArray *array = g_array_new(FALSE, FALSE, sizeof(struct function));
    for (guint i = 0; i < sites->modules->len; i++)
        add_functions(sites, g_array_index(sites->modules, uint32_t, i), array);
    g_array_sort(array, by_file_then_name);
    struct function *functions = (struct function *)array->data;
    guint nkept = 0;
    for (guint i = 0; i < array->len; i++) {
        if (nkept && by_file_then_name(&functions[nkept - 1], &functions[i]) == 0)
            functions[nkept - 1].entries += functions[i].entries;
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
        const struct function *function = &g_array_index(functions, struct function, *next);
        if (strcmp(function->line.file, path) > 0)
            break;
        if (function->line.file != path)
            continue;
        g_autofree char *name = g_strdelimit(tr_printable(function->name), ",", '_');
        fprintf(out, "FN:%" PRIu32 ",%s\nFNDA:%" PRIu64 ",%s\n", function->line.number, name,
                function->entries, name);
        nfound++;
        nhit += function->entries > 0;
    }
    fprintf(out, "FNF:%u\nFNH:%u\n", nfound, nhit);
}

static void write_branch(uint32_t line, guint basic_block, struct tf_covered_branch branch,
                         FILE *out)
{
    const uint64_t ways[] = { branch.not_taken, branch.taken };
    for (size_t way = 0; way < G_N_ELEMENTS(ways); way++) {
        fprintf(out, "BRDA:%" PRIu32 ",%u,%zu,", line, basic_block, way);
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

static void write_files(tf_sites *sites, const GArray *files, FILE *out)
{
    g_autoptr(GArray) functions = find_functions(sites);
    guint next_function = 0;
    for (guint i = 0; i < files->len; i++) {
        const struct tf_covered_file *file = tf_covered_file_at(files, i);
        g_autofree char *found = tf_source_find(sites, file->path);
        g_autofree char *full = found ? g_canonicalize_filename(found, NULL) : g_strdup(file->path);
        fprintf(out, "TN:\nSF:%s\n", g_strdelimit(full, "\r\n", '?'));
        write_functions(functions, &next_function, file->path, out);
        write_branches(file, out);
        write_lines(file, out);
        fputs("end_of_record\n", out);
    }
}

struct search {
    const tf_sites *sites;
    unsigned nmissing;
};

static bool is_here(const char *path, void *data)
{
    struct search *search = data;
    g_autofree char *found = tf_source_find(search->sites, path);
    search->nmissing += !found;
    return found != NULL;
}

static bool is_any(const char *path G_GNUC_UNUSED, void *data G_GNUC_UNUSED)
{
    return true;
}

/* Nobody asks for the C library's coverage by installing its debug files. */
static void drop_packaged_libraries(tf_sites *sites)
{
    g_autofree bool *is_program = tf_find_programs(sites->profile->tables);
    for (guint i = sites->modules->len; i-- > 0 && sites->modules->len > 1;) {
        uint32_t module = g_array_index(sites->modules, uint32_t, i);
        const tf_elf_file *file = tf_sources_build(sites->sources, module)->symbols;
        if (!is_program[module] && file && g_str_has_prefix(file->path, TF_DEBUG_ROOT "/"))
            g_array_remove_index(sites->modules, i);
    }
}

/* genhtml stops at a file that it cannot read. */
static GArray *choose_files(tf_sites *sites)
{
    struct search search = { sites, 0 };
    g_autoptr(GArray) files = tf_coverage_new(sites, is_here, &search);
    if (files->len == 0)
        return tf_coverage_new(sites, is_any, NULL);
    if (search.nmissing)
        tf_sources_warn(sites->sources,
                        "source files left out since they were not found: %u; see --source-dir",
                        search.nmissing);
    return g_steal_pointer(&files);
}

bool tf_export_lcov(const tf_profile *profile, const struct tf_output *output, GError **error)
{
    g_autoptr(tf_sites) sites = tf_sites_new(profile, error);
    if (!sites)
        return false;
    drop_packaged_libraries(sites);
    g_autoptr(GArray) files = choose_files(sites);
    if (files->len == 0)
        return tf_fail(error, "lcov needs source lines: the recorded build, made with -g");
    tf_sites_doubt_zeros(sites);
    write_files(sites, files, output->file);
    return true;
}
