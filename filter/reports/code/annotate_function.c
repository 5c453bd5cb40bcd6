/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include <inttypes.h>

#include "annotate.h"
#include "filter/source/listing.h"
#include "filter/source/source_text.h"

static const struct tr_column text_columns[] = {
    { "count", TR_COLUMN_COUNT },
    { "address", TR_COLUMN_NUMBER },
    { "code", TR_COLUMN_TEXT },
    { 0 },
};

static const struct tr_column data_columns[] = {
    { "count", TR_COLUMN_COUNT },      { "address", TR_COLUMN_NUMBER },
    { "module", TR_COLUMN_TEXT },      { "function", TR_COLUMN_TEXT },
    { "label", TR_COLUMN_TEXT },       { "bytes", TR_COLUMN_TEXT },
    { "disassembly", TR_COLUMN_TEXT }, { "taken", TR_COLUMN_COUNT },
    { "not_taken", TR_COLUMN_COUNT },  { "file", TR_COLUMN_TEXT },
    { "line", TR_COLUMN_NUMBER },      { 0 },
};

/* Takes `text`. */
static void add_remark(struct tr_table *table, char *text)
{
    tr_table_add(table, tr_cell_text(""));
    tr_table_add(table, tr_cell_text(""));
    tr_table_add(table, tr_cell_take(text));
}

static char *quote_source(tr_lister *lister, const struct tr_listed *listed)
{
    const GPtrArray *text = tr_lister_text(lister, listed->site.module, listed->line.file);
    const char *line = tr_source_line(text, listed->line.number);
    g_autofree char *printable = tr_source_printable(line ? line : "");
    return g_strchomp(g_strdup_printf("  # %s:%" PRIu32 "  %s", tr_base_name(listed->line.file),
                                      listed->line.number, g_strchug(printable)));
}

static char *describe_insn(const struct tr_listed *listed)
{
    GString *text = g_string_new("    ");
    g_string_append(text, listed->disassembly);
    if (listed->target)
        g_string_append_printf(text, " <%s>", listed->target);
    if (listed->site.insn.kind == TR_INSN_BRANCH && listed->site.count) {
        g_autofree char *taken = tr_describe_taken(listed->site.taken, listed->site.count);
        g_string_append_printf(text, "  # %s", taken);
    }
    return g_string_free(text, FALSE);
}

/* Returns how many. */
static unsigned add_text_rows(struct tr_table *table, tr_lister *lister,
                              const struct tr_listed *listed, struct tr_line previous)
{
    guint nlabels = listed->labels ? listed->labels->len : 0;
    bool new_line = !tr_line_equal(listed->line, previous);
    if (listed->follows_gap)
        add_remark(table, g_strdup("    ..."));
    for (guint i = 0; i < nlabels; i++)
        add_remark(table, g_strconcat(listed->labels->pdata[i], ":", NULL));
    if (new_line)
        add_remark(table,
                   listed->line.file ? quote_source(lister, listed) : g_strdup("  # no line"));
    tr_table_add(table, tr_cell_count(listed->site.count));
    tr_table_add(table, tr_cell_address(listed->site.address));
    tr_table_add(table, tr_cell_take(describe_insn(listed)));
    return listed->follows_gap + nlabels + new_line + 1;
}

static void write_heading(const tr_sites *sites, const struct tr_subject *subject,
                          const GArray *listing, FILE *out)
{
    uint64_t instructions = 0;
    for (guint i = 0; i < listing->len; i++)
        instructions += tr_listed_at(listing, i)->site.count;
    const char *module = tr_module_name(
        sites->profile->tables, g_array_index(subject->extents, struct tr_extent, 0).module);
    g_autofree char *title = g_strconcat(subject->name, module ? " in " : NULL, module, NULL);
    tr_annotate_heading(sites, title, instructions, out);
}

static void write_text(tr_sites *sites, tr_lister *lister, const struct tr_subject *subject,
                       const struct tr_output *output)
{
    g_autoptr(GArray) listing = tr_lister_list(lister, subject->extents);
    write_heading(sites, subject, listing, output->file);
    struct tr_table *table = tr_table_begin(output, text_columns);
    uint64_t nrows = 0;
    struct tr_line previous = { 0 };
    for (guint i = 0; i < listing->len; i++) {
        nrows += add_text_rows(table, lister, tr_listed_at(listing, i), previous);
        previous = tr_listed_at(listing, i)->line;
    }
    tr_table_end(table, nrows);
}

static void add_data_row(struct tr_table *table, const tr_sites *sites, const char *function,
                         const struct tr_listed *listed)
{
    const struct tr_site *site = &listed->site;
    bool branches = site->insn.kind == TR_INSN_BRANCH;
    tr_table_add(table, tr_cell_count(site->count));
    tr_table_add(table, tr_cell_address(site->address));
    tr_table_add(table, tr_cell_text(tr_module_name(sites->profile->tables, site->module)));
    tr_table_add(table, tr_cell_text(function));
    tr_table_add(table, tr_cell_text(listed->labels ? listed->labels->pdata[0] : NULL));
    tr_table_add(table, tr_cell_bytes(site->insn.bytes, site->insn.nbytes));
    tr_table_add(table, tr_cell_text(listed->disassembly));
    tr_table_add(table, branches ? tr_cell_count(site->taken) : json_null());
    tr_table_add(table, branches ? tr_cell_count(site->count - site->taken) : json_null());
    tr_table_add(table, tr_cell_text(listed->line.file));
    tr_table_add(table, listed->line.file ? tr_cell_count(listed->line.number) : json_null());
}

static void write_data(tr_sites *sites, tr_lister *lister, const GArray *subjects,
                       const struct tr_output *output)
{
    struct tr_table *table = tr_table_begin(output, data_columns);
    uint64_t nrows = 0;
    for (guint i = 0; i < subjects->len; i++) {
        const struct tr_subject *subject = &g_array_index(subjects, struct tr_subject, i);
        g_autoptr(GArray) listing = tr_lister_list(lister, subject->extents);
        for (guint j = 0; j < listing->len; j++, nrows++)
            add_data_row(table, sites, subject->name, tr_listed_at(listing, j));
    }
    tr_table_end(table, nrows);
}

void tr_annotate_functions(tr_sites *sites, const GArray *subjects, const struct tr_output *output)
{
    g_autoptr(tr_lister) lister = tr_lister_new(sites);
    if (output->format != TR_FORMAT_TEXT) {
        write_data(sites, lister, subjects, output);
        return;
    }
    for (guint i = 0; i < subjects->len; i++) {
        fputs(i ? "\n" : "", output->file);
        write_text(sites, lister, &g_array_index(subjects, struct tr_subject, i), output);
    }
}
