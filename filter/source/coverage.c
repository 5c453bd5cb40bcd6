/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "coverage.h"

#include <string.h>

#include "filter/base/ranking.h"

/* Consecutive instructions of one line. */
struct line_part {
    struct tf_line_range range;
    uint32_t module;
    uint64_t copy;
};

struct file_filter {
    tf_file_test *wanted;
    void *data;
    GHashTable *answers;
};

static bool is_wanted(struct file_filter *filter, const char *path)
{
    void *answer;
    if (!g_hash_table_lookup_extended(filter->answers, path, NULL, &answer)) {
        answer = GINT_TO_POINTER(filter->wanted(path, filter->data));
        g_hash_table_insert(filter->answers, (void *)path, answer);
    }
    return answer;
}

static void add_parts(tf_code_map *map, uint32_t module, struct file_filter *filter, GArray *parts)
{
    struct tf_debug_info *info = tf_sources_build(map->sources, module)->debug_info;
    g_autoptr(GArray) ranges = info ? tf_debug_info_ranges(info) : NULL;
    for (guint i = 0; ranges && i < ranges->len; i++) {
        struct tf_line_range range = g_array_index(ranges, struct tf_line_range, i);
        if (!is_wanted(filter, range.line.file))
            continue;
        struct line_part part = { range, module, tf_debug_info_copy(info, range.low) };
        g_array_append_val(parts, part);
    }
}

static int by_line_then_copy(const void *left, const void *right)
{
    const struct line_part *a = left, *b = right;
    if (a->range.line.file != b->range.line.file)
        return strcmp(a->range.line.file, b->range.line.file);
    if (a->range.line.number != b->range.line.number)
        return tf_compare(a->range.line.number, b->range.line.number);
    return a->module != b->module ? tf_compare(a->module, b->module) : tf_compare(a->copy, b->copy);
}

static void clear_line(void *line)
{
    g_clear_pointer(&((struct tf_covered_line *)line)->branches, g_array_unref);
}

static void clear_file(void *file)
{
    g_array_unref(((struct tf_covered_file *)file)->lines);
}

/* Parts come in order, so a part's line is the last of the last file, or a new one. */
static struct tf_covered_line *line_for(GArray *files, const struct line_part *part)
{
    struct tf_line line = part->range.line;
    if (!files->len || tf_covered_file_at(files, files->len - 1)->path != line.file) {
        struct tf_covered_file file = { .path = line.file,
                                        .module = part->module,
                                        .lines = g_array_new(FALSE, FALSE,
                                                             sizeof(struct tf_covered_line)) };
        g_array_set_clear_func(file.lines, clear_line);
        g_array_append_val(files, file);
    }
    struct tf_covered_file *file = tf_covered_file_at(files, files->len - 1);
    if (!file->lines->len || tf_covered_line_at(file, file->lines->len - 1)->number != line.number)
        g_array_append_vals(file->lines, &(struct tf_covered_line){ .number = line.number }, 1);
    return tf_covered_line_at(file, file->lines->len - 1);
}

static void add_insn(struct tf_covered_line *line, const struct tf_merged_insn *merged,
                     uint64_t *busiest)
{
    line->instructions += merged->count;
    if (merged->count > *busiest) {
        line->executions += merged->count - *busiest;
        *busiest = merged->count;
    }
    if (merged->insn.kind != TR_INSN_BRANCH)
        return;
    struct tf_covered_branch branch = { merged->taken, merged->count - merged->taken };
    if (!line->branches)
        line->branches = g_array_new(FALSE, FALSE, sizeof branch);
    g_array_append_val(line->branches, branch);
}

static GArray *fold_parts(tf_code_map *map, const GArray *parts)
{
    GArray *files = g_array_new(FALSE, FALSE, sizeof(struct tf_covered_file));
    g_array_set_clear_func(files, clear_file);
    g_autoptr(GArray) code = g_array_new(FALSE, FALSE, sizeof(struct tf_merged_insn));
    uint64_t busiest = 0;
    for (guint i = 0; i < parts->len; i++) {
        const struct line_part *part = &g_array_index(parts, struct line_part, i);
        if (i && by_line_then_copy(part - 1, part) != 0)
            busiest = 0;
        struct tf_covered_line *line = line_for(files, part);
        uint64_t before = line->instructions;
        tf_code_map_read(map, (struct tf_extent){ part->module, part->range.low, part->range.high },
                         code);
        for (guint j = 0; j < code->len; j++)
            if (tf_merged_line(map, tf_merged_at(code, j)).file)
                add_insn(line, tf_merged_at(code, j), &busiest);
        tf_covered_file_at(files, files->len - 1)->instructions += line->instructions - before;
    }
    return files;
}

GArray *tf_coverage_new(tf_code_map *map, tf_file_test *wanted, void *data)
{
    g_autoptr(GHashTable) answers = g_hash_table_new(NULL, NULL);
    g_autoptr(GArray) parts = g_array_new(FALSE, FALSE, sizeof(struct line_part));
    struct file_filter filter = { wanted, data, answers };
    for (guint i = 0; i < map->modules->len; i++)
        add_parts(map, g_array_index(map->modules, uint32_t, i), &filter, parts);
    g_array_sort(parts, by_line_then_copy);
    return fold_parts(map, parts);
}

struct tf_covered_branch tf_covered_line_branches(const struct tf_covered_line *line)
{
    struct tf_covered_branch sum = { 0 };
    for (guint i = 0; line->branches && i < line->branches->len; i++) {
        sum.taken += g_array_index(line->branches, struct tf_covered_branch, i).taken;
        sum.not_taken += g_array_index(line->branches, struct tf_covered_branch, i).not_taken;
    }
    return sum;
}
