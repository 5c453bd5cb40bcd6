/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* LLVM IR instructions, from trir's marks. docs/llvm-ir.md says how a mark describes them. */
#include "common/demangle.h"
#include "common/number.h"
#include "common/text.h"
#include "filter/print/table.h"
#include "filter/profile/report_group.h"
#include "reports.h"
#include "selector.h"

enum field { START, FUNCTION, BASIC_BLOCK, SOURCE, SCOPE, FIRST_OPCODE };

struct ir_row {
    char *key, *name, *basic_block, *source;
    uint64_t count, ninsns;
};

struct ir_sums {
    enum tf_ir_grouping by;
    GHashTable *rows; /* by key; NULL when only the total is wanted */
    uint64_t total;
};

static void free_row(void *data)
{
    struct ir_row *row = data;
    g_free(row->key);
    g_free(row->name);
    g_free(row->basic_block);
    g_free(row->source);
    g_free(row);
}

static char *unescape(const char *field)
{
    char *text = g_uri_unescape_string(field, NULL);
    return text ? text : g_strdup(field);
}

static struct ir_row *find_row(struct ir_sums *sums, char **fields, const char *opcode)
{
    const char *basic_block = sums->by == TF_IR_BY_BLOCK ? fields[BASIC_BLOCK] : "";
    g_autofree char *key = sums->by == TF_IR_BY_OPCODE
                               ? g_strdup(opcode)
                               : g_strjoin(" ", fields[FUNCTION], basic_block, fields[SCOPE], NULL);
    struct ir_row *row = g_hash_table_lookup(sums->rows, key);
    if (row)
        return row;
    row = g_new(struct ir_row, 1);
    *row =
        (struct ir_row){ .key = g_steal_pointer(&key),
                         .name = unescape(sums->by == TF_IR_BY_OPCODE ? opcode : fields[FUNCTION]),
                         .basic_block = unescape(basic_block),
                         .source = unescape(fields[SOURCE]) };
    g_hash_table_insert(sums->rows, row->key, row);
    return row;
}

static bool add_opcode(struct ir_sums *sums, char **fields, char *field, uint64_t executions)
{
    char *equals = strchr(field, '=');
    uint64_t ninsns;
    if (!equals || !tr_parse_count(equals + 1, &ninsns) ||
        !g_uint64_checked_mul(&ninsns, ninsns, executions) || ninsns > INT64_MAX - sums->total)
        return false;
    *equals = '\0';
    sums->total += ninsns;
    if (sums->rows)
        find_row(sums, fields, field)->ninsns += ninsns;
    return true;
}

static bool add_mark(struct ir_sums *sums, const struct tr_mark *mark, uint64_t executions)
{
    g_auto(GStrv) fields = g_strsplit(mark->name, " ", -1);
    if (mark->text_status != TR_TEXT_WHOLE || g_strv_length(fields) < FIRST_OPCODE)
        return false;
    bool starts_function = g_str_equal(fields[START], "f");
    bool starts_basic_block = starts_function || g_str_equal(fields[START], "b");
    if (sums->rows && sums->by != TF_IR_BY_OPCODE &&
        (sums->by == TF_IR_BY_BLOCK ? starts_basic_block : starts_function))
        find_row(sums, fields, NULL)->count += executions;
    for (char **field = fields + FIRST_OPCODE; *field; field++)
        if (!add_opcode(sums, fields, *field, executions))
            return false;
    return true;
}

static void count_hit(const struct tf_mark_hit *hit, void *executions)
{
    ((uint64_t *)executions)[hit->number]++;
}

static bool add_up(const tf_profile *profile, struct ir_sums *sums, GError **error)
{
    g_autofree uint64_t *executions = g_new0(uint64_t, profile->tables->marks->len + 1);
    bool walks = tf_selection_needs_walk(&profile->selection);
    if (walks && !tf_walk_marks(profile, count_hit, executions, error))
        return false;
    for (uint32_t i = 0; i < profile->tables->marks->len; i++) {
        const struct tr_mark *mark = tr_mark_at(profile->tables, i);
        if (mark->type != TR_MARK_IR ||
            !tf_selection_has_process(&profile->selection, mark->process))
            continue;
        uint64_t count = walks ? executions[i] : tr_tally_mark(tr_trace_tally(profile->trace), i);
        if (count && !add_mark(sums, mark, count))
            return tf_fail(error, "an IR mark is not as trir writes them: '%.60s'", mark->name);
    }
    return true;
}

bool tf_ir_total(const tf_profile *profile, uint64_t *total, GError **error)
{
    struct ir_sums sums = { 0 };
    bool done = add_up(profile, &sums, error);
    *total = sums.total;
    return done;
}

static int by_cost(const void *a, const void *b)
{
    const struct ir_row *x = a, *y = b;
    if (x->ninsns != y->ninsns)
        return x->ninsns > y->ninsns ? -1 : 1;
    int order = strcmp(x->name, y->name);
    order = order ? order : strcmp(x->source, y->source);
    return order ? order : strcmp(x->key, y->key);
}

static struct tf_table *begin_table(const struct tf_output *output, enum tf_ir_grouping by)
{
    static const struct tf_column columns[][7] = {
        [TF_IR_BY_BLOCK] = { { "instructions", TF_COLUMN_COUNT },
                             { "share", TF_COLUMN_SHARE },
                             { "count", TF_COLUMN_COUNT },
                             { "source", TF_COLUMN_TEXT },
                             { "block", TF_COLUMN_TEXT },
                             { "function", TF_COLUMN_NAME } },
        [TF_IR_BY_FUNCTION] = { { "instructions", TF_COLUMN_COUNT },
                                { "share", TF_COLUMN_SHARE },
                                { "count", TF_COLUMN_COUNT },
                                { "source", TF_COLUMN_TEXT },
                                { "function", TF_COLUMN_NAME } },
        [TF_IR_BY_OPCODE] = { { "instructions", TF_COLUMN_COUNT },
                              { "share", TF_COLUMN_SHARE },
                              { "opcode", TF_COLUMN_TEXT } },
    };
    return tf_table_begin(output, columns[by]);
}

static void add_row(struct tf_table *table, const struct ir_sums *sums, const struct ir_row *row)
{
    tf_table_add(table, tf_cell_count(row->ninsns));
    tf_table_add(table, tf_cell_share(row->ninsns, sums->total));
    if (sums->by != TF_IR_BY_OPCODE) {
        tf_table_add(table, tf_cell_count(row->count));
        tf_table_add(table, tf_cell_text(row->source));
    }
    if (sums->by == TF_IR_BY_BLOCK)
        tf_table_add(table, tf_cell_text(row->basic_block));
    tf_table_add(table, tf_cell_take(tr_demangle(row->name)));
}

bool tf_report_ir(const tf_profile *profile, const struct tf_output *output, GError **error)
{
    const struct tf_marks_settings *settings =
        tf_options_settings(profile->options, &tf_marks_group);
    g_autoptr(GHashTable) rows = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, free_row);
    struct ir_sums sums = { .by = settings->ir_by, .rows = rows };
    if (!add_up(profile, &sums, error))
        return false;
    g_autoptr(GList) sorted = g_list_sort(g_hash_table_get_values(rows), by_cost);
    if (!sorted)
        tr_say("no IR instruction was counted; build the program from the output of trir");
    struct tf_table *table = begin_table(output, sums.by);
    for (const GList *item = sorted; item && tf_table_has_room(table); item = item->next)
        add_row(table, &sums, item->data);
    tf_table_end(table, g_hash_table_size(rows));
    return true;
}
