/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include <string.h>

#include "filter/base/ranking.h"
#include "filter/reports/counts/columns.h"
#include "filter/source/code_map.h"
#include "filter/walk/walk.h"
#include "reports.h"

#define HISTORY_NBITS 14
#define NCOUNTERS (1U << HISTORY_NBITS)

enum counter { STRONGLY_NOT_TAKEN, WEAKLY_NOT_TAKEN, WEAKLY_TAKEN, STRONGLY_TAKEN };

/* gshare, as docs/source.md defines it. */
struct predictor {
    uint32_t history;
    uint8_t counters[NCOUNTERS];
};

struct branch_sim {
    GPtrArray *predictors; /* by process, made on demand */
    int16_t *low_bits;     /* by instruction: of its address, or -1 when it is no branch */
    uint64_t *missed;      /* by instruction */
};

static const struct tf_column columns[] = {
    { "count", TF_COLUMN_COUNT },        { "taken", TF_COLUMN_COUNT },
    { "not_taken", TF_COLUMN_COUNT },    { "ratio", TF_COLUMN_SHARE },
    { "mispredicted", TF_COLUMN_COUNT }, TF_LOCATION_COLUMNS,
    { "disassembly", TF_COLUMN_TEXT },   { 0 },
};

static bool mispredicts(struct predictor *predictor, uint32_t address, bool taken)
{
    uint8_t *counter = &predictor->counters[(address ^ predictor->history) % NCOUNTERS];
    bool predicted = *counter >= WEAKLY_TAKEN;
    *counter += taken ? *counter < STRONGLY_TAKEN : -(*counter > STRONGLY_NOT_TAKEN);
    predictor->history = predictor->history << 1 | taken;
    return predicted != taken;
}

static struct predictor *predictor_of(struct branch_sim *simulation, uint32_t process)
{
    struct predictor *predictor = simulation->predictors->pdata[process];
    if (!predictor) {
        predictor = simulation->predictors->pdata[process] = g_new0(struct predictor, 1);
        memset(predictor->counters, WEAKLY_NOT_TAKEN, sizeof predictor->counters);
    }
    return predictor;
}

static bool predict(const struct tf_walk_event *event, void *data)
{
    struct branch_sim *simulation = data;
    if (!event->insns)
        return true;
    struct predictor *predictor = predictor_of(simulation, event->process);
    bool ends_taken = tr_step_kind(event->step) == TR_STEP_BLOCK_TAKEN;
    for (uint32_t i = 0; i < event->ninsns; i++) {
        uint32_t insn = event->insns[i];
        if (simulation->low_bits[insn] >= 0)
            simulation->missed[insn] += mispredicts(predictor, simulation->low_bits[insn],
                                                    ends_taken && i + 1 == event->ninsns);
    }
    return true;
}

static bool count_missed(const tf_profile *profile, uint64_t *missed, GError **error)
{
    const struct tr_tables *tables = profile->tables;
    g_autoptr(GPtrArray) predictors = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_set_size(predictors, (int)tables->processes->len);
    g_autofree int16_t *low_bits = g_new(int16_t, tables->insns->len);
    for (uint32_t i = 0; i < tables->insns->len; i++) {
        const struct tr_insn *insn = tr_insn_at(tables, i);
        low_bits[i] = insn->kind == TR_INSN_BRANCH ? (int16_t)(insn->vaddr % NCOUNTERS) : -1;
    }
    struct branch_sim simulation = { predictors, low_bits, missed };
    return tf_walk(profile->trace, &profile->selection, predict, &simulation, error);
}

static GArray *rank_branches(const struct tf_counts *counts)
{
    GArray *ranking = tf_ranking_new();
    for (uint32_t i = 0; i < counts->tables->insns->len; i++) {
        const struct tr_insn *insn = tr_insn_at(counts->tables, i);
        if (insn->kind == TR_INSN_BRANCH && counts->insns[i])
            tf_ranking_add(ranking,
                           (struct tf_rank){ .cost = counts->insns[i],
                                             .address = tf_insn_address(counts->tables, insn),
                                             .item = i });
    }
    tf_ranking_sort(ranking);
    return ranking;
}

static void add_row(struct tf_table *table, const tf_profile *profile, const struct tf_rank *rank,
                    uint64_t taken, const uint64_t *missed)
{
    const struct tr_insn *insn = tr_insn_at(profile->tables, rank->item);
    tf_table_add(table, tf_cell_count(rank->cost));
    tf_table_add(table, tf_cell_count(taken));
    tf_table_add(table, tf_cell_count(rank->cost - taken));
    tf_table_add(table, tf_cell_share(taken, rank->cost));
    tf_table_add(table, missed ? tf_cell_count(missed[rank->item]) : json_null());
    tf_table_add_location(table, profile, rank->item);
    tf_table_add(table, tf_cell_take(tf_disassemble(profile->disassembler, insn, rank->address)));
}

void tf_branches_write(const tf_profile *profile, const struct tf_output *output,
                       const uint64_t *missed)
{
    g_autofree uint64_t *taken = tf_count_taken(profile->counts);
    g_autoptr(GArray) ranking = rank_branches(profile->counts);
    struct tf_table *table = tf_table_begin(output, columns);
    for (guint i = 0; i < ranking->len && tf_table_has_room(table); i++) {
        const struct tf_rank *rank = tf_rank_at(ranking, i);
        add_row(table, profile, rank, taken[rank->item], missed);
    }
    tf_table_end(table, ranking->len);
}

bool tf_report_branches(const tf_profile *profile, const struct tf_output *output, GError **error)
{
    g_autofree uint64_t *missed = g_new0(uint64_t, profile->tables->insns->len);
    if (!count_missed(profile, missed, error))
        return false;
    tf_branches_write(profile, output, missed);
    return true;
}
