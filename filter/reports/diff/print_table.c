/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The paired rows of a report: as a table, as a listing, or as CSV. */
#include "filter/base/short_name.h"
#include "filter/source/source_text.h"
#include "for_people.h"
#include "tables.h"

/* The change in a count other than the measure. NULL if the row has no such column. */
static json_t *change_in(const json_t *row, const char *column)
{
    g_autofree char *old_key = g_strconcat("old_", column, NULL);
    g_autofree char *new_key = g_strconcat("new_", column, NULL);
    const json_t *old = json_object_get(row, old_key), *new = json_object_get(row, new_key);
    if (!new)
        return NULL;
    return json_is_integer(old) && json_is_integer(new)
               ? json_integer(json_integer_value(new) - json_integer_value(old))
               : json_null();
}

static void add_column(GArray *columns, const char *key, enum tf_column_kind kind)
{
    g_array_append_vals(columns, &(struct tf_column){ key, kind }, 1);
}

static void add_shown_columns(GArray *columns, const struct tf_table_kind *kind, const json_t *row)
{
    static const char *const names[] = { "function", "caller", "callee", NULL };
    for (const char *const *key = kind->shown; *key; key++) {
        g_autoptr(json_t) change = change_in(row, *key);
        if (change || (json_object_get(row, *key) && g_str_has_suffix(*key, "line")))
            add_column(columns, *key, TF_COLUMN_NUMBER);
        else if (json_object_get(row, *key))
            add_column(columns, *key,
                       g_strv_contains(names, *key) ? TF_COLUMN_NAME : TF_COLUMN_TEXT);
    }
}

static char *printable_source(const json_t *row)
{
    return tf_source_printable(tf_text_at(row, "source") ? tf_text_at(row, "source") : "");
}

static json_t *shown_cell(const json_t *row, const char *key)
{
    g_autoptr(json_t) change = change_in(row, key);
    if (json_is_integer(change))
        return tf_cell_signed(json_integer_value(change));
    if (g_str_equal(key, "file") && tf_text_at(row, key))
        return tf_cell_text(tf_base_name(tf_text_at(row, key)));
    if (g_str_equal(key, "source") && tf_text_at(row, key))
        return tf_cell_take(g_strstrip(printable_source(row)));
    return tf_cell_at(row, key);
}

static bool has_changed(const struct tf_table_kind *kind, const json_t *row)
{
    bool has = tf_number_at(row, "change");
    for (const char *const *key = kind->shown; !has && *key; key++) {
        g_autoptr(json_t) change = change_in(row, *key);
        has = json_integer_value(change);
    }
    return has;
}

static void print_changes(const struct tf_table_kind *kind, const json_t *rows,
                          const struct tf_output *output)
{
    static const struct tf_column first[] = { TF_CHANGE_COLUMNS };
    g_autoptr(GPtrArray) changed = g_ptr_array_new();
    for (size_t i = 0; i < json_array_size(rows); i++)
        if (has_changed(kind, json_array_get(rows, i)))
            g_ptr_array_add(changed, json_array_get(rows, i));
    if (!changed->len) {
        fputs("No row changed.\n", output->file);
        return;
    }
    g_autoptr(GArray) list = g_array_new(TRUE, FALSE, sizeof(struct tf_column));
    g_array_append_vals(list, first, G_N_ELEMENTS(first));
    add_shown_columns(list, kind, changed->pdata[0]);
    const struct tf_column *columns = (struct tf_column *)list->data;
    struct tf_table *table = tf_table_begin(output, columns);
    for (guint i = 0; i < changed->len && tf_table_has_room(table); i++) {
        tf_table_add_change(table, changed->pdata[i]);
        for (const struct tf_column *column = columns + G_N_ELEMENTS(first); column->key; column++)
            tf_table_add(table, shown_cell(changed->pdata[i], column->key));
    }
    tf_table_end(table, changed->len);
}

struct listing {
    struct tf_table *table;
    GArray *columns;
    const char *place, *old_place; /* the keys of its line or address */
    size_t nrows;
};

/* Takes `text`. `row` is NULL for a remark, and what is unknown stays blank. */
static void add_line(struct listing *listing, const json_t *row, char *text)
{
    for (guint i = 0; i + 1 < listing->columns->len; i++) {
        const char *key = g_array_index(listing->columns, struct tf_column, i).key;
        json_t *cell = g_str_equal(key, "change") && tf_number_at(row, key)
                           ? tf_cell_signed(tf_number_at(row, key))
                           : shown_cell(row, key);
        bool is_blank =
            json_is_null(cell) || (g_str_equal(key, "change") && !tf_number_at(row, key));
        tf_table_add(listing->table, is_blank ? tf_cell_text("") : cell);
        if (is_blank)
            json_decref(cell);
    }
    tf_table_add(listing->table, tf_cell_take(g_strchomp(text)));
    listing->nrows++;
}

static bool differs_in(const json_t *row, const json_t *previous, const char *key)
{
    return !json_equal(json_object_get(row, key), json_object_get(previous, key));
}

static void add_remarks(struct listing *listing, const json_t *row, const json_t *previous)
{
    bool of_insns = tf_text_at(row, "disassembly");
    const char *title = of_insns ? "function" : "file";
    if (differs_in(row, previous, title)) {
        g_autofree char *name = tf_short_name(tf_text_at(row, title), TF_NAME_WIDTH);
        add_line(listing, NULL, g_strconcat(name, ":", NULL));
    }
    json_int_t line = tf_number_at(row, "line"), old_line = tf_number_at(row, "old_line");
    if (!of_insns || !(line || old_line) ||
        !(differs_in(row, previous, "file") ||
          differs_in(row, previous, line ? "line" : "old_line")))
        return;
    g_autofree char *source = printable_source(row);
    add_line(listing, NULL,
             g_strdup_printf("  # %s%s:%lld  %s", line ? "" : "old ",
                             tf_base_name(tf_text_at(row, "file")), line ? line : old_line,
                             g_strchug(source)));
}

static char mark_of(const struct listing *listing, const json_t *row)
{
    if (!json_is_integer(json_object_get(row, "change")))
        return ' ';
    if (json_is_null(json_object_get(row, listing->place)))
        return '-';
    if (tf_text_at(row, "old_source") && !tf_text_at(row, "disassembly"))
        return '~';
    return json_is_null(json_object_get(row, listing->old_place)) ? '+' : ' ';
}

static bool print_listing(const tf_profile *profile, const struct tf_output *output,
                          GError **error G_GNUC_UNUSED)
{
    const json_t *result = profile->diff->result, *rows = json_object_get(result, "rows");
    bool of_insns = tf_text_at(json_array_get(rows, 0), "disassembly");
    g_autoptr(GArray) columns = g_array_new(TRUE, FALSE, sizeof(struct tf_column));
    struct listing listing = { .columns = columns,
                               .place = of_insns ? "address" : "line",
                               .old_place = of_insns ? "old_address" : "old_line" };
    add_column(columns, "old", TF_COLUMN_COUNT);
    add_column(columns, "new", TF_COLUMN_COUNT);
    add_column(columns, "change", TF_COLUMN_NUMBER);
    add_shown_columns(columns, tf_table_kind(tf_text_at(result, "table")), json_array_get(rows, 0));
    add_column(columns, listing.old_place, TF_COLUMN_NUMBER);
    add_column(columns, listing.place, TF_COLUMN_NUMBER);
    add_column(columns, "code", TF_COLUMN_TEXT);
    listing.table = tf_table_begin(output, (struct tf_column *)columns->data);
    for (size_t i = 0; i < json_array_size(rows); i++) {
        const json_t *row = json_array_get(rows, i);
        g_autofree char *code = of_insns ? g_strconcat("  ", tf_text_at(row, "disassembly"), NULL)
                                         : printable_source(row);
        add_remarks(&listing, row, i ? json_array_get(rows, i - 1) : NULL);
        add_line(&listing, row, g_strdup_printf("%c %s", mark_of(&listing, row), code));
    }
    tf_table_end(listing.table, listing.nrows);
    return true;
}

static void print_csv(const json_t *rows, const struct tf_output *output)
{
    static const struct tf_column first[] = { TF_CHANGE_COLUMNS };
    g_autoptr(GArray) list = g_array_new(TRUE, FALSE, sizeof(struct tf_column));
    const char *key;
    json_t *cell;
    json_object_foreach (json_array_get(rows, 0), key, cell)
        add_column(list, key, TF_COLUMN_TEXT);
    const struct tf_column *columns = (struct tf_column *)list->data;
    if (!list->len)
        columns = (struct tf_column *)g_array_append_vals(list, first, G_N_ELEMENTS(first))->data;
    struct tf_table *table = tf_table_begin(output, columns);
    for (size_t i = 0; i < json_array_size(rows); i++)
        for (const struct tf_column *column = columns; column->key; column++)
            tf_table_add(table, tf_cell_at(json_array_get(rows, i), column->key));
    tf_table_end(table, json_array_size(rows));
}

bool tf_diff_print_table(const tf_profile *profile, const json_t *result,
                         const struct tf_output *output, GError **error)
{
    const struct tf_table_kind *kind = tf_table_kind(tf_text_at(result, "table"));
    if (output->format == TF_FORMAT_CSV) {
        print_csv(json_object_get(result, "rows"), output);
        return true;
    }
    fprintf(output->file, "\nMeasure: %s\n%s", tf_text_at(result, "measure"),
            output->format == TF_FORMAT_MARKDOWN ? "\n" : "");
    if (tf_table_is_listing(kind))
        return tf_report_listing(print_listing, profile, output, error);
    print_changes(kind, json_object_get(result, "rows"), output);
    return true;
}
