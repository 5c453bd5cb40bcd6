/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "coverage.h"

#include <string.h>

#include "filter/base/ranking.h"

/* Consecutive instructions of one line. */
struct piece {
    struct tf_line_range range;
    uint32_t module;
    uint64_t copy;
};

struct choice {
    tf_file_test *wanted;
    void *data;
    GHashTable *answers;
};

static bool is_wanted(struct choice *choice, const char *path)
{
    void *answer;
    if (!g_hash_table_lookup_extended(choice->answers, path, NULL, &answer)) {
        answer = GINT_TO_POINTER(choice->wanted(path, choice->data));
        g_hash_table_insert(choice->answers, (void *)path, answer);
    }
    return answer;
}

static void add_pieces(tf_sites *sites, uint32_t module, struct choice *choice, GArray *pieces)
{
    struct tf_debug_info *info = tf_sources_build(sites->sources, module)->debug_info;
    g_autoptr(GArray) ranges = info ? tf_debug_info_ranges(info) : NULL;
    for (guint i = 0; ranges && i < ranges->len; i++) {
        struct tf_line_range range = g_array_index(ranges, struct tf_line_range, i);
        if (!is_wanted(choice, range.line.file))
            continue;
        struct piece piece = { range, module, tf_debug_info_copy(info, range.low) };
        g_array_append_val(pieces, piece);
    }
}

static int by_line_then_copy(const void *left, const void *right)
{
    const struct piece *a = left, *b = right;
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

/* Pieces come in order, so theirs is the last line of the last file, or a new one. */
static struct tf_covered_line *line_for(GArray *files, const struct piece *piece)
{
    struct tf_line line = piece->range.line;
    if (!files->len || tf_covered_file_at(files, files->len - 1)->path != line.file) {
        struct tf_covered_file file = { .path = line.file,
                                        .module = piece->module,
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

static void add_site(struct tf_covered_line *line, const struct tf_site *site, uint64_t *busiest)
{
    line->instructions += site->count;
    if (site->count > *busiest) {
        line->executions += site->count - *busiest;
        *busiest = site->count;
    }
    if (site->insn.kind != TR_INSN_BRANCH)
        return;
    struct tf_covered_branch branch = { site->taken, site->count - site->taken };
    if (!line->branches)
        line->branches = g_array_new(FALSE, FALSE, sizeof branch);
    g_array_append_val(line->branches, branch);
}

static GArray *fold_pieces(tf_sites *sites, const GArray *pieces)
{
    GArray *files = g_array_new(FALSE, FALSE, sizeof(struct tf_covered_file));
    g_array_set_clear_func(files, clear_file);
    g_autoptr(GArray) code = g_array_new(FALSE, FALSE, sizeof(struct tf_site));
    uint64_t busiest = 0;
    for (guint i = 0; i < pieces->len; i++) {
        const struct piece *piece = &g_array_index(pieces, struct piece, i);
        if (i && by_line_then_copy(piece - 1, piece) != 0)
            busiest = 0;
        struct tf_covered_line *line = line_for(files, piece);
        uint64_t before = line->instructions;
        tf_sites_read(
            sites, (struct tf_extent){ piece->module, piece->range.low, piece->range.high }, code);
        for (guint j = 0; j < code->len; j++)
            if (tf_site_line(sites, tf_site_at(code, j)).file)
                add_site(line, tf_site_at(code, j), &busiest);
        tf_covered_file_at(files, files->len - 1)->instructions += line->instructions - before;
    }
    return files;
}

GArray *tf_coverage_new(tf_sites *sites, tf_file_test *wanted, void *data)
{
    g_autoptr(GHashTable) answers = g_hash_table_new(NULL, NULL);
    g_autoptr(GArray) pieces = g_array_new(FALSE, FALSE, sizeof(struct piece));
    struct choice choice = { wanted, data, answers };
    for (guint i = 0; i < sites->modules->len; i++)
        add_pieces(sites, g_array_index(sites->modules, uint32_t, i), &choice, pieces);
    g_array_sort(pieces, by_line_then_copy);
    return fold_pieces(sites, pieces);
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
