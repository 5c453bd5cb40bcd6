/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include <string.h>

#include "filter/base/ranking.h"
#include "filter/reports/counts/columns.h"
#include "filter/source/sites.h"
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

struct simulation {
    GPtrArray *predictors; /* by space, made on demand */
    int16_t *low_bits;     /* by instruction: of its address, or -1 when it is no branch */
    uint64_t *missed;      /* by instruction */
};

static const struct tr_column columns[] = {
    { "count", TR_COLUMN_COUNT },        { "taken", TR_COLUMN_COUNT },
    { "not_taken", TR_COLUMN_COUNT },    { "ratio", TR_COLUMN_SHARE },
    { "mispredicted", TR_COLUMN_COUNT }, TR_PLACE_COLUMNS,
    { "disassembly", TR_COLUMN_TEXT },   { 0 },
};

static bool mispredicts(struct predictor *predictor, uint32_t address, bool taken)
{
    uint8_t *counter = &predictor->counters[(address ^ predictor->history) % NCOUNTERS];
    bool predicted = *counter >= WEAKLY_TAKEN;
    *counter += taken ? *counter < STRONGLY_TAKEN : -(*counter > STRONGLY_NOT_TAKEN);
    predictor->history = predictor->history << 1 | taken;
    return predicted != taken;
}

static struct predictor *predictor_of(struct simulation *simulation, uint32_t process)
{
    struct predictor *predictor = simulation->predictors->pdata[process];
    if (!predictor) {
        predictor = simulation->predictors->pdata[process] = g_new0(struct predictor, 1);
        memset(predictor->counters, WEAKLY_NOT_TAKEN, sizeof predictor->counters);
    }
    return predictor;
}

static bool predict(const struct tr_walk_event *event, void *data)
{
    struct simulation *simulation = data;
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

static bool count_missed(const tr_profile *profile, uint64_t *missed, GError **error)
{
    const struct tr_tables *tables = profile->tables;
    g_autoptr(GPtrArray) predictors = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_set_size(predictors, (int)tables->processes->len);
    g_autofree int16_t *low_bits = g_new(int16_t, tables->insns->len);
    for (uint32_t i = 0; i < tables->insns->len; i++) {
        const struct tr_insn *insn = tr_insn_at(tables, i);
        low_bits[i] = insn->kind == TR_INSN_BRANCH ? (int16_t)(insn->vaddr % NCOUNTERS) : -1;
    }
    struct simulation simulation = { predictors, low_bits, missed };
    return tr_walk(profile->trace, &profile->selection, predict, &simulation, error);
}

static GArray *rank_branches(const struct tr_counts *counts)
{
    GArray *ranking = tr_ranking_new();
    for (uint32_t i = 0; i < counts->tables->insns->len; i++) {
        const struct tr_insn *insn = tr_insn_at(counts->tables, i);
        if (insn->kind == TR_INSN_BRANCH && counts->insns[i])
            tr_ranking_add(ranking,
                           (struct tr_rank){ .cost = counts->insns[i],
                                             .address = tr_insn_address(counts->tables, insn),
                                             .item = i });
    }
    tr_ranking_sort(ranking);
    return ranking;
}

static void add_row(struct tr_table *table, const tr_profile *profile, const struct tr_rank *rank,
                    uint64_t taken, const uint64_t *missed)
{
    const struct tr_insn *insn = tr_insn_at(profile->tables, rank->item);
    tr_table_add(table, tr_cell_count(rank->cost));
    tr_table_add(table, tr_cell_count(taken));
    tr_table_add(table, tr_cell_count(rank->cost - taken));
    tr_table_add(table, tr_cell_share(taken, rank->cost));
    tr_table_add(table, missed ? tr_cell_count(missed[rank->item]) : json_null());
    tr_table_add_place(table, profile, rank->item);
    tr_table_add(table, tr_cell_take(tr_disassemble(profile->disassembler, insn, rank->address)));
}

void tr_branches_write(const tr_profile *profile, const struct tr_output *output,
                       const uint64_t *missed)
{
    g_autofree uint64_t *taken = tr_count_taken(profile->counts);
    g_autoptr(GArray) ranking = rank_branches(profile->counts);
    struct tr_table *table = tr_table_begin(output, columns);
    for (guint i = 0; i < ranking->len && tr_table_has_room(table); i++) {
        const struct tr_rank *rank = tr_rank_at(ranking, i);
        add_row(table, profile, rank, taken[rank->item], missed);
    }
    tr_table_end(table, ranking->len);
}

bool tr_report_branches(const tr_profile *profile, const struct tr_output *output, GError **error)
{
    g_autofree uint64_t *missed = g_new0(uint64_t, profile->tables->insns->len);
    if (!count_missed(profile, missed, error))
        return false;
    tr_branches_write(profile, output, missed);
    return true;
}
