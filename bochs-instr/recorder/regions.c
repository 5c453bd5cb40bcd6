/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "regions.h"

void tb_regions_clear(struct tb_regions *regions)
{
    g_clear_pointer(&regions->depths, g_hash_table_unref);
    *regions = (struct tb_regions){ 0 };
}

/* An end that has no begin closes nothing. */
static void change_depth(struct tb_regions *regions, struct tb_mark_name *name, int change)
{
    if (!regions->depths)
        regions->depths = g_hash_table_new(NULL, NULL);
    gssize depth = (gssize)g_hash_table_lookup(regions->depths, name) + change;
    if (depth > 0)
        g_hash_table_insert(regions->depths, name, GSIZE_TO_POINTER(depth));
    else
        g_hash_table_remove(regions->depths, name);
}

void tb_regions_follow(struct tb_regions *regions, bool *is_started, enum tr_mark_type type,
                       struct tb_mark_name *name, uint64_t number)
{
    if (type == TR_MARK_BEGIN || type == TR_MARK_END)
        change_depth(regions, name, type == TR_MARK_BEGIN ? 1 : -1);
    else if (type == TR_MARK_START || type == TR_MARK_STOP)
        *is_started = type == TR_MARK_START;
    else if (type == TR_MARK_TOGGLE)
        regions->is_toggled = !regions->is_toggled;
    else if (type == TR_MARK_SSC && (number == TR_SSC_START || number == TR_SSC_STOP))
        regions->is_in_ssc = number == TR_SSC_START;
}

bool tb_regions_any_open(const struct tb_regions *regions)
{
    return regions->is_toggled || regions->is_in_ssc ||
           (regions->depths && g_hash_table_size(regions->depths));
}
