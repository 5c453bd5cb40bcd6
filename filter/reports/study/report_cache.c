/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* References and misses, under Cachegrind's names and by its rules. */
#include "filter/base/ranking.h"
#include "filter/reports/counts/columns.h"
#include "reports.h"
#include "stream.h"

enum reference { FETCH, READ, WRITE, REFERENCE_KINDS };
enum outcome { MADE, MISSED_FIRST, MISSED_LAST, OUTCOMES };

struct cost {
    uint64_t counts[REFERENCE_KINDS][OUTCOMES];
};

struct cache_sim {
    const tf_profile *profile;
    enum tf_cache_rows by;
    struct tf_cache caches[TF_CACHE_LEVELS];
    struct cost *costs; /* by function or instruction, or just one */
    uint32_t ncosts;
};

static const struct tf_cache_config default_configs[TF_CACHE_LEVELS] = {
    [TF_CACHE_I1] = { 32 << 10, 8, 64 },
    [TF_CACHE_D1] = { 32 << 10, 8, 64 },
    [TF_CACHE_LL] = { 8 << 20, 16, 64 },
};

/* clang-format off */
#define COST_COLUMNS                                                                     \
    { "Ir", TF_COLUMN_COUNT }, { "I1mr", TF_COLUMN_COUNT }, { "ILmr", TF_COLUMN_COUNT }, \
    { "Dr", TF_COLUMN_COUNT }, { "D1mr", TF_COLUMN_COUNT }, { "DLmr", TF_COLUMN_COUNT }, \
    { "Dw", TF_COLUMN_COUNT }, { "D1mw", TF_COLUMN_COUNT }, { "DLmw", TF_COLUMN_COUNT }
/* clang-format on */

static const struct tf_column *const columns[TF_CACHE_ROWS] = {
    [TF_CACHE_BY_FUNCTION] = (const struct tf_column[]){ COST_COLUMNS, TF_FUNCTION_COLUMNS, { 0 } },
    [TF_CACHE_BY_INSN] =
        (const struct tf_column[]){
            COST_COLUMNS, TF_LOCATION_COLUMNS, { "disassembly", TF_COLUMN_TEXT }, { 0 } },
    [TF_CACHE_BY_TOTAL] = (const struct tf_column[]){ COST_COLUMNS, { 0 } },
};

static void refer(struct cache_sim *simulation, struct cost *cost, enum reference kind,
                  uint32_t process, uint64_t vaddr, unsigned nbytes)
{
    struct tf_cache *caches = simulation->caches;
    uint64_t *counts = cost->counts[kind];
    counts[MADE]++;
    if (tf_cache_misses(&caches[kind == FETCH ? TF_CACHE_I1 : TF_CACHE_D1], process, vaddr,
                        nbytes)) {
        counts[MISSED_FIRST]++;
        counts[MISSED_LAST] += tf_cache_misses(&caches[TF_CACHE_LL], process, vaddr, nbytes);
    }
}

static bool simulate(const struct tf_execution *execution, void *data)
{
    struct cache_sim *simulation = data;
    const struct tr_insn *insn = execution->insn;
    struct cost *cost = simulation->costs;
    if (simulation->by != TF_CACHE_BY_TOTAL)
        cost += simulation->by == TF_CACHE_BY_INSN ? execution->number : execution->event->function;
    refer(simulation, cost, FETCH, insn->process, insn->vaddr, insn->nbytes);
    for (uint64_t turn = 0; turn < tf_execution_iterations(execution); turn++) {
        for (size_t i = 0; i < execution->naccesses; i++) {
            const struct tr_access *access = &execution->accesses[i];
            /* The write of a modification cannot miss, so it counts as its read alone. */
            refer(simulation, cost, access->kind & TR_ACCESS_READ ? READ : WRITE, insn->process,
                  tr_access_vaddr(access, turn), access->nbytes);
        }
    }
    return true;
}

static void add_cost(struct tf_table *table, const tf_profile *profile, const struct cost *cost)
{
    bool has_data = tf_profile_number(profile, "mem");
    for (size_t kind = 0; kind < REFERENCE_KINDS; kind++)
        for (size_t outcome = 0; outcome < OUTCOMES; outcome++)
            tf_table_add(table, kind == FETCH || has_data
                                    ? tf_cell_count(cost->counts[kind][outcome])
                                    : json_null());
}

static void add_insn(struct tf_table *table, const tf_profile *profile, const struct tf_rank *rank)
{
    const struct tr_insn *insn = tr_insn_at(profile->tables, rank->item);
    tf_table_add_location(table, profile, rank->item);
    tf_table_add(table, tf_cell_take(tf_disassemble(profile->disassembler, insn, rank->address)));
}

static GArray *rank_by_misses(const struct cache_sim *simulation)
{
    const tf_profile *profile = simulation->profile;
    GArray *ranking = tf_ranking_new();
    for (uint32_t i = 0; i < simulation->ncosts; i++) {
        if (!simulation->costs[i].counts[FETCH][MADE])
            continue;
        struct tf_rank rank = { .item = i };
        for (size_t kind = 0; kind < REFERENCE_KINDS; kind++)
            rank.cost += simulation->costs[i].counts[kind][MISSED_FIRST];
        rank.address = simulation->by == TF_CACHE_BY_INSN
                           ? tf_insn_address(profile->tables, tr_insn_at(profile->tables, i))
                           : tf_function_at(profile->functions, i)->address;
        tf_ranking_add(ranking, rank);
    }
    tf_ranking_sort(ranking);
    return ranking;
}

static void write_rows(const struct cache_sim *simulation, const struct tf_output *output)
{
    g_autoptr(GArray) ranking = rank_by_misses(simulation);
    struct tf_table *table = tf_table_begin(output, columns[simulation->by]);
    for (guint i = 0; i < ranking->len && tf_table_has_room(table); i++) {
        const struct tf_rank *rank = tf_rank_at(ranking, i);
        add_cost(table, simulation->profile, &simulation->costs[rank->item]);
        if (simulation->by == TF_CACHE_BY_INSN)
            add_insn(table, simulation->profile, rank);
        else
            tf_table_add_function(table, simulation->profile, rank->item);
    }
    tf_table_end(table, ranking->len);
}

static void write_total(const struct cache_sim *simulation, const struct tf_output *output)
{
    struct cost total = { 0 };
    for (uint32_t i = 0; i < simulation->ncosts; i++)
        for (size_t kind = 0; kind < REFERENCE_KINDS; kind++)
            for (size_t outcome = 0; outcome < OUTCOMES; outcome++)
                total.counts[kind][outcome] += simulation->costs[i].counts[kind][outcome];
    struct tf_table *table = tf_table_begin(output, columns[TF_CACHE_BY_TOTAL]);
    add_cost(table, simulation->profile, &total);
    tf_table_end(table, 1);
}

/* Only text has room for two tables. */
static void write_tables(const struct cache_sim *simulation, const struct tf_output *output)
{
    if (simulation->by == TF_CACHE_BY_TOTAL) {
        write_total(simulation, output);
        return;
    }
    if (output->format == TF_FORMAT_TEXT) {
        write_total(simulation, output);
        fputc('\n', output->file);
    }
    write_rows(simulation, output);
}

static uint32_t count_rows(const tf_profile *profile, enum tf_cache_rows by)
{
    if (by == TF_CACHE_BY_TOTAL)
        return 1;
    return by == TF_CACHE_BY_INSN ? profile->tables->insns->len : profile->functions->limit;
}

bool tf_report_cache(const tf_profile *profile, const struct tf_output *output, GError **error)
{
    const struct tf_study_settings *settings = tf_study_settings(profile->options);
    uint32_t ncosts = count_rows(profile, settings->cache_by);
    g_autofree struct cost *costs = g_new0(struct cost, ncosts);
    struct cache_sim simulation = { profile, settings->cache_by, .costs = costs, .ncosts = ncosts };
    for (size_t i = 0; i < TF_CACHE_LEVELS; i++)
        tf_cache_init(&simulation.caches[i],
                      settings->configs[i].nbytes ? &settings->configs[i] : &default_configs[i]);
    struct tf_stream stream = { .profile = profile,
                                .needs_functions = settings->cache_by == TF_CACHE_BY_FUNCTION,
                                .visit = simulate,
                                .data = &simulation };
    bool done = tf_stream_walk(&stream, error);
    for (size_t i = 0; i < TF_CACHE_LEVELS; i++)
        tf_cache_clear(&simulation.caches[i]);
    if (!done)
        return false;
    tf_warn_if_no_accesses(profile);
    tf_warn_of_unlogged(profile, stream.unlogged, stream.logged + stream.unlogged);
    write_tables(&simulation, output);
    return true;
}
