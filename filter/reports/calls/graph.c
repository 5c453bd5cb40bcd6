/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "graph.h"

#include "filter/walk/walk.h"
#include "insn_costs.h"

static uint32_t find_arc(tf_graph *graph, struct tf_call call, uint32_t callee)
{
    if (!graph->insn_costs)
        call.site = TR_NONE;
    uint32_t from =
        graph->insn_costs ? tr_pairs_number(&graph->sites, call.caller, call.site) : call.caller;
    uint32_t number = tr_pairs_number(&graph->arcs, from, callee);
    struct tf_arc *arc = tr_pairs_row(&graph->arcs, struct tf_arc, number);
    arc->call = call;
    arc->callee = callee;
    return number;
}

static struct tf_arc *arc_to(tf_graph *graph, struct tf_call call, uint32_t callee)
{
    uint32_t number = find_arc(graph, call, callee);
    return tr_pairs_row(&graph->arcs, struct tf_arc, number);
}

static void add_inclusive(tf_graph *graph, struct tf_call call, uint32_t callee, uint64_t cost)
{
    graph->costs[callee].inclusive += cost;
    if (graph->detail >= TF_GRAPH_ARCS)
        arc_to(graph, call, callee)->inclusive += cost;
}

static void add_calls(tf_graph *graph, struct tf_call call, uint32_t callee, uint64_t ncalls)
{
    graph->costs[callee].calls += ncalls;
    if (graph->detail >= TF_GRAPH_ARCS)
        arc_to(graph, call, callee)->calls += ncalls;
}

static void leave(struct tf_frame *frame, const struct tf_call_stack *stack,
                  uint64_t at G_GNUC_UNUSED, void *data)
{
    tf_graph *graph = data;
    if (frame->is_recursive)
        return;
    if (stack->clock > frame->since)
        add_inclusive(graph, frame->call, frame->function, stack->clock - frame->since);
    graph->costs[frame->function].kernel += stack->kernel_clock - frame->kernel_since;
}

static G_GNUC_NO_INLINE void add_details(tf_graph *graph, const struct tf_walk_event *event)
{
    if (event->call)
        add_calls(graph, *event->call, event->function, event->times);
    if (!event->insns && event->enters_stub) {
        const struct tf_frame *stub = tf_stack_top(event->stack);
        add_calls(graph, stub->call, stub->function, event->times);
    }
    if (!event->insns)
        add_inclusive(graph, tf_call_from(tf_stack_top(event->stack)), TF_UNLOGGED,
                      event->ninsns * event->times);
    else if (graph->insn_costs)
        tf_insn_costs_add(graph->insn_costs, event->function, event);
}

static bool visit(const struct tf_walk_event *event, void *data)
{
    tf_graph *graph = data;
    if (!event->ninsns && event->follows_gap)
        graph->costs[TF_UNLOGGED].kernel += tf_event_kernel_work(event);
    if (!event->selected || !event->ninsns)
        return true;
    graph->total += event->ninsns * event->times;
    graph->costs[event->function].self += event->ninsns * event->times;
    if (event->call || !event->insns || graph->insn_costs)
        add_details(graph, event);
    return true;
}

tf_graph *tf_graph_start(const tf_profile *profile, enum tf_graph_detail detail,
                         struct tf_observer *observer)
{
    tf_graph *graph = g_new0(tf_graph, 1);
    bool by_insn = detail == TF_GRAPH_INSNS;
    graph->detail = detail;
    graph->costs = g_new0(struct tf_function_cost, profile->functions->limit);
    graph->insn_costs = by_insn ? tf_insn_costs_new(profile->tables) : NULL;
    tr_pairs_init(&graph->arcs, sizeof(struct tf_arc));
    tr_pairs_init(&graph->sites, sizeof(struct tr_pair));
    *observer = (struct tf_observer){ .visit = visit,
                                      .leave = leave,
                                      .takes_repeats = true,
                                      .takes_spans = !by_insn,
                                      .needs_sites = by_insn,
                                      .data = graph };
    return graph;
}

tf_graph *tf_graph_new(const tf_profile *profile, enum tf_graph_detail detail, GError **error)
{
    struct tf_observer observer;
    g_autoptr(tf_graph) graph = tf_graph_start(profile, detail, &observer);
    if (!tf_observe(profile->trace, &profile->selection, &observer, error))
        return NULL;
    tf_profile_warn_if_empty(profile, graph->total);
    return g_steal_pointer(&graph);
}

void tf_graph_free(tf_graph *graph)
{
    if (!graph)
        return;
    tf_insn_costs_free(graph->insn_costs);
    tr_pairs_clear(&graph->sites);
    tr_pairs_clear(&graph->arcs);
    g_free(graph->costs);
    g_free(graph);
}
