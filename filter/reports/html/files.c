/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The page's source files: the costliest whole, and of the others what listings quote. */
#include <inttypes.h>

#include "filter/base/ranking.h"
#include "filter/source/coverage.h"
#include "filter/source/source_text.h"
#include "parts.h"

#define MAX_FILES 50
#define MAX_LINES 100000

static void add_file(struct tf_html_side *side, const char *path, json_t *file)
{
    json_t *files = json_object_get(side->data, "files");
    json_object_set_new(file, "path", tf_cell_text(path));
    json_array_append_new(files, file);
    g_hash_table_insert(side->file_numbers, (void *)path, GSIZE_TO_POINTER(json_array_size(files)));
}

json_t *tf_html_quote(struct tf_html_side *side, uint32_t module, struct tf_line line)
{
    if (!line.file)
        return json_array();
    if (!g_hash_table_contains(side->file_numbers, line.file))
        add_file(side, line.file, json_pack("{s:{}}", "quotes"));
    size_t number = GPOINTER_TO_SIZE(g_hash_table_lookup(side->file_numbers, line.file)) - 1;
    json_t *quotes =
        json_object_get(json_array_get(json_object_get(side->data, "files"), number), "quotes");
    g_autofree char *key = quotes ? g_strdup_printf("%" PRIu32, line.number) : NULL;
    if (quotes && !json_object_get(quotes, key)) {
        const char *text =
            tf_source_line(tf_lister_text(side->lister, module, line.file), line.number);
        json_object_set_new(quotes, key, tf_cell_take(tf_source_printable(text ? text : "")));
    }
    return json_pack("[o, o]", tf_cell_count(number), tf_cell_count(line.number));
}

struct line_cost {
    struct tr_pair key; /* the file's quark, and the line */
    struct tf_measures cost;
};

static void sum_by_line(const struct tf_html_side *side, struct tr_pairs *sums)
{
    g_autofree struct tf_measures *costs = tf_ledger_by_insn(side->analysis->ledger, side->map);
    for (guint i = 0; i < side->map->list->len; i++) {
        const struct tf_merged_insn *merged = tf_merged_at(side->map->list, i);
        struct tf_line line =
            merged->count ? tf_merged_line(side->map, merged) : (struct tf_line){ 0 };
        if (!line.file)
            continue;
        uint32_t number = tr_pairs_number(sums, g_quark_from_string(line.file), line.number);
        tf_measures_add(&tr_pairs_row(sums, struct line_cost, number)->cost, &costs[i]);
    }
}

/* Its counts are [line, cost, executions, taken, not taken]. */
static json_t *describe_file(const struct tf_covered_file *file, const GPtrArray *text,
                             struct tr_pairs *sums)
{
    json_t *lines = json_array(), *counts = json_array();
    struct tf_measures total = { 0 };
    for (guint i = 0; i < text->len; i++)
        json_array_append_new(lines, tf_cell_take(tf_source_printable(text->pdata[i])));
    for (guint i = 0; i < file->lines->len; i++) {
        const struct tf_covered_line *line = tf_covered_line_at(file, i);
        struct tf_covered_branch sum = tf_covered_line_branches(line);
        uint32_t number = tr_pairs_number(sums, g_quark_from_string(file->path), line->number);
        struct tf_measures cost = tr_pairs_row(sums, struct line_cost, number)->cost;
        cost.of[TF_IN_INSNS] = line->instructions;
        tf_measures_add(&total, &cost);
        json_array_append_new(counts,
                              json_pack("[o, o, o, o, o]", tf_cell_count(line->number),
                                        tf_cell_measures(&cost), tf_cell_count(line->executions),
                                        tf_cell_count(sum.taken), tf_cell_count(sum.not_taken)));
    }
    total.of[TF_IN_INSNS] = file->instructions;
    return json_pack("{s:o, s:o, s:o}", "cost", tf_cell_measures(&total), "lines", lines, "counts",
                     counts);
}

static bool is_in_set(const char *path, void *set)
{
    return g_hash_table_contains(set, path);
}

/* The files in which something ran, and whose text is on this machine. */
static GArray *cover_files(tf_code_map *map)
{
    g_autoptr(GHashTable) wanted = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < map->list->len; i++) {
        const struct tf_merged_insn *merged = tf_merged_at(map->list, i);
        const char *file = merged->count ? tf_merged_line(map, merged).file : NULL;
        g_autofree char *found =
            file && g_hash_table_add(seen, (void *)file) ? tf_source_find(map, file) : NULL;
        if (found)
            g_hash_table_add(wanted, (void *)file);
    }
    return g_hash_table_size(wanted) ? tf_coverage_new(map, is_in_set, wanted)
                                     : g_array_new(FALSE, FALSE, 1);
}

void tf_html_add_files(struct tf_html_side *side)
{
    g_autoptr(GArray) files = cover_files(side->map);
    g_autoptr(GArray) ranking = tf_ranking_new();
    for (guint i = 0; i < files->len; i++)
        tf_ranking_add(
            ranking,
            (struct tf_rank){ .cost = tf_covered_file_at(files, i)->instructions, .item = i });
    tf_ranking_sort(ranking);
    struct tr_pairs sums;
    tr_pairs_init(&sums, sizeof(struct line_cost));
    sum_by_line(side, &sums);
    json_object_set_new(side->data, "files", json_array());
    for (size_t i = 0, nlines = 0; i < MIN(ranking->len, MAX_FILES) && nlines < MAX_LINES; i++) {
        const struct tf_covered_file *file =
            tf_covered_file_at(files, tf_rank_at(ranking, i)->item);
        const GPtrArray *text = tf_lister_text(side->lister, file->module, file->path);
        add_file(side, file->path, describe_file(file, text, &sums));
        nlines += text->len;
    }
    tr_pairs_clear(&sums);
}
