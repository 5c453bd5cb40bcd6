/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "columns.h"

void tf_table_add_location(struct tf_table *table, const tf_profile *profile,
                           const struct tf_rank *rank)
{
    uint32_t insn = rank->item;
    const struct tr_insn *row = tr_insn_at(profile->tables, insn);
    tf_table_add(table, tf_cell_ordinal(rank->process));
    tf_table_add(table, tf_cell_address(tf_insn_address(profile->tables, row)));
    tf_table_add(table, tf_cell_text(tf_module_name(profile->tables, row->module)));
    tf_table_add(table, tf_cell_take(tf_insn_location(profile->names, insn)));
}

void tf_table_add_function(struct tf_table *table, const tf_profile *profile, uint32_t number)
{
    const struct tf_function *function = tf_function_at(profile->functions, number);
    tf_table_add(table, function->has_address ? tf_cell_address(function->address) : json_null());
    tf_table_add(table, tf_cell_text(tf_module_name(profile->tables, function->module)));
    tf_table_add(table, tf_cell_text(tf_function_name(profile->functions, number)));
}

void tf_table_add_totals(struct tf_table *table, const struct tr_totals *totals)
{
    tf_table_add(table, tf_cell_count(totals->logged));
    tf_table_add(table, tf_cell_count(totals->unlogged));
    tf_table_add(table, tf_cell_count(tf_total(totals)));
}
