/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "call_sites.h"

#include "common/search.h"
#include "filter/base/ranking.h"

struct tf_call_sites {
    const tf_code_map *map;
    struct tr_pairs places;       /* by caller and site */
    struct tr_pairs rows;         /* struct tf_site_call, by place and callee */
    struct tf_site_call of_roots; /* takes what has no caller, and is never read */
};

struct tf_site_call *tf_call_sites_row(tf_call_sites *sites, uint32_t number)
{
    return number == TR_NONE ? &sites->of_roots
                             : tr_pairs_row(&sites->rows, struct tf_site_call, number);
}

uint32_t tf_call_sites_number(tf_call_sites *sites, struct tf_call call, uint32_t callee)
{
    if (call.caller == TR_NONE)
        return TR_NONE;
    uint32_t site = call.site == TR_NONE ? TR_NONE : sites->map->of_insn[call.site];
    uint32_t number =
        tr_pairs_number(&sites->rows, tr_pairs_number(&sites->places, call.caller, site), callee);
    struct tf_site_call *row = tf_call_sites_row(sites, number);
    row->caller = call.caller;
    row->callee = callee;
    row->site = site;
    return number;
}

struct tf_call tf_call_above(const struct tf_frame *caller)
{
    return caller[1].call.caller == caller->function
               ? caller[1].call
               : (struct tf_call){ caller->function, TR_NONE };
}

static struct tf_site_call *row_of(tf_call_sites *sites, struct tf_call call, uint32_t callee)
{
    return tf_call_sites_row(sites, tf_call_sites_number(sites, call, callee));
}

static struct tf_site_call *row_above(tf_call_sites *sites, const struct tf_frame *caller)
{
    return row_of(sites, tf_call_above(caller), caller[1].function);
}

/* A recursive frame takes its cost back from the call that led to it, which gains that later. */
static void leave(struct tf_frame *frame, const struct tf_call_stack *stack,
                  uint64_t at G_GNUC_UNUSED, void *sites)
{
    uint64_t cost = stack->clock - frame->since;
    if (!cost || stack->depth == 1)
        return;
    row_above(sites, frame - 1)->of_caller.of[TF_IN_INSNS] += cost;
    if (frame->outer)
        row_above(sites, &stack->frames[frame->outer - 1])->of_caller.of[TF_IN_INSNS] -= cost;
    else
        row_of(sites, frame->call, frame->function)->of_callee.of[TF_IN_INSNS] += cost;
}

static bool visit(const struct tf_walk_event *event, void *sites)
{
    if (!event->selected || !event->ninsns)
        return true;
    if (event->call)
        row_of(sites, *event->call, event->function)->calls += event->times;
    if (event->insns)
        return true;
    const struct tf_frame *top = tf_stack_top(event->stack);
    if (event->enters_stub)
        row_of(sites, top->call, top->function)->calls += event->times;
    struct tf_site_call *unlogged = row_of(sites, tf_call_from(top), TF_UNLOGGED);
    unlogged->of_caller.of[TF_IN_INSNS] += event->ninsns * event->times;
    unlogged->of_callee.of[TF_IN_INSNS] += event->ninsns * event->times;
    return true;
}

tf_call_sites *tf_call_sites_start(const tf_code_map *map, struct tf_observer *observer)
{
    tf_call_sites *sites = g_new0(tf_call_sites, 1);
    sites->map = map;
    tr_pairs_init(&sites->places, sizeof(struct tr_pair));
    tr_pairs_init(&sites->rows, sizeof(struct tf_site_call));
    *observer = (struct tf_observer){
        .visit = visit, .leave = leave, .needs_sites = true, .takes_repeats = true, .data = sites
    };
    return sites;
}

static int compare_place(const struct tf_site_call *row, uint32_t caller, uint32_t site)
{
    return row->caller != caller ? tf_compare(row->caller, caller) : tf_compare(row->site, site);
}

static int by_place_then_callee(const void *left, const void *right)
{
    const struct tf_site_call *a = left, *b = right;
    int order = compare_place(a, b->caller, b->site);
    return order ? order : tf_compare(a->callee, b->callee);
}

void tf_call_sites_finish(tf_call_sites *sites)
{
    g_array_sort(sites->rows.rows, by_place_then_callee);
}

void tf_call_sites_free(tf_call_sites *sites)
{
    if (!sites)
        return;
    tr_pairs_clear(&sites->rows);
    tr_pairs_clear(&sites->places);
    g_free(sites);
}

const GArray *tf_call_sites_list(const tf_call_sites *sites)
{
    return sites->rows.rows;
}

const struct tf_site_call *tf_call_sites_at(const tf_call_sites *sites, uint32_t caller,
                                            uint32_t site, size_t *ncalls)
{
    const struct tf_site_call *rows = (const struct tf_site_call *)sites->rows.rows->data;
    size_t nrows = sites->rows.rows->len;
    size_t first = TR_PARTITION_POINT(nrows, compare_place(&rows[middle], caller, site) < 0);
    for (*ncalls = 0;
         first + *ncalls < nrows && !compare_place(&rows[first + *ncalls], caller, site);)
        ++*ncalls;
    return *ncalls ? &rows[first] : NULL;
}
