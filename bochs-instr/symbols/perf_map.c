/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "perf_map.h"

#include <string.h>

#include "common/number.h"

#define MAX_LINE_NBYTES 16384
#define BLANKS " \t"

struct orphan {
    uint32_t pid;
    uint64_t vaddr;
};

struct tb_perf_map {
    struct tr_writer *writer;
    GArray *orphans; /* the instructions that lie in no file, sorted */
    uint32_t pid;
    GString *line;
};

static int compare_orphans(const void *left, const void *right)
{
    const struct orphan *a = left, *b = right;
    return a->pid != b->pid ? (a->pid > b->pid) - (a->pid < b->pid)
                            : (a->vaddr > b->vaddr) - (a->vaddr < b->vaddr);
}

struct tb_perf_map *tb_perf_map_new(struct tr_writer *writer)
{
    const struct tr_tables *t = tr_writer_tables(writer);
    GArray *orphans = g_array_new(FALSE, FALSE, sizeof(struct orphan));
    for (uint32_t i = 0; i < t->insns->len; i++) {
        const struct tr_insn *insn = tr_insn_at(t, i);
        struct orphan orphan = { tr_process_at(t, insn->process)->pid, insn->vaddr };
        if (insn->module == TR_NONE)
            g_array_append_val(orphans, orphan);
    }
    g_array_sort(orphans, compare_orphans);
    struct tb_perf_map map = { writer, orphans, 0, g_string_new(NULL) };
    return g_memdup2(&map, sizeof map);
}

static bool covers_orphan(const GArray *orphans, const struct tr_symbol *symbol)
{
    const struct orphan *all = (const void *)orphans->data,
                        start = { symbol->pid, symbol->address };
    unsigned low = 0, high = orphans->len;
    while (low < high) {
        unsigned middle = low + (high - low) / 2;
        if (compare_orphans(&all[middle], &start) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low < orphans->len && all[low].pid == symbol->pid &&
           all[low].vaddr - symbol->address < symbol->nbytes;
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
        covers_orphan(map->orphans, &symbol))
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
    g_array_unref(map->orphans);
    g_free(map);
}
