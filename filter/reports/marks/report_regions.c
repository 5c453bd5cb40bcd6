/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "census.h"
#include "common/text.h"
#include "filter/base/ranking.h"
#include "filter/print/table.h"
#include "reports.h"

static const struct tr_column columns[] = {
    { "entries", TR_COLUMN_COUNT },
    { "instructions", TR_COLUMN_COUNT },
    { "min", TR_COLUMN_COUNT },
    { "mean", TR_COLUMN_COUNT },
    { "max", TR_COLUMN_COUNT },
    { "region", TR_COLUMN_TEXT },
    { 0 },
};

static void add_row(struct tr_table *table, const char *name, const struct tr_region_sums *sums)
{
    tr_table_add(table, tr_cell_count(sums->nentries));
    tr_table_add(table, tr_cell_count(sums->ninsns));
    tr_table_add(table, tr_cell_count(sums->min));
    tr_table_add(table, sums->min == sums->max
                            ? tr_cell_count(sums->min)
                            : json_real(sums->of_entries / (double)sums->nentries));
    tr_table_add(table, tr_cell_count(sums->max));
    tr_table_add(table, tr_cell_text(name));
}

static void add_note(const tr_profile *profile, const tr_regions *regions,
                     const struct tr_output *output)
{
    const char *note = tr_census_note(regions, NULL);
    if (!note || g_ptr_array_find_with_equal_func(profile->warnings, note, g_str_equal, NULL))
        return;
    if (output->format == TR_FORMAT_TEXT)
        fprintf(output->file, "\n%s.\n", note);
    else
        tr_say("%s", note);
}

bool tr_report_regions(const tr_profile *profile, const struct tr_output *output, GError **error)
{
    g_autoptr(tr_regions) regions = tr_regions_new(profile, error);
    g_autofree struct tr_region_sums *sums =
        regions ? tr_census_take(profile, regions, error) : NULL;
    if (!sums)
        return false;
    g_autoptr(GArray) ranking = tr_ranking_new();
    for (uint32_t i = 0; i < regions->list->len; i++)
        if (sums[i].nentries)
            tr_ranking_add(ranking, (struct tr_rank){ .cost = sums[i].ninsns, .item = i });
    tr_ranking_sort(ranking);
    if (!ranking->len)
        tr_say("no region was entered; TR_BEGIN and TR_END of trmark.h mark one");

    struct tr_table *table = tr_table_begin(output, columns);
    for (guint i = 0; i < ranking->len && tr_table_has_room(table); i++) {
        uint32_t region = tr_rank_at(ranking, i)->item;
        add_row(table, tr_region_at(regions, region)->name, &sums[region]);
    }
    tr_table_end(table, ranking->len);
    add_note(profile, regions, output);
    return true;
}
