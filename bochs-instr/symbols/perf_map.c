/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "perf_map.h"

#include <string.h>

#include "common/number.h"
#include "libtrace/format/anonymous_code.h"

#define MAX_LINE_NBYTES 16384
#define BLANKS " \t"

struct tb_perf_map {
    struct tr_writer *writer;
    struct tr_array *anonymous_code;
    uint32_t pid;
    GString *line;
};

struct tb_perf_map *tb_perf_map_new(struct tr_writer *writer)
{
    struct tr_array *anonymous_code = tr_anonymous_code_index(tr_writer_tables(writer), true);
    struct tb_perf_map map = { writer, anonymous_code, 0, g_string_new(NULL) };
    return g_memdup2(&map, sizeof map);
}

static bool take_number(const char **rest, uint64_t *number)
{
    size_t length = strcspn(*rest, BLANKS);
    g_autofree char *word = g_strndup(*rest, length);
    *rest += length + strspn(*rest + length, BLANKS);
    return tr_parse_address(word, number);
}

static void end_line(struct tb_perf_map *map)
{
    struct tr_symbol symbol = {
        .module = TR_NONE, .owner = TR_NONE, .name = g_strstrip(map->line->str), .pid = map->pid
    };
    if (take_number(&symbol.name, &symbol.address) && take_number(&symbol.name, &symbol.nbytes) &&
        *symbol.name && symbol.nbytes <= UINT64_MAX - symbol.address &&
        tr_anonymous_code_is_covered(map->anonymous_code, &symbol))
        tr_writer_symbol(map->writer, &symbol);
    g_string_truncate(map->line, 0);
}

void tb_perf_map_add(struct tb_perf_map *map, uint32_t pid, const char *text, size_t nbytes)
{
    if (pid != map->pid)
        end_line(map);
    map->pid = pid;
    for (size_t i = 0; i < nbytes; i++)
        if (text[i] == '\n')
            end_line(map);
        else if (map->line->len < MAX_LINE_NBYTES)
            g_string_append_c(map->line, text[i]);
}

void tb_perf_map_finish(struct tb_perf_map *map)
{
    end_line(map);
    g_string_free(map->line, TRUE);
    tr_array_free(map->anonymous_code);
    g_free(map);
}
