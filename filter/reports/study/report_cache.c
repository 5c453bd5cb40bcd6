/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* References and misses, under Cachegrind's names and by its rules. */
#include "common/pairs.h"
#include "filter/reports/counts/columns.h"
#include "reports.h"
#include "stream.h"

enum reference { FETCH, READ, WRITE, REFERENCE_KINDS };
enum outcome { MADE, MISSED_FIRST, MISSED_LAST, OUTCOMES };

struct cost {
    struct tr_pair key; /* a process and an instruction; or 0 and a function; or both 0 */
    uint64_t counts[REFERENCE_KINDS][OUTCOMES];
};

struct cache_sim {
    const tf_profile *profile;
    enum tf_cache_rows by;
    struct tf_cache caches[TF_CACHE_LEVELS];
    struct tr_pairs costs;
    uint32_t *recent; /* by instruction: the row of its latest cost */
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

static struct cost *cost_at(const struct cache_sim *simulation, uint32_t number)
{
    return tr_pairs_row(&simulation->costs, struct cost, number);
}

static struct cost *find_cost(struct cache_sim *simulation, const struct tf_execution *execution)
{
    if (simulation->by == TF_CACHE_BY_TOTAL)
        return cost_at(simulation, 0);
    struct tr_pair key = { execution->event->process, execution->number };
    if (simulation->by == TF_CACHE_BY_FUNCTION)
        key = (struct tr_pair){ 0, execution->event->function };
    uint32_t *recent = &simulation->recent[execution->number];
    if (memcmp(&cost_at(simulation, *recent)->key, &key, sizeof key) != 0)
        *recent = tr_pairs_number(&simulation->costs, key.a, key.b);
    return cost_at(simulation, *recent);
}

static bool simulate(const struct tf_execution *execution, void *data)
{
    struct cache_sim *simulation = data;
    const struct tr_insn *insn = execution->insn;
    uint32_t process = execution->event->process;
    struct cost *cost = find_cost(simulation, execution);
    refer(simulation, cost, FETCH, process, insn->vaddr, insn->nbytes);
    for (uint64_t turn = 0; turn < tf_execution_iterations(execution); turn++) {
        for (size_t i = 0; i < execution->naccesses; i++) {
            const struct tr_access *access = &execution->accesses[i];
            /* The write of a modification cannot miss, so it counts as its read alone. */
            refer(simulation, cost, access->kind & TR_ACCESS_READ ? READ : WRITE, process,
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
    tf_table_add_location(table, profile, rank);
    tf_table_add(table, tf_cell_take(tf_disassemble(profile->disassembler, insn, rank->address)));
}

static GArray *rank_by_misses(const struct cache_sim *simulation)
{
    const tf_profile *profile = simulation->profile;
    GArray *ranking = tf_ranking_new();
    g_autoptr(GArray) costs = g_array_new(FALSE, FALSE, sizeof(struct cost));
    tr_pairs_sorted(&simulation->costs, costs);
    for (uint32_t i = 0; i < costs->len; i++) {
        const struct cost *cost = &g_array_index(costs, struct cost, i);
        if (!cost->counts[FETCH][MADE])
            continue;
        struct tf_rank rank = { .item = cost->key.b,
                                .process = cost->key.a,
                                .detail =
                                    tr_pairs_slot(&simulation->costs, cost->key)->ordinal - 1 };
        for (size_t kind = 0; kind < REFERENCE_KINDS; kind++)
            rank.cost += cost->counts[kind][MISSED_FIRST];
        rank.address =
            simulation->by == TF_CACHE_BY_INSN
                ? tf_insn_address(profile->tables, tr_insn_at(profile->tables, rank.item))
                : tf_function_at(profile->functions, rank.item)->address;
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
        add_cost(table, simulation->profile, cost_at(simulation, rank->detail));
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
    for (uint32_t i = 0; i < simulation->costs.rows->len; i++)
        for (size_t kind = 0; kind < REFERENCE_KINDS; kind++)
            for (size_t outcome = 0; outcome < OUTCOMES; outcome++)
                total.counts[kind][outcome] += cost_at(simulation, i)->counts[kind][outcome];
    struct tf_table *table = tf_table_begin(output, columns[TF_CACHE_BY_TOTAL]);
    add_cost(table, simulation->profile, &total);
    tf_table_end(table, 1);
}

/* Only text and Markdown have room for two tables. */
static void write_tables(const struct cache_sim *simulation, const struct tf_output *output)
{
    if (simulation->by == TF_CACHE_BY_TOTAL) {
        write_total(simulation, output);
        return;
    }
    if (tf_format_is_for_people(output->format)) {
        write_total(simulation, output);
        fputc('\n', output->file);
    }
    write_rows(simulation, output);
}

bool tf_report_cache(const tf_profile *profile, const struct tf_output *output, GError **error)
{
    const struct tf_study_settings *settings = tf_study_settings(profile->options);
    g_autofree uint32_t *recent = g_new0(uint32_t, profile->tables->insns->len);
    struct cache_sim simulation = { profile, settings->cache_by, .recent = recent };
    tr_pairs_init(&simulation.costs, sizeof(struct cost));
    tr_pairs_number(&simulation.costs, 0, 0);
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
    if (done) {
        tf_warn_if_no_accesses(profile);
        tf_warn_of_unlogged(profile, stream.unlogged, stream.logged + stream.unlogged);
        write_tables(&simulation, output);
    }
    tr_pairs_clear(&simulation.costs);
    return done;
}
