/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "line_costs.h"

static struct tf_code_costs no_sums(const tf_costs *costs)
{
    struct tf_code_costs sums = { .costs = costs };
    tr_pairs_init(&sums.rows, sizeof(struct tf_cost_row));
    return sums;
}

void tf_code_costs_clear(struct tf_code_costs *sums)
{
    tr_pairs_clear(&sums->rows);
}

static struct tr_pair line_key(struct tf_line line, const char *module)
{
    return line.file ? (struct tr_pair){ g_quark_from_static_string(line.file), line.number }
                     : (struct tr_pair){ 0, g_quark_from_static_string(module) };
}

struct tf_code_costs tf_costs_by_line(const tf_profile *profile, const tf_costs *costs,
                                      tf_sources *sources)
{
    struct tf_code_costs sums = no_sums(costs);
    for (guint i = 0; costs && i < costs->insns.rows->len; i++) {
        const struct tf_cost_row *row = tr_pairs_row(&costs->insns, struct tf_cost_row, i);
        uint32_t module = tr_insn_at(profile->tables, row->key.b)->module;
        struct tr_pair key = line_key(tf_sources_line(sources, row->key.b),
                                      g_intern_string(tf_module_name(profile->tables, module)));
        tf_counters_add(tf_cost_row(&sums.rows, key.a, key.b), &row->counters);
    }
    return sums;
}

const struct tf_counters *tf_line_counters(const struct tf_code_costs *sums, struct tf_line line,
                                           const char *module)
{
    struct tr_pair key = line_key(line, module);
    return tf_costs_find(&sums->rows, key.a, key.b);
}

struct tf_code_costs tf_costs_by_merged(const tf_code_map *map, const tf_costs *costs)
{
    struct tf_code_costs sums = no_sums(costs);
    for (guint i = 0; costs && i < costs->insns.rows->len; i++) {
        const struct tf_cost_row *row = tr_pairs_row(&costs->insns, struct tf_cost_row, i);
        tf_counters_add(tf_cost_row(&sums.rows, 0, map->of_insn[row->key.b]), &row->counters);
    }
    return sums;
}

const struct tf_counters *tf_merged_counters(const struct tf_code_costs *sums,
                                             const tf_code_map *map,
                                             const struct tf_merged_insn *merged)
{
    return tf_costs_find(&sums->rows, 0,
                         merged->row == TR_NONE ? TR_NONE : map->of_insn[merged->row]);
}
