/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "common/pairs.h"
#include "filter/cost/predictor.h"
#include "filter/reports/counts/insn_rows.h"
#include "filter/walk/walk.h"
#include "reports.h"

struct row {
    struct tr_pair key; /* the process and the instruction */
    uint64_t nmissed;
};

struct branch_sim {
    GPtrArray *predictors; /* by process */
    int16_t *low_bits;     /* by instruction: of its address, or -1 when it is no branch */
    struct tr_pairs *rows; /* those that are shown */
};

static const struct tf_column columns[] = {
    { "count", TF_COLUMN_COUNT },        { "taken", TF_COLUMN_COUNT },
    { "not_taken", TF_COLUMN_COUNT },    { "ratio", TF_COLUMN_SHARE },
    { "mispredicted", TF_COLUMN_COUNT }, TF_LOCATION_COLUMNS,
    { "disassembly", TF_COLUMN_TEXT },   { 0 },
};

static bool predict(const struct tf_walk_event *event, void *data)
{
    struct branch_sim *simulation = data;
    if (!event->insns)
        return true;
    struct tf_predictor *predictor = tf_predictor_of(simulation->predictors, event->process);
    bool ends_taken = tr_step_kind(event->step) == TR_STEP_BLOCK_TAKEN;
    for (uint32_t i = 0; i < event->ninsns; i++) {
        uint32_t insn = event->insns[i];
        if (simulation->low_bits[insn] < 0 ||
            !tf_mispredicts_direction(predictor, simulation->low_bits[insn],
                                      ends_taken && i + 1 == event->ninsns))
            continue;
        uint32_t ordinal =
            tr_pairs_slot(simulation->rows, (struct tr_pair){ event->process, insn })->ordinal;
        if (ordinal)
            tr_pairs_row(simulation->rows, struct row, ordinal - 1)->nmissed++;
    }
    return true;
}

static bool count_missed(const tf_profile *profile, struct tr_pairs *rows, GError **error)
{
    const struct tr_tables *tables = profile->tables;
    g_autoptr(GPtrArray) predictors = tf_predictors_new(tables->processes->len);
    g_autofree int16_t *low_bits = g_new(int16_t, tables->insns->len);
    for (uint32_t i = 0; i < tables->insns->len; i++) {
        const struct tr_insn *insn = tr_insn_at(tables, i);
        low_bits[i] =
            insn->kind == TR_INSN_BRANCH ? (int16_t)(insn->vaddr % TF_PREDICTOR_NCOUNTERS) : -1;
    }
    struct branch_sim simulation = { predictors, low_bits, rows };
    return tf_walk(profile->trace, &profile->selection, predict, &simulation, error);
}

/* A rank's detail is how often the branch was taken. */
static void rank_branches(const struct tf_counts *counts, void *shortlist)
{
    for (guint i = 0; i < counts->ran->len; i++) {
        uint32_t insn = tf_counts_ran_at(counts, i);
        if (tr_insn_at(counts->tables, insn)->kind == TR_INSN_BRANCH)
            tf_insn_rows_add(shortlist, counts,
                             (struct tf_rank){ .cost = counts->insns[insn],
                                               .item = insn,
                                               .detail = counts->taken[insn] });
    }
}

static void add_row(struct tf_table *table, const tf_profile *profile, const struct tf_rank *rank,
                    const struct row *simulated)
{
    const struct tr_insn *insn = tr_insn_at(profile->tables, rank->item);
    tf_table_add(table, tf_cell_count(rank->cost));
    tf_table_add(table, tf_cell_count(rank->detail));
    tf_table_add(table, tf_cell_count(rank->cost - rank->detail));
    tf_table_add(table, tf_cell_share(rank->detail, rank->cost));
    tf_table_add(table, simulated ? tf_cell_count(simulated->nmissed) : json_null());
    tf_table_add_location(table, profile, rank);
    tf_table_add(table, tf_cell_take(tf_disassemble(profile->disassembler, insn, rank->address)));
}

bool tf_branches_write(const tf_profile *profile, const struct tf_output *output, bool simulates,
                       GError **error)
{
    struct tf_shortlist shortlist;
    if (!tf_insn_rows_rank(profile, output, rank_branches, &shortlist, error))
        return false;
    g_autoptr(GArray) ranking = shortlist.ranking;
    struct tr_pairs rows;
    tr_pairs_init(&rows, sizeof(struct row));
    for (guint i = 0; simulates && i < ranking->len; i++)
        tr_pairs_number(&rows, tf_rank_at(ranking, i)->process, tf_rank_at(ranking, i)->item);
    bool done = !simulates || count_missed(profile, &rows, error);
    if (done) {
        struct tf_table *table = tf_table_begin(output, columns);
        for (guint i = 0; i < ranking->len && tf_table_has_room(table); i++)
            add_row(table, profile, tf_rank_at(ranking, i),
                    simulates ? tr_pairs_row(&rows, struct row, i) : NULL);
        tf_table_end(table, shortlist.nadded);
    }
    tr_pairs_clear(&rows);
    return done;
}

bool tf_report_branches(const tf_profile *profile, const struct tf_output *output, GError **error)
{
    return tf_branches_write(profile, output, true, error);
}
