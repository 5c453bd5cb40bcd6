/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "source_text.h"

#include <string.h>
#include <sys/stat.h>

#include "common/text.h"
#include "settings.h"

#define TAB_WIDTH 8

char *tf_source_find_under(const char *directory, const char *file)
{
    for (const char *tail = file; directory && tail; tail = strchr(tail + 1, '/')) {
        g_autofree char *path = g_build_filename(directory, tail, NULL);
        if (g_file_test(path, G_FILE_TEST_IS_REGULAR))
            return g_steal_pointer(&path);
    }
    return g_file_test(file, G_FILE_TEST_IS_REGULAR) ? g_strdup(file) : NULL;
}

char *tf_source_find(const tf_code_map *map, const char *file)
{
    return tf_source_find_under(tf_code_settings(map->profile->options)->source_dir, file);
}

bool tf_source_is_newer(tf_sources *sources, uint32_t module, const char *path)
{
    const tf_elf_file *built = tf_sources_build(sources, module)->symbols;
    struct stat status;
    return built && stat(path, &status) == 0 && tf_modified_ns(&status) > built->modified_ns;
}

GPtrArray *tf_source_lines(const char *path)
{
    GPtrArray *lines = g_ptr_array_new_with_free_func(g_free);
    g_autofree char *text = NULL;
    size_t nbytes;
    if (!path || !g_file_get_contents(path, &text, &nbytes, NULL))
        return lines;
    const char *start = text + (g_str_has_prefix(text, "\xef\xbb\xbf") ? 3 : 0);
    for (const char *end; start < text + nbytes; start = end + 1) {
        end = memchr(start, '\n', text + nbytes - start);
        end = end ? end : text + nbytes;
        g_ptr_array_add(lines, g_strndup(start, end - start - (end > start && end[-1] == '\r')));
    }
    return lines;
}

GPtrArray *tf_source_read(tf_code_map *map, uint32_t module, const char *path)
{
    if (path && tf_source_is_newer(map->sources, module, path))
        tf_sources_warn(map->sources, "%s is newer than %s, so its lines may have moved", path,
                        tf_sources_build(map->sources, module)->symbols->path);
    return tf_source_lines(path);
}

char *tf_source_printable(const char *line)
{
    g_autoptr(GString) spaced = g_string_new(NULL);
    for (; *line; line++) {
        if (*line == '\t')
            g_string_append_printf(spaced, "%*s", TAB_WIDTH - (int)(spaced->len % TAB_WIDTH), "");
        else
            g_string_append_c(spaced, *line);
    }
    return tr_printable(spaced->str);
}
