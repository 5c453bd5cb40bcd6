/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "tables.h"

#include <stdlib.h>

#include "filter/base/warning.h"
#include "filter/cost/addresses.h"
#include "filter/select/select.h"
#include "filter/source/settings.h"

#define COSTS "cycles", "L1m", "LLm", "Bm"

static const struct tf_table_kind kinds[] = {
    { "calls", { "inclusive" }, { "caller", "callee" }, { "calls", "caller", "callee" } },
    { "mix", { "count" }, { NULL }, { "mnemonic", "class", "extension" } },
    { "syscalls", { "kernel_instructions" }, { "name", "kind" }, { "calls", "kind", "name" } },
    { "cache",
      { "cycles", "I1mr" },
      { "function" },
      { "Ir", "I1mr", "ILmr", "D1mr", "DLmr", "D1mw", "DLmw", "Bcm", "Bim", "function" } },
    { "lines", { "instructions" }, { NULL }, { COSTS, "old_line", "line", "file", "source" } },
    { "--annotate", { "instructions", "count" }, { NULL }, { COSTS } },
};

/* The rows of both sides while they are added up. */
struct subtraction {
    const struct tf_table_kind *kind;
    json_t *counts[TF_SIDES]; /* the set of columns that hold counts on that side */
    const char *measure;
    json_t *sums; /* by key: a row's labels, with an object of counts for `old` and `new` */
};

const struct tf_table_kind *tf_table_kind(const char *report)
{
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++)
        if (g_str_equal(kinds[i].report, report))
            return &kinds[i];
    return NULL;
}

/*
 * The old side may call a function otherwise, and have a file in another folder. A name that starts
 * with a slash and is no file matches the end of a path.
 */
static char *name_to_annotate(const tf_profile *old, const char *name, const json_t *new_rows)
{
    const json_t *first = json_array_get(new_rows, 0);
    g_autofree char *file = json_object_get(first, "source")
                                ? g_strconcat("/", tf_base_name(tf_text_at(first, "file")), NULL)
                                : NULL;
    return tf_former_name(old, file ? file : name);
}

/* The report's warnings become the diff's. */
static json_t *side_rows(struct tf_comparison *comparison, enum tf_side side,
                         const tf_profile *profile, GError **error)
{
    g_autoptr(GPtrArray) warnings = g_ptr_array_new_with_free_func(g_free);
    tf_warnings_collect(warnings);
    json_t *rows = tf_report_rows(profile->options->subject, profile, TF_ALL_ROWS, error);
    tf_warnings_collect(NULL);
    for (guint i = 0; i < warnings->len; i++)
        tf_notes_add(comparison->warnings, "", "%s: %s", tf_side_words[side],
                     (char *)warnings->pdata[i]);
    return rows;
}

static json_t *old_rows(struct tf_comparison *comparison, const tf_profile *profile,
                        const json_t *new_rows, GError **error)
{
    struct tf_code_settings *settings = tf_code_settings(profile->options), own = *settings;
    g_autofree char *name = own.annotate ? name_to_annotate(profile, own.annotate, new_rows) : NULL;
    settings->annotate = name;
    settings->source_dir = comparison->settings->old_source_dir;
    json_t *rows = side_rows(comparison, TF_OLD, profile, error);
    *settings = own;
    bool of_function = json_object_get(json_array_get(new_rows, 0), "disassembly");
    g_prefix_error(error, "%s%s: ", tf_input_name(profile->path),
                   of_function ? " (--rename OLD=NEW pairs another name)" : "");
    return rows;
}

static json_t *find_counts(const json_t *rows)
{
    static const char *const places[] = { "line", "old_line", "space", NULL };
    json_t *columns = json_object(), *cell;
    const char *column;
    for (size_t i = 0; i < json_array_size(rows); i++)
        json_object_foreach (json_array_get(rows, i), column, cell)
            if (json_is_integer(cell) && !g_strv_contains(places, column))
                json_object_set(columns, column, json_true());
    return columns;
}

static bool side_has(const struct subtraction *table, enum tf_side side, const char *column)
{
    return json_object_get(table->counts[side], column) || !json_object_size(table->counts[side]);
}

static const char *choose_measure(const struct subtraction *table, enum tf_metric metric)
{
    const char *const *measures = table->kind->measures;
    if (metric == TF_CYCLES && json_object_get(table->counts[TF_NEW], "cycles"))
        return "cycles";
    while (measures[1] &&
           !(side_has(table, TF_OLD, *measures) && side_has(table, TF_NEW, *measures)))
        measures++;
    return *measures;
}

static void add_row(struct subtraction *table, enum tf_side side, json_t *row)
{
    const char *key = tf_text_at(row, TF_ROW_KEY), *column;
    bool is_first = !json_object_get(table->sums, key);
    if (is_first)
        json_object_set_new(table->sums, key, json_pack("{s:{}, s:{}}", "old", "new"));
    json_t *sum = json_object_get(table->sums, key), *cell;
    json_object_foreach (row, column, cell) {
        if (json_object_get(table->counts[TF_OLD], column) ||
            json_object_get(table->counts[TF_NEW], column)) {
            if (json_is_integer(cell))
                tf_diff_add_to(json_object_get(sum, tf_side_words[side]), column,
                               json_integer_value(cell));
        } else if (is_first && !g_str_equal(column, TF_ROW_KEY)) {
            json_object_set(sum, column, cell);
        }
    }
}

/* A side that lacks the row counts 0, unless neither has a count or it lacks the whole column. */
static json_t *count_of(const struct subtraction *table, const json_t *sum, enum tf_side side,
                        const char *column)
{
    const json_t *own = json_object_get(sum, tf_side_words[side]);
    const json_t *other = json_object_get(sum, tf_side_words[!side]);
    bool is_known = side_has(table, side, column) &&
                    (json_object_get(own, column) || json_object_get(other, column));
    return is_known ? json_integer(tf_number_at(own, column)) : json_null();
}

/* `rank` gets the size of the measure's change, and then of the others'. */
static json_t *subtract(const struct subtraction *table, json_t *sum, struct tf_rank *rank)
{
    g_autoptr(json_t) measured = count_of(table, sum, TF_NEW, table->measure);
    json_t *row = json_is_null(measured)
                      ? json_pack("{s:n, s:n, s:n, s:n}", "old", "new", "change", "percent")
                      : tf_diff_change(tf_number_at(json_object_get(sum, "old"), table->measure),
                                       json_integer_value(measured));
    *rank = (struct tf_rank){ .cost = llabs(tf_number_at(row, "change")), .address = UINT64_MAX };
    const char *column;
    json_t *unused;
    json_object_foreach (table->counts[json_object_size(table->counts[TF_NEW]) ? TF_NEW : TF_OLD],
                         column, unused) {
        if (g_str_equal(column, table->measure))
            continue;
        g_autofree char *old_key = g_strconcat("old_", column, NULL),
                        *new_key = g_strconcat("new_", column, NULL);
        json_object_set_new(row, old_key, count_of(table, sum, TF_OLD, column));
        json_object_set_new(row, new_key, count_of(table, sum, TF_NEW, column));
        rank->address -= llabs(tf_number_at(row, new_key) - tf_number_at(row, old_key));
    }
    json_object_update_missing(row, sum);
    return row;
}

/* The new side's order, with what was removed after the row that it used to follow. */
static void rank_as_listing(const struct subtraction *table, const json_t *old, GArray *ranking)
{
    g_autoptr(GHashTable) ranks = g_hash_table_new(g_str_hash, g_str_equal);
    struct tf_rank *rank = (struct tf_rank *)ranking->data;
    const char *key;
    json_t *sum;
    json_object_foreach (table->sums, key, sum) {
        *rank = (struct tf_rank){ .address = 2 * (rank->item + 1ULL),
                                  .item = rank->item,
                                  .detail = rank->detail };
        g_hash_table_insert(ranks, (char *)key, rank++);
    }
    uint64_t after = 0;
    for (size_t i = 0; i < json_array_size(old); i++) {
        key = tf_text_at(json_array_get(old, i), TF_ROW_KEY);
        if (!key)
            continue;
        rank = g_hash_table_lookup(ranks, key);
        if (rank->detail)
            rank->address = after + 1;
        else
            after = rank->address;
    }
}

static json_t *pair_rows(struct subtraction *table, json_t *const *rows)
{
    size_t nnew = 0;
    for (int side = TF_NEW; side >= TF_OLD; side--) {
        nnew = json_object_size(table->sums);
        for (size_t i = 0; i < json_array_size(rows[side]); i++)
            if (tf_text_at(json_array_get(rows[side], i), TF_ROW_KEY))
                add_row(table, side, json_array_get(rows[side], i));
    }
    g_autoptr(json_t) paired = json_array();
    g_autoptr(GArray) ranking = tf_ranking_new();
    const char *key;
    json_t *sum;
    json_object_foreach (table->sums, key, sum) {
        struct tf_rank rank;
        json_array_append_new(paired, subtract(table, sum, &rank));
        rank.item = ranking->len;
        rank.detail = rank.item >= nnew; /* it was removed */
        tf_ranking_add(ranking, rank);
    }
    if (tf_table_is_listing(table->kind))
        rank_as_listing(table, rows[TF_OLD], ranking);
    tf_ranking_sort(ranking);
    return tf_diff_ranked(paired, ranking);
}

/* Misses differ with what the caches were shown, though the program does not. */
static void check_caches(struct tf_comparison *comparison, tf_profile *const *profiles)
{
    if (tf_addresses_are_physical(profiles[TF_OLD]) != tf_addresses_are_physical(profiles[TF_NEW]))
        tf_notes_add(comparison->objections, "", TF_UNEVEN_ADDRESSES);
}

bool tf_diff_add_table(struct tf_comparison *comparison, tf_profile *const *profiles,
                       GError **error)
{
    const struct tf_options *options = profiles[TF_NEW]->options;
    struct tf_table_kind kind = *tf_table_kind(options->subject->name);
    if (g_str_equal(kind.report, "mix"))
        kind.keys[0] = tf_mix_words[tf_code_settings(options)->mix_by];
    if (!profiles[TF_OLD])
        return tf_fail(error, "%s needs the old trace itself, and %s is saved JSON", kind.report,
                       tf_input_name(options->old_path));
    g_autoptr(json_t) new = side_rows(comparison, TF_NEW, profiles[TF_NEW], error);
    g_autoptr(json_t) old = new ? old_rows(comparison, profiles[TF_OLD], new, error) : NULL;
    json_t *rows[TF_SIDES] = { old, new };
    if (!old || !tf_rows_add_keys(comparison, profiles, &kind, rows, error))
        return false;
    g_autoptr(json_t) old_counts = find_counts(old), new_counts = find_counts(new),
                      sums = json_object();
    struct subtraction table = { &kind, { old_counts, new_counts }, .sums = sums };
    if (json_object_get(old_counts, "I1mr") && json_object_get(new_counts, "I1mr"))
        check_caches(comparison, profiles);
    table.measure = choose_measure(&table, comparison->settings->metric);
    json_object_update_new(comparison->diff->result,
                           json_pack("{s:s, s:s, s:o}", "table", kind.report, "measure",
                                     table.measure, "rows", pair_rows(&table, rows)));
    return true;
}
