/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "regions.h"

#include "client_requests.h"
#include "filter/walk/walk.h"

static bool has_run(const tf_profile *profile, uint32_t mark)
{
    return tf_selection_has_process(&profile->selection,
                                    tr_mark_at(profile->tables, mark)->process) &&
           tr_tally_mark(tr_trace_tally(profile->trace), mark) > 0;
}

bool tf_has_mark(const tf_profile *profile, enum tr_mark_type type)
{
    for (uint32_t i = 0; i < profile->tables->marks->len; i++)
        if (tr_mark_at(profile->tables, i)->type == type && has_run(profile, i))
            return true;
    return false;
}

uint32_t tf_regions_add(tf_regions *regions, struct tf_region region)
{
    g_array_append_val(regions->list, region);
    return regions->list->len - 1;
}

static void add_named(tf_regions *regions, const tf_profile *profile)
{
    g_autoptr(GHashTable) first_marks = g_hash_table_new(g_str_hash, g_str_equal);
    for (uint32_t i = 0; i < regions->tables->marks->len; i++) {
        const struct tr_mark *mark = tr_mark_at(regions->tables, i);
        regions->of_mark[i] = TR_NONE;
        if ((mark->type != TR_MARK_BEGIN && mark->type != TR_MARK_END) || !has_run(profile, i))
            continue;
        const uint32_t *known = g_hash_table_lookup(first_marks, mark->name);
        regions->of_mark[i] =
            known ? *known
                  : tf_regions_add(regions,
                                   (struct tf_region){ TR_REGION_NAMED, .name = mark->name });
        if (mark->text_status != TR_TEXT_WHOLE)
            g_array_index(regions->list, struct tf_region, regions->of_mark[i]).name_status =
                mark->text_status;
        g_hash_table_insert(first_marks, (char *)mark->name, &regions->of_mark[i]);
    }
}

bool tf_observe_onwards(const tf_profile *profile, const struct tf_observer *observer,
                        GError **error)
{
    uint32_t nprocesses = profile->selection.windows ? profile->tables->processes->len : 0;
    g_autofree struct tf_window *windows = g_new(struct tf_window, nprocesses);
    for (uint32_t process = 0; process < nprocesses; process++)
        windows[process] =
            (struct tf_window){ profile->selection.windows[process].start, UINT64_MAX };
    struct tf_selection onwards = tf_selection_whole(&profile->selection);
    onwards.windows = windows;
    return tf_observe(profile->trace, &onwards, observer, error);
}

tf_regions *tf_regions_new(const tf_profile *profile, GError **error)
{
    g_autoptr(tf_regions) regions = g_new0(tf_regions, 1);
    regions->tables = profile->tables;
    regions->list = g_array_new(FALSE, FALSE, sizeof(struct tf_region));
    regions->of_mark = g_new(uint32_t, regions->tables->marks->len);
    regions->names = g_string_chunk_new(0);
    regions->requests = g_new0(struct tf_requests, regions->tables->processes->len);
    for (uint32_t process = 0; process < regions->tables->processes->len; process++)
        regions->requests[process].list = g_array_new(FALSE, FALSE, sizeof(struct tf_request));
    add_named(regions, profile);
    if (!tf_regions_add_callgrind(regions, profile, error))
        return NULL;
    regions->of_kind[TR_REGION_SSC] =
        tf_has_mark(profile, TR_MARK_SSC)
            ? tf_regions_add(regions, (struct tf_region){ TR_REGION_SSC, .name = "ssc" })
            : TR_NONE;
    return g_steal_pointer(&regions);
}

void tf_regions_free(tf_regions *regions)
{
    if (!regions)
        return;
    g_array_unref(regions->list);
    for (uint32_t process = 0; process < regions->tables->processes->len; process++)
        g_array_unref(regions->requests[process].list);
    g_free(regions->requests);
    g_string_chunk_free(regions->names);
    g_free(regions->of_mark);
    g_free(regions);
}
