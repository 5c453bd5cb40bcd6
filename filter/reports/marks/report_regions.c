/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "common/text.h"
#include "filter/base/ranking.h"
#include "filter/base/warning.h"
#include "filter/cost/model.h"
#include "filter/reports/counts/columns.h"
#include "region_cycles.h"
#include "reports.h"

static const struct tf_column columns[] = {
    { "entries", TF_COLUMN_COUNT },
    { "instructions", TF_COLUMN_COUNT },
    { "min", TF_COLUMN_COUNT },
    { "mean", TF_COLUMN_COUNT },
    { "max", TF_COLUMN_COUNT },
    { "region", TF_COLUMN_TEXT },
    { 0 },
};

static void add_row(struct tf_table *table, const char *name, const struct tf_region_sums *sums)
{
    tf_table_add(table, tf_cell_count(sums->nentries));
    tf_table_add(table, tf_cell_count(sums->ninsns));
    tf_table_add(table, tf_cell_count(sums->min));
    tf_table_add(table, sums->min == sums->max
                            ? tf_cell_count(sums->min)
                            : json_real(sums->of_entries / (double)sums->nentries));
    tf_table_add(table, tf_cell_count(sums->max));
    tf_table_add(table, tf_cell_text(name));
}

static void add_note(const tf_profile *profile, const tf_regions *regions,
                     const struct tf_output *output)
{
    const char *note = tf_regions_note(regions, NULL);
    if (!note || g_ptr_array_find_with_equal_func(profile->warnings, note, g_str_equal, NULL))
        return;
    if (tf_format_is_for_people(output->format))
        fprintf(output->file, "\n%s.\n", note);
    else
        tr_say("%s", note);
}

bool tf_report_regions(const tf_profile *profile, const struct tf_output *output, GError **error)
{
    g_autoptr(tf_regions) regions = tf_regions_new(profile, error);
    g_autofree struct tf_region_sums *sums =
        regions ? tf_region_sums_new(profile, regions, error) : NULL;
    g_autofree struct tf_region_cycles *cycles = NULL;
    if (!sums || (tf_cycles_asked(profile->options) &&
                  !(cycles = tf_region_cycles_new(profile, regions, error))))
        return false;
    g_autoptr(GArray) ranking = tf_ranking_new();
    for (uint32_t i = 0; i < regions->list->len; i++)
        if (sums[i].nentries)
            tf_ranking_add(
                ranking,
                (struct tf_rank){ .cost = cycles ? cycles[i].cycles : sums[i].ninsns, .item = i });
    tf_ranking_sort(ranking);
    if (!ranking->len && regions->list->len)
        tr_say("no region was entered in the selection");
    else if (!ranking->len)
        tr_say("no region was entered; TR_BEGIN and TR_END of trmark.h mark one");

    bool has_kernel = tf_counts_kernel_apart(profile);
    struct tf_column more[] = { tf_kernel_column(output),
                                { cycles ? "cycles" : NULL, TF_COLUMN_COUNT },
                                { 0 } };
    struct tf_table *table = tf_table_begin_with(output, columns, more + !has_kernel);
    for (guint i = 0; i < ranking->len && tf_table_has_room(table); i++) {
        uint32_t region = tf_rank_at(ranking, i)->item;
        add_row(table, tf_region_at(regions, region)->name, &sums[region]);
        if (has_kernel)
            tf_table_add(table, tf_cell_count(sums[region].nkernel));
        if (cycles)
            tf_table_add(table, tf_cell_count(cycles[region].cycles));
    }
    tf_table_end(table, ranking->len);
    for (uint32_t i = 0; i < regions->list->len; i++) {
        g_autofree char *text =
            tf_region_describe_threads(tf_region_at(regions, i)->name, &sums[i]);
        if (text)
            tf_warn("%s", text);
    }
    g_autofree char *caveat =
        cycles ? tf_region_cycles_caveat(profile, regions, sums, cycles) : NULL;
    if (caveat)
        tf_warn("%s", caveat);
    add_note(profile, regions, output);
    return true;
}
