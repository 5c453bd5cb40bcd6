/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "columns.h"

void tr_table_add_place(struct tr_table *table, const tr_profile *profile, uint32_t insn)
{
    const struct tr_insn *row = tr_insn_at(profile->tables, insn);
    tr_table_add(table, tr_cell_ordinal(row->process));
    tr_table_add(table, tr_cell_address(tr_insn_address(profile->tables, row)));
    tr_table_add(table, tr_cell_text(tr_module_name(profile->tables, row->module)));
    tr_table_add(table, tr_cell_take(tr_names_place(profile->names, insn)));
}

void tr_table_add_totals(struct tr_table *table, const struct tr_totals *totals)
{
    tr_table_add(table, tr_cell_count(totals->logged));
    tr_table_add(table, tr_cell_count(totals->unlogged));
    tr_table_add(table, tr_cell_count(tr_total(totals)));
}
