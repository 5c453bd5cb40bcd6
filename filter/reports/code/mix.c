/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include <capstone/capstone.h>
#include <string.h>

#include "filter/base/ranking.h"
#include "filter/names/traits.h"
#include "filter/source/settings.h"
#include "reports.h"

const char *const tf_mix_words[TF_MIX_WAYS] = { "mnemonic", "class", "extension" };

struct mix_row {
    const char *names[TF_MIX_WAYS]; /* interned */
    uint64_t count;
};

/* The mnemonic is the one that disassembly shows, where there is one. */
static struct mix_row describe(const tf_profile *profile, const struct tr_insn *insn)
{
    struct tf_traits traits = tf_insn_traits(insn);
    const cs_insn *decoded = tf_capstone_insn(profile->disassembler, insn, insn->vaddr);
    return (
        struct mix_row){ .names = { decoded ? g_intern_string(decoded->mnemonic) : traits.mnemonic,
                                    traits.class, traits.extension } };
}

static void add(GHashTable *rows, enum tf_mix_by by, const struct mix_row *insn, uint64_t count)
{
    struct mix_row *row = g_hash_table_lookup(rows, insn->names[by]);
    if (!row) {
        row = g_memdup2(insn, sizeof *insn);
        g_hash_table_insert(rows, (void *)insn->names[by], row);
    }
    row->count += count;
    for (size_t i = 0; i < TF_MIX_WAYS; i++)
        if (row->names[i] != insn->names[i])
            row->names[i] = "(several)";
}

static int by_count_then_name(const void *left, const void *right, void *by)
{
    const struct mix_row *a = left, *b = right;
    int way = GPOINTER_TO_INT(by);
    return a->count != b->count ? tf_compare(b->count, a->count)
                                : strcmp(a->names[way], b->names[way]);
}

static void add_row(struct tf_table *table, const struct mix_row *row, enum tf_mix_by by,
                    uint64_t logged)
{
    tf_table_add(table, tf_cell_count(row->count));
    tf_table_add(table, tf_cell_share(row->count, logged));
    tf_table_add(table, tf_cell_text(row->names[by]));
    if (by == TF_MIX_BY_MNEMONIC) {
        tf_table_add(table, tf_cell_text(row->names[TF_MIX_BY_CLASS]));
        tf_table_add(table, tf_cell_text(row->names[TF_MIX_BY_EXTENSION]));
    }
}

void tf_mix_write(const tf_profile *profile, const struct tf_output *output, enum tf_mix_by by)
{
    g_autoptr(GHashTable) rows = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    for (uint32_t i = 0; i < profile->tables->insns->len; i++) {
        if (!profile->counts->insns[i])
            continue;
        struct mix_row insn = describe(profile, tr_insn_at(profile->tables, i));
        add(rows, by, &insn, profile->counts->insns[i]);
    }
    g_autoptr(GList) sorted = g_list_sort_with_data(g_hash_table_get_values(rows),
                                                    by_count_then_name, GINT_TO_POINTER(by));
    const struct tf_column columns[] = {
        { "count", TF_COLUMN_COUNT },
        { "share", TF_COLUMN_SHARE },
        { tf_mix_words[by], TF_COLUMN_TEXT },
        { by == TF_MIX_BY_MNEMONIC ? "class" : NULL, TF_COLUMN_TEXT },
        { "extension", TF_COLUMN_TEXT },
        { 0 },
    };
    struct tf_table *table = tf_table_begin(output, columns);
    for (GList *link = sorted; link && tf_table_has_room(table); link = link->next)
        add_row(table, link->data, by, profile->counts->totals.logged);
    tf_table_end(table, g_hash_table_size(rows));
}

bool tf_report_mix(const tf_profile *profile, const struct tf_output *output,
                   GError **error G_GNUC_UNUSED)
{
    tf_mix_write(profile, output, tf_code_settings(profile->options)->mix_by);
    return true;
}
