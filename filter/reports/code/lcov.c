/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The tracefile format of geninfo(1). */
#include <string.h>

#include "filter/select/select.h"
#include "filter/source/source_text.h"
#include "lcov_record.h"
#include "reports.h"

/* Files come in order, and `next` moves through the functions with them. */
static GArray *functions_of_file(const GArray *all, guint *next, const char *path)
{
    GArray *functions = g_array_new(FALSE, FALSE, sizeof(struct tf_covered_function));
    for (; *next < all->len; ++*next) {
        const struct tf_covered_function *function =
            &g_array_index(all, struct tf_covered_function, *next);
        if (strcmp(function->line.file, path) > 0)
            break;
        if (function->line.file == path)
            g_array_append_vals(functions, function, 1);
    }
    return functions;
}

/* genhtml 2 stops at a line that the file does not have. */
static uint32_t last_line_of(tf_code_map *map, const struct tf_covered_file *file,
                             const char *found)
{
    g_autoptr(GPtrArray) text = tf_source_read(map, file->module, found);
    if (tf_covered_line_at(file, file->lines->len - 1)->number > text->len)
        tf_sources_warn(map->sources, "%s has only %u lines, so the code of later ones is left out",
                        found, text->len);
    return text->len;
}

static void write_files(tf_code_map *map, const GArray *files, FILE *out)
{
    g_autoptr(GArray) all = tf_function_coverage_new(map);
    guint next_function = 0;
    for (guint i = 0; i < files->len; i++) {
        const struct tf_covered_file *file = tf_covered_file_at(files, i);
        g_autoptr(GArray) functions = functions_of_file(all, &next_function, file->path);
        g_autofree char *found = tf_source_find(map, file->path);
        g_autofree char *full = found ? g_canonicalize_filename(found, NULL) : g_strdup(file->path);
        tf_lcov_write_record(full, file, functions,
                             found ? last_line_of(map, file, found) : UINT32_MAX, out);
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
