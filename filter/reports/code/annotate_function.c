/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include <inttypes.h>

#include "annotate.h"
#include "filter/base/short_name.h"
#include "filter/profile/mode.h"
#include "filter/source/listing.h"
#include "filter/source/source_text.h"

static const struct tf_column text_columns[] = {
    { "count", TF_COLUMN_COUNT },
    { "address", TF_COLUMN_NUMBER },
    { "code", TF_COLUMN_TEXT },
    { 0 },
};

static const struct tf_column data_columns[] = {
    { "count", TF_COLUMN_COUNT },      { "address", TF_COLUMN_NUMBER },
    { "module", TF_COLUMN_TEXT },      { "function", TF_COLUMN_TEXT },
    { "label", TF_COLUMN_TEXT },       { "bytes", TF_COLUMN_TEXT },
    { "disassembly", TF_COLUMN_TEXT }, { "taken", TF_COLUMN_COUNT },
    { "not_taken", TF_COLUMN_COUNT },  { "file", TF_COLUMN_TEXT },
    { "line", TF_COLUMN_NUMBER },      { 0 },
};

struct annotator {
    tf_code_map *map;
    tf_lister *lister;
    struct tf_code_costs sums;
};

static void add_counters(struct tf_table *table, const struct annotator *annotator,
                         const struct tf_listed *listed)
{
    tf_table_add_counters(table, annotator->sums.costs,
                          tf_merged_counters(&annotator->sums, annotator->map, &listed->merged));
}

/* Takes `text`. */
static void add_remark(struct tf_table *table, const struct annotator *annotator, char *text)
{
    tf_table_add(table, tf_cell_text(""));
    tf_table_add(table, tf_cell_text(""));
    tf_table_add(table, tf_cell_take(text));
    tf_table_fill_counters(table, annotator->sums.costs, tf_cell_text(""));
}

static char *quote_source(tf_lister *lister, const struct tf_listed *listed)
{
    const GPtrArray *text = tf_lister_text(lister, listed->merged.module, listed->line.file);
    const char *line = tf_source_line(text, listed->line.number);
    g_autofree char *printable = tf_source_printable(line ? line : "");
    return g_strchomp(g_strdup_printf("  # %s:%" PRIu32 "  %s", tf_base_name(listed->line.file),
                                      listed->line.number, g_strchug(printable)));
}

static char *describe_insn(const struct tf_listed *listed)
{
    GString *text = g_string_new("    ");
    g_string_append(text, listed->disassembly);
    if (listed->target) {
        g_autofree char *target = tf_short_name(listed->target, TF_NAME_WIDTH);
        g_string_append_printf(text, " <%s>", target);
    }
    if (listed->merged.insn.kind == TR_INSN_BRANCH && listed->merged.count) {
        g_autofree char *taken = tf_describe_taken(listed->merged.taken, listed->merged.count);
        g_string_append_printf(text, "  # %s", taken);
    }
    return g_string_free(text, FALSE);
}

/* Returns the number of rows. */
static unsigned add_text_rows(struct tf_table *table, const struct annotator *annotator,
                              const struct tf_listed *listed, struct tf_line previous)
{
    guint nlabels = listed->labels ? listed->labels->len : 0;
    bool new_line = !tf_line_equal(listed->line, previous);
    if (listed->follows_gap)
        add_remark(table, annotator, g_strdup("    ..."));
    for (guint i = 0; i < nlabels; i++) {
        g_autofree char *label = tf_short_name(listed->labels->pdata[i], TF_NAME_WIDTH);
        add_remark(table, annotator, g_strconcat(label, ":", NULL));
    }
    if (new_line)
        add_remark(table, annotator,
                   listed->line.file ? quote_source(annotator->lister, listed)
                                     : g_strdup("  # no line"));
    tf_table_add(table, tf_cell_count(listed->merged.count));
    tf_table_add(table, tf_cell_address(listed->merged.address));
    tf_table_add(table, tf_cell_take(describe_insn(listed)));
    add_counters(table, annotator, listed);
    return listed->follows_gap + nlabels + new_line + 1;
}

static void write_heading(const tf_code_map *map, const struct tf_subject *subject,
                          const GArray *listing, FILE *out)
{
    uint64_t instructions = 0;
    for (guint i = 0; i < listing->len; i++)
        instructions += tf_listed_at(listing, i)->merged.count;
    const char *module = tf_module_name(
        map->profile->tables, g_array_index(subject->extents, struct tf_extent, 0).module);
    g_autofree char *name = tf_short_name(subject->name, TF_NAME_WIDTH);
    g_autofree char *title = g_strconcat(name, module ? " in " : NULL, module, NULL);
    tf_annotate_heading(map, title, instructions, out);
}

static void write_text(const struct annotator *annotator, const struct tf_subject *subject,
                       const struct tf_output *output)
{
    g_autoptr(GArray) listing = tf_lister_list(annotator->lister, subject->extents);
    write_heading(annotator->map, subject, listing, output->file);
    struct tf_table *table = tf_cost_table_begin(output, text_columns, annotator->sums.costs);
    uint64_t nrows = 0;
    struct tf_line previous = { 0 };
    for (guint i = 0; i < listing->len; i++) {
        nrows += add_text_rows(table, annotator, tf_listed_at(listing, i), previous);
        previous = tf_listed_at(listing, i)->line;
    }
    tf_table_end(table, nrows);
}

static void add_data_row(struct tf_table *table, const tf_code_map *map, const char *function,
                         const struct tf_listed *listed)
{
    const struct tf_merged_insn *merged = &listed->merged;
    bool branches = merged->insn.kind == TR_INSN_BRANCH;
    tf_table_add(table, tf_cell_count(merged->count));
    tf_table_add(table, tf_cell_address(merged->address));
    tf_table_add(table, tf_cell_text(tf_module_name(map->profile->tables, merged->module)));
    tf_table_add(table, tf_cell_text(function));
    tf_table_add(table, tf_cell_text(listed->labels ? listed->labels->pdata[0] : NULL));
    tf_table_add(table, tf_cell_bytes(merged->insn.bytes, merged->insn.nbytes));
    tf_table_add(table, tf_cell_text(listed->disassembly));
    tf_table_add(table, branches ? tf_cell_count(merged->taken) : json_null());
    tf_table_add(table, branches ? tf_cell_count(merged->count - merged->taken) : json_null());
    tf_table_add(table, tf_cell_text(listed->line.file));
    tf_table_add(table, listed->line.file ? tf_cell_count(listed->line.number) : json_null());
}

static void write_data(const struct annotator *annotator, const GArray *subjects,
                       const struct tf_output *output)
{
    struct tf_table *table = tf_cost_table_begin(output, data_columns, annotator->sums.costs);
    uint64_t nrows = 0;
    for (guint i = 0; i < subjects->len; i++) {
        const struct tf_subject *subject = &g_array_index(subjects, struct tf_subject, i);
        g_autoptr(GArray) listing = tf_lister_list(annotator->lister, subject->extents);
        for (guint j = 0; j < listing->len; j++, nrows++) {
            add_data_row(table, annotator->map, subject->name, tf_listed_at(listing, j));
            add_counters(table, annotator, tf_listed_at(listing, j));
        }
    }
    tf_table_end(table, nrows);
}

static void warn_if_of_other_mode(const struct annotator *annotator,
                                  const struct tf_subject *subject)
{
    const tf_profile *profile = annotator->map->profile;
    const char *advice = tf_mode_advice(profile);
    uint32_t module = g_array_index(subject->extents, struct tf_extent, 0).module;
    if (*advice && tf_is_guest_kernel(profile, module) != profile->selection.with_kernel)
        tf_sources_warn(annotator->map->sources, "%s is not counted%s", subject->name, advice);
}

void tf_annotate_functions(tf_code_map *map, const GArray *subjects, const tf_costs *costs,
                           const struct tf_output *output)
{
    g_autoptr(tf_lister) lister = tf_lister_new(map);
    struct annotator annotator = { map, lister, tf_costs_by_merged(map, costs) };
    for (guint i = 0; i < subjects->len; i++)
        warn_if_of_other_mode(&annotator, &g_array_index(subjects, struct tf_subject, i));
    if (output->format != TF_FORMAT_TEXT)
        write_data(&annotator, subjects, output);
    for (guint i = 0; i < subjects->len && output->format == TF_FORMAT_TEXT; i++) {
        fputs(i ? "\n" : "", output->file);
        write_text(&annotator, &g_array_index(subjects, struct tf_subject, i), output);
    }
    tf_code_costs_clear(&annotator.sums);
}
