/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include <capstone/capstone.h>
#include <string.h>

#include "filter/base/ranking.h"
#include "filter/names/traits.h"
#include "filter/source/settings.h"
#include "reports.h"

const char *const tr_mix_words[TR_MIX_WAYS] = { "mnemonic", "class", "extension" };

struct row {
    const char *names[TR_MIX_WAYS]; /* interned */
    uint64_t count;
};

/* The mnemonic is the one that disassembly shows, where there is one. */
static struct row describe(const tr_profile *profile, const struct tr_insn *insn)
{
    struct tr_traits traits = tr_insn_traits(insn);
    const cs_insn *decoded = tr_decode(profile->disassembler, insn, insn->vaddr);
    return (struct row){ .names = { decoded ? g_intern_string(decoded->mnemonic) : traits.mnemonic,
                                    traits.class, traits.extension } };
}

static void add(GHashTable *rows, enum tr_mix_by by, const struct row *insn, uint64_t count)
{
    struct row *row = g_hash_table_lookup(rows, insn->names[by]);
    if (!row) {
        row = g_memdup2(insn, sizeof *insn);
        g_hash_table_insert(rows, (void *)insn->names[by], row);
    }
    row->count += count;
    for (size_t i = 0; i < TR_MIX_WAYS; i++)
        if (row->names[i] != insn->names[i])
            row->names[i] = "(several)";
}

static int by_count_then_name(const void *left, const void *right, void *by)
{
    const struct row *a = left, *b = right;
    int way = GPOINTER_TO_INT(by);
    return a->count != b->count ? tr_compare(b->count, a->count)
                                : strcmp(a->names[way], b->names[way]);
}

static void add_row(struct tr_table *table, const struct row *row, enum tr_mix_by by,
                    uint64_t logged)
{
    tr_table_add(table, tr_cell_count(row->count));
    tr_table_add(table, tr_cell_share(row->count, logged));
    tr_table_add(table, tr_cell_text(row->names[by]));
    if (by == TR_MIX_BY_MNEMONIC) {
        tr_table_add(table, tr_cell_text(row->names[TR_MIX_BY_CLASS]));
        tr_table_add(table, tr_cell_text(row->names[TR_MIX_BY_EXTENSION]));
    }
}

void tr_mix_write(const tr_profile *profile, const struct tr_output *output, enum tr_mix_by by)
{
    g_autoptr(GHashTable) rows = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    for (uint32_t i = 0; i < profile->tables->insns->len; i++) {
        if (!profile->counts->insns[i])
            continue;
        struct row insn = describe(profile, tr_insn_at(profile->tables, i));
        add(rows, by, &insn, profile->counts->insns[i]);
    }
    g_autoptr(GList) sorted = g_list_sort_with_data(g_hash_table_get_values(rows),
                                                    by_count_then_name, GINT_TO_POINTER(by));
    const struct tr_column columns[] = {
        { "count", TR_COLUMN_COUNT },
        { "share", TR_COLUMN_SHARE },
        { tr_mix_words[by], TR_COLUMN_TEXT },
        { by == TR_MIX_BY_MNEMONIC ? "class" : NULL, TR_COLUMN_TEXT },
        { "extension", TR_COLUMN_TEXT },
        { 0 },
    };
    struct tr_table *table = tr_table_begin(output, columns);
    for (GList *link = sorted; link && tr_table_has_room(table); link = link->next)
        add_row(table, link->data, by, profile->counts->totals.logged);
    tr_table_end(table, g_hash_table_size(rows));
}

bool tr_report_mix(const tr_profile *profile, const struct tr_output *output,
                   GError **error G_GNUC_UNUSED)
{
    tr_mix_write(profile, output, tr_code_settings(profile->options)->mix_by);
    return true;
}
