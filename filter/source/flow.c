/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "flow.h"

#include "common/pairs.h"
#include "filter/base/ranking.h"
#include "filter/walk/walk.h"

/* Nothing says where stripped code ends, so only a gap this small is taken to be its own. */
#define MAX_GAP_NBYTES 256

struct counted_pair {
    struct tr_pair key;
    uint64_t count;
    uint32_t next; /* see struct own_rows */
};

/* One merged instruction as one function ran it. */
struct usage {
    struct tr_pair key; /* the function, and the index in the code map */
    uint64_t count, taken;
    uint32_t next;
};

/* A function's first usage and edge, each of which leads to the next. All are rows plus 1. */
struct own_rows {
    uint32_t usage, edge;
};

/* A block's executions by one function are added up here, so that most steps need no look-up. */
struct pending {
    uint32_t function, from; /* `from`: the instruction that last led here, or TR_NONE */
    uint64_t count, ntaken, nfrom;
};

struct tf_flow {
    tf_code_map *map;
    uint64_t *self;          /* by function */
    struct tr_pairs usages;  /* struct usage */
    struct tr_pairs edges;   /* by a usage, and the instruction that followed */
    struct pending *pending; /* by block */
    struct own_rows *own;    /* by function, once the walk is finished */
};

static void add_edge(tf_flow *flow, uint32_t function, uint32_t from, uint32_t to, uint64_t count)
{
    if (from == TR_NONE || !count)
        return;
    const uint32_t *merged_of = flow->map->of_insn;
    uint32_t usage = tr_pairs_number(&flow->usages, function, merged_of[from]);
    uint32_t edge = tr_pairs_number(&flow->edges, usage, merged_of[to]);
    tr_pairs_row(&flow->edges, struct counted_pair, edge)->count += count;
}

static void add_insns(tf_flow *flow, uint32_t function, const uint32_t *insns, uint32_t ninsns,
                      uint64_t count, uint64_t taken)
{
    flow->self[function] += count * ninsns;
    for (uint32_t i = 0; i < ninsns; i++) {
        uint32_t number = tr_pairs_number(&flow->usages, function, flow->map->of_insn[insns[i]]);
        struct usage *usage = tr_pairs_row(&flow->usages, struct usage, number);
        usage->count += count;
        usage->taken += i + 1 == ninsns ? taken : 0;
        add_edge(flow, function, i ? insns[i - 1] : TR_NONE, insns[i], count);
    }
}

static void settle(tf_flow *flow, uint32_t number)
{
    const struct tr_tables *tables = flow->map->profile->tables;
    const struct tr_block *block = tr_block_at(tables, number);
    const uint32_t *insns = tr_block_insns(tables, block);
    struct pending *pending = &flow->pending[number];
    if (pending->count) {
        add_insns(flow, pending->function, insns, block->length, pending->count, pending->ntaken);
        add_edge(flow, pending->function, pending->from, insns[0], pending->nfrom);
    }
    pending->count = pending->ntaken = pending->nfrom = 0;
}

static void add_whole_block(tf_flow *flow, const struct tf_walk_event *event, uint32_t from)
{
    struct pending *pending = &flow->pending[tr_step_operand(event->step)];
    if (pending->function != event->function) {
        settle(flow, tr_step_operand(event->step));
        pending->function = event->function;
    }
    if (pending->from != from) {
        add_edge(flow, pending->function, pending->from, event->insns[0], pending->nfrom);
        pending->from = from;
        pending->nfrom = 0;
    }
    pending->count += event->times;
    pending->ntaken += tr_step_kind(event->step) == TR_STEP_BLOCK_TAKEN ? event->times : 0;
    pending->nfrom += event->times;
}

static bool follow(const struct tf_walk_event *event, void *data)
{
    tf_flow *flow = data;
    if (!event->insns || !event->selected)
        return true;
    uint32_t from = event->call ? TR_NONE : tf_stack_top(event->stack)->last;
    const struct tr_block *block =
        tr_block_at(flow->map->profile->tables, tr_step_operand(event->step));
    if (event->ninsns == block->length) {
        add_whole_block(flow, event, from);
    } else {
        add_insns(flow, event->function, event->insns, event->ninsns, event->times,
                  tr_step_kind(event->step) == TR_STEP_BLOCK_TAKEN ? event->times : 0);
        add_edge(flow, event->function, from, event->insns[0], event->times);
    }
    return true;
}

tf_flow *tf_flow_start(tf_code_map *map, struct tf_observer *observer)
{
    tf_flow *flow = g_new(tf_flow, 1);
    flow->map = map;
    flow->self = g_new0(uint64_t, map->profile->functions->limit);
    flow->pending = g_new0(struct pending, map->profile->tables->blocks->len);
    flow->own = g_new0(struct own_rows, map->profile->functions->limit);
    tr_pairs_init(&flow->usages, sizeof(struct usage));
    tr_pairs_init(&flow->edges, sizeof(struct counted_pair));
    *observer = (struct tf_observer){ .visit = follow,
                                      .needs_stacks = true,
                                      .needs_sites = true,
                                      .takes_repeats = true,
                                      .data = flow };
    return flow;
}

static struct usage *usage_at(const tf_flow *flow, uint32_t number)
{
    return tr_pairs_row(&flow->usages, struct usage, number);
}

void tf_flow_finish(tf_flow *flow)
{
    for (uint32_t block = 0; block < flow->map->profile->tables->blocks->len; block++)
        settle(flow, block);
    for (uint32_t ordinal = flow->usages.rows->len; ordinal; ordinal--) {
        struct usage *usage = usage_at(flow, ordinal - 1);
        usage->next = flow->own[usage->key.a].usage;
        flow->own[usage->key.a].usage = ordinal;
    }
    for (uint32_t ordinal = flow->edges.rows->len; ordinal; ordinal--) {
        struct counted_pair *edge = tr_pairs_row(&flow->edges, struct counted_pair, ordinal - 1);
        struct own_rows *own = &flow->own[usage_at(flow, edge->key.a)->key.a];
        edge->next = own->edge;
        own->edge = ordinal;
    }
}

tf_flow *tf_flow_new(tf_code_map *map, GError **error)
{
    struct tf_observer observer;
    g_autoptr(tf_flow) flow = tf_flow_start(map, &observer);
    if (!tf_observe(map->profile->trace, &map->profile->selection, &observer, error))
        return NULL;
    tf_flow_finish(flow);
    return g_steal_pointer(&flow);
}

void tf_flow_free(tf_flow *flow)
{
    if (!flow)
        return;
    tr_pairs_clear(&flow->edges);
    tr_pairs_clear(&flow->usages);
    g_free(flow->own);
    g_free(flow->pending);
    g_free(flow->self);
    g_free(flow);
}

uint64_t tf_flow_self(const tf_flow *flow, uint32_t function)
{
    return flow->self[function];
}

void tf_flow_recount(const tf_flow *flow, uint32_t function, struct tf_merged_insn *merged)
{
    if (merged->row == TR_NONE)
        return;
    struct tr_pair key = { function, flow->map->of_insn[merged->row] };
    uint32_t ordinal = tr_pairs_slot(&flow->usages, key)->ordinal;
    merged->count = ordinal ? tr_pairs_row(&flow->usages, struct usage, ordinal - 1)->count : 0;
    merged->taken = ordinal ? tr_pairs_row(&flow->usages, struct usage, ordinal - 1)->taken : 0;
}

uint32_t *tf_flow_busiest(const tf_flow *flow)
{
    g_autofree uint64_t *most = g_new0(uint64_t, flow->map->list->len);
    uint32_t *functions = g_new0(uint32_t, flow->map->list->len);
    for (guint i = 0; i < flow->usages.rows->len; i++) {
        const struct usage *usage = usage_at(flow, i);
        if (usage->count > most[usage->key.b]) {
            most[usage->key.b] = usage->count;
            functions[usage->key.b] = usage->key.a;
        }
    }
    return functions;
}

static int by_number(const void *left, const void *right)
{
    return tf_compare(*(const uint32_t *)left, *(const uint32_t *)right);
}

static GArray *merged_in(const tf_flow *flow, uint32_t function)
{
    GArray *numbers = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    for (uint32_t i = flow->own[function].usage; i; i = usage_at(flow, i - 1)->next)
        g_array_append_val(numbers, usage_at(flow, i - 1)->key.b);
    g_array_sort(numbers, by_number);
    return numbers;
}

static struct tf_extent extent_around(const tf_profile *profile,
                                      const struct tf_merged_insn *merged, bool whole)
{
    uint32_t owner = whole ? tf_insn_symbol(profile->names, merged->row) : TR_NONE;
    if (owner == TR_NONE)
        return (struct tf_extent){ merged->module, merged->address,
                                   merged->address + merged->insn.nbytes };
    const struct tr_symbol *symbol = tr_symbol_at(profile->tables, owner);
    return (struct tf_extent){ merged->module, symbol->address, symbol->address + symbol->nbytes };
}

GArray *tf_flow_extents(const tf_flow *flow, uint32_t function, bool whole)
{
    g_autoptr(GArray) numbers = merged_in(flow, function);
    GArray *extents = g_array_new(FALSE, FALSE, sizeof(struct tf_extent));
    const uint32_t *number = (const uint32_t *)numbers->data;
    struct tf_extent *last = NULL;
    for (guint i = 0; i < numbers->len; i++) {
        const struct tf_merged_insn *merged = tf_merged_at(flow->map->list, number[i]);
        struct tf_extent extent = extent_around(flow->map->profile, merged, whole);
        bool fills_gap = whole && i && number[i] == number[i - 1] + 1;
        if (last && last->module == extent.module &&
            extent.low <= last->high + (fills_gap ? MAX_GAP_NBYTES : 0)) {
            last->high = MAX(last->high, extent.high);
        } else {
            g_array_append_val(extents, extent);
            last = &g_array_index(extents, struct tf_extent, extents->len - 1);
        }
    }
    return extents;
}

GArray *tf_flow_edges(const tf_flow *flow, uint32_t function)
{
    GArray *edges = g_array_new(FALSE, FALSE, sizeof(struct tf_edge));
    for (uint32_t ordinal = flow->own[function].edge; ordinal;) {
        const struct counted_pair *row =
            tr_pairs_row(&flow->edges, struct counted_pair, ordinal - 1);
        struct tf_edge edge = { usage_at(flow, row->key.a)->key.b, row->key.b, row->count };
        g_array_append_val(edges, edge);
        ordinal = row->next;
    }
    return edges;
}
