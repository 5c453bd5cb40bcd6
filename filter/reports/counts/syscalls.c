/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The kernel's work, by the system call or fault that caused it. */
#include "filter/base/ranking.h"
#include "kernel_causes.h"
#include "reports.h"
#include "summary.h"

static const struct tf_column columns[] = {
    { "kernel_instructions", TF_COLUMN_COUNT },
    { "share", TF_COLUMN_SHARE },
    { "calls", TF_COLUMN_COUNT },
    { "kind", TF_COLUMN_TEXT },
    { "name", TF_COLUMN_TEXT },
    { 0 },
};

struct tf_kernel_work tf_kernel_work_total(const tf_profile *profile)
{
    struct tf_kernel_work total = { 0 };
    for (uint32_t i = 0; i < profile->tables->causes->len; i++) {
        bool is_call = tr_cause_at(profile->tables, i)->kind != TR_CAUSE_FAULT;
        total.ncalls += is_call ? profile->counts->causes[i].ncalls : 0;
        total.ninsns += profile->counts->causes[i].ninsns;
    }
    return total;
}

/* A rank's item is a cause, or one past the last for what has none. */
static void add_row(struct tf_table *table, const tf_profile *profile, const struct tf_rank *rank,
                    uint64_t total)
{
    static const char *const kinds[TR_CAUSE_KINDS] = { "call", "call32", "fault" };
    const struct tr_cause *cause =
        rank->item < profile->tables->causes->len ? tr_cause_at(profile->tables, rank->item) : NULL;
    tf_table_add(table, tf_cell_count(rank->cost));
    tf_table_add(table, tf_cell_share(rank->cost, total));
    tf_table_add(table, tf_cell_count(cause ? profile->counts->causes[rank->item].ncalls : 0));
    tf_table_add(table, tf_cell_text(cause ? kinds[cause->kind] : NULL));
    tf_table_add(table, tf_cell_text(cause ? cause->name : "(unfinished)"));
}

/* Where --mode takes the kernel's code, a selection may hold a part of a call. */
static bool count_work(const tf_profile *profile, uint64_t *ninsns, GError **error)
{
    if (profile->selection.with_kernel && tf_selection_cuts(&profile->selection))
        return tf_count_kernel_causes(profile, ninsns, error);
    for (uint32_t i = 0; i < profile->tables->causes->len; i++)
        ninsns[i] = profile->counts->causes[i].ninsns;
    return true;
}

bool tf_report_syscalls(const tf_profile *profile, const struct tf_output *output, GError **error)
{
    if (!profile->tables->causes->len)
        return tf_fail(error, "the trace has no counts of system calls, which only trrecord makes, "
                              "since release 0.2.0");
    uint32_t ncauses = profile->tables->causes->len;
    g_autofree uint64_t *ninsns = g_new0(uint64_t, ncauses);
    if (!count_work(profile, ninsns, error))
        return false;
    g_autoptr(GArray) ranking = tf_ranking_new();
    uint64_t total = 0;
    for (uint32_t i = 0; i < ncauses; i++) {
        total += ninsns[i];
        if (profile->counts->causes[i].ncalls || ninsns[i])
            tf_ranking_add(ranking, (struct tf_rank){ .cost = ninsns[i], .item = i });
    }
    if (profile->counts->nkernel > total) {
        tf_ranking_add(
            ranking, (struct tf_rank){ .cost = profile->counts->nkernel - total, .item = ncauses });
        total = profile->counts->nkernel;
    }
    tf_ranking_sort(ranking);

    struct tf_table *table = tf_table_begin(output, columns);
    for (guint i = 0; i < ranking->len && tf_table_has_room(table); i++)
        add_row(table, profile, tf_rank_at(ranking, i), total);
    tf_table_end(table, ranking->len);
    return true;
}
