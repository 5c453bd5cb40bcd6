/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "inline_rows.h"

#include <inttypes.h>

#include "common/demangle.h"

/* Each table gives a number plus 1. */
struct builder {
    const tf_profile *profile;
    tf_inline_rows *rows;
    GHashTable *functions, *rows_by_source; /* by struct tf_source_function */
    GHashTable *rows_by_name;
    GHashTable *copies; /* by struct tf_inlined */
};

/* TR_NONE when it is not there. */
static uint32_t look_up(GHashTable *table, const void *key)
{
    return GPOINTER_TO_UINT(g_hash_table_lookup(table, key)) - 1;
}

static uint32_t note(GHashTable *table, const void *key, uint32_t number)
{
    g_hash_table_insert(table, (void *)key, GUINT_TO_POINTER(number + 1));
    return number;
}

/* Rust's older names leave out type arguments, so rows that would read the same are one. */
static uint32_t make_row(struct builder *builder, const struct tf_source_function *source,
                         const struct tr_insn *insn)
{
    const tf_profile *profile = builder->profile;
    tf_inline_rows *rows = builder->rows;
    g_autofree char *name = tr_demangle(source->name);
    struct tf_inline_row row = { .function = look_up(builder->functions, source),
                                 .module = tf_first_module(profile->functions, insn->module),
                                 .address = tf_insn_address(profile->tables, insn) };
    g_autofree char *key =
        g_strdup_printf("%" PRIu32 " %" PRIu32 " %p %" PRIu32 " %s", row.function, row.module,
                        (const void *)source->line.file, source->line.number, name);
    if (g_hash_table_contains(builder->rows_by_name, key))
        return look_up(builder->rows_by_name, key);
    if (row.function != TR_NONE)
        rows->row_by_function[row.function] = rows->rows->len;
    rows->has_bare_names |= source->is_bare;
    row.name = g_steal_pointer(&name);
    g_array_append_val(rows->rows, row);
    return note(builder->rows_by_name, g_steal_pointer(&key), rows->rows->len - 1);
}

static uint32_t find_copy(struct builder *builder, const struct tf_inlined *inlined,
                          const struct tr_insn *insn)
{
    if (!inlined || g_hash_table_contains(builder->copies, inlined))
        return look_up(builder->copies, inlined);
    struct tf_inline_copy copy = { look_up(builder->rows_by_source, inlined->function),
                                   find_copy(builder, inlined->outer, insn) };
    if (copy.row == TR_NONE)
        copy.row = note(builder->rows_by_source, inlined->function,
                        make_row(builder, inlined->function, insn));
    g_array_append_val(builder->rows->copies, copy);
    return note(builder->copies, inlined, builder->rows->copies->len - 1);
}

static void clear_row(void *row)
{
    g_free(((struct tf_inline_row *)row)->name);
}

tf_inline_rows *tf_inline_rows_new(const tf_profile *profile, tf_sources *sources)
{
    const struct tr_tables *tables = profile->tables;
    tf_inline_rows *rows = g_new(tf_inline_rows, 1);
    *rows = (tf_inline_rows){ g_array_new(FALSE, FALSE, sizeof(struct tf_inline_row)),
                              g_array_new(FALSE, FALSE, sizeof(struct tf_inline_copy)),
                              g_new(uint32_t, tables->insns->len),
                              g_new(uint32_t, profile->functions->limit),
                              g_new0(uint64_t, profile->functions->limit),
                              false };
    g_array_set_clear_func(rows->rows, clear_row);
    g_autoptr(GHashTable) functions = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) by_source = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) by_name = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) copies = g_hash_table_new(NULL, NULL);
    struct builder builder = { profile, rows, functions, by_source, by_name, copies };
    for (uint32_t function = 0; function < profile->functions->limit; function++)
        rows->row_by_function[function] = TR_NONE;
    for (uint32_t function = profile->functions->list->len; function-- > 0;)
        note(functions, tf_sources_function(sources, function), function);
    for (uint32_t insn = 0; insn < tables->insns->len; insn++)
        rows->copy_by_insn[insn] =
            find_copy(&builder, tf_sources_inlined(sources, insn), tr_insn_at(tables, insn));
    return rows;
}

void tf_inline_rows_free(tf_inline_rows *rows)
{
    if (!rows)
        return;
    g_array_unref(rows->rows);
    g_array_unref(rows->copies);
    g_free(rows->copy_by_insn);
    g_free(rows->row_by_function);
    g_free(rows->held);
    g_free(rows);
}
