/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The kernel's work, by the system call or fault that caused it. */
#include "filter/base/ranking.h"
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

static void add_row(struct tf_table *table, const tf_profile *profile, uint32_t number,
                    uint64_t total)
{
    static const char *const kinds[TR_CAUSE_KINDS] = { "call", "call32", "fault" };
    const struct tr_cause *cause = tr_cause_at(profile->tables, number);
    const struct tf_kernel_work *work = &profile->counts->causes[number];
    tf_table_add(table, tf_cell_count(work->ninsns));
    tf_table_add(table, tf_cell_share(work->ninsns, total));
    tf_table_add(table, tf_cell_count(work->ncalls));
    tf_table_add(table, tf_cell_text(kinds[cause->kind]));
    tf_table_add(table, tf_cell_text(cause->name));
}

bool tf_report_syscalls(const tf_profile *profile, const struct tf_output *output, GError **error)
{
    if (!profile->tables->causes->len)
        return tf_fail(error,
                       "%s: the trace has no counts of system calls, which trrecord makes since "
                       "release 0.2.0",
                       tf_input_name(profile->path));
    g_autoptr(GArray) ranking = tf_ranking_new();
    for (uint32_t i = 0; i < profile->tables->causes->len; i++) {
        const struct tf_kernel_work *work = &profile->counts->causes[i];
        if (work->ncalls || work->ninsns)
            tf_ranking_add(ranking, (struct tf_rank){ .cost = work->ninsns, .item = i });
    }
    tf_ranking_sort(ranking);

    uint64_t total = tf_kernel_work_total(profile).ninsns;
    struct tf_table *table = tf_table_begin(output, columns);
    for (guint i = 0; i < ranking->len && tf_table_has_room(table); i++)
        add_row(table, profile, tf_rank_at(ranking, i)->item, total);
    tf_table_end(table, ranking->len);
    return true;
}
