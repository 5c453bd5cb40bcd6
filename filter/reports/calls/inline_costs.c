/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * A row is open while a frame of its function is on the stack, or a frame that one of its copies
 * called. The first frame to open it charges it for all that time. While it is not open, it is
 * charged for the instructions of its copies. So recursion counts nothing twice.
 */
#include "inline_costs.h"

#include "filter/walk/walk.h"

/* What one execution of a part of a block gives to one row. */
struct share {
    uint32_t row, self, inclusive;
};

struct part {
    struct tr_pair key; /* its first instruction's position, and its length */
    uint32_t first_share, nshares;
};

struct counter {
    const uint32_t *block_insns;
    tf_inline_rows *rows;
    struct tf_observer of_graph;
    struct tr_pairs parts;
    GArray *shares;
    GHashTable *open_by_stack; /* a GArray of rows; a frame's `tag` is how many were open before */
    const struct tf_call_stack *stack; /* the latest */
    GArray *open;                      /* its rows, or NULL if it is empty */
    bool *is_open;                     /* on it, by row */
};

static void mark_open(struct counter *counter, bool is_open)
{
    for (guint i = 0; counter->open && i < counter->open->len; i++)
        counter->is_open[g_array_index(counter->open, uint32_t, i)] = is_open;
}

static void follow(struct counter *counter, const struct tf_call_stack *stack)
{
    if (stack == counter->stack)
        return;
    mark_open(counter, false);
    counter->stack = stack;
    counter->open = g_hash_table_lookup(counter->open_by_stack, stack);
    mark_open(counter, true);
}

static const struct tf_inline_copy *copy_at_insn(const tf_inline_rows *rows, uint32_t insn)
{
    return insn == TR_NONE ? NULL : tf_inline_copy_at(rows, rows->copy_by_insn[insn]);
}

static void open_row(struct counter *counter, uint32_t row)
{
    if (row == TR_NONE || counter->is_open[row])
        return;
    counter->is_open[row] = true;
    g_array_append_val(counter->open, row);
}

static void open_copies(struct counter *counter, uint32_t site)
{
    const struct tf_inline_copy *copy = copy_at_insn(counter->rows, site);
    for (; copy; copy = tf_inline_copy_at(counter->rows, copy->outer))
        open_row(counter, copy->row);
}

/* Charges those that it closes. */
static void close_rows(struct counter *counter, guint nleft, uint64_t cost, uint64_t kernel)
{
    for (guint i = nleft; i < counter->open->len; i++) {
        uint32_t row = g_array_index(counter->open, uint32_t, i);
        counter->is_open[row] = false;
        tf_inline_row_at(counter->rows, row)->inclusive += cost;
        tf_inline_row_at(counter->rows, row)->kernel += kernel;
    }
    g_array_set_size(counter->open, nleft);
}

static void enter(struct tf_frame *frame, const struct tf_call_stack *stack, uint64_t at,
                  void *data)
{
    struct counter *counter = data;
    if (counter->of_graph.enter)
        counter->of_graph.enter(frame, stack, at, counter->of_graph.data);
    follow(counter, stack);
    if (!counter->open) {
        counter->open = g_array_new(FALSE, FALSE, sizeof(uint32_t));
        g_hash_table_insert(counter->open_by_stack, (void *)stack, counter->open);
    }
    frame->tag = counter->open->len;
    open_copies(counter, frame->call.site);
    open_row(counter, counter->rows->row_by_function[frame->function]);
}

static void leave(struct tf_frame *frame, const struct tf_call_stack *stack, uint64_t at,
                  void *data)
{
    struct counter *counter = data;
    counter->of_graph.leave(frame, stack, at, counter->of_graph.data);
    follow(counter, stack);
    close_rows(counter, frame->tag, stack->clock - frame->since,
               stack->kernel_clock - frame->kernel_since);
    if (stack->depth == 1) {
        g_hash_table_remove(counter->open_by_stack, stack);
        counter->open = NULL;
    }
}

static struct share *share_at(const struct counter *counter, uint32_t number)
{
    return &g_array_index(counter->shares, struct share, number);
}

static struct share *share_for(struct counter *counter, struct part *part, uint32_t row)
{
    uint32_t number = part->first_share;
    while (number < counter->shares->len && share_at(counter, number)->row != row)
        number++;
    if (number == counter->shares->len) {
        g_array_append_vals(counter->shares, &(struct share){ .row = row }, 1);
        part->nshares++;
    }
    return share_at(counter, number);
}

static bool lies_in_row(const tf_inline_rows *rows, const struct tf_inline_copy *copy, uint32_t row)
{
    while ((copy = tf_inline_copy_at(rows, copy->outer)))
        if (copy->row == row)
            return true;
    return false;
}

static void add_shares(struct counter *counter, struct part *part, uint32_t insn)
{
    const struct tf_inline_copy *copy = copy_at_insn(counter->rows, insn);
    if (copy)
        share_for(counter, part, copy->row)->self++;
    for (; copy; copy = tf_inline_copy_at(counter->rows, copy->outer))
        share_for(counter, part, copy->row)->inclusive +=
            !lies_in_row(counter->rows, copy, copy->row);
}

static const struct part *part_of(struct counter *counter, const struct tf_walk_event *event)
{
    uint32_t nknown = counter->parts.rows->len;
    uint32_t number =
        tr_pairs_number(&counter->parts, event->insns - counter->block_insns, event->ninsns);
    struct part *part = tr_pairs_row(&counter->parts, struct part, number);
    if (number == nknown) {
        part->first_share = counter->shares->len;
        for (uint32_t i = 0; i < event->ninsns; i++)
            add_shares(counter, part, event->insns[i]);
    }
    return part;
}

static void count_block(struct counter *counter, const struct tf_walk_event *event)
{
    const struct part *part = part_of(counter, event);
    for (uint32_t i = 0; i < part->nshares; i++) {
        const struct share *share = share_at(counter, part->first_share + i);
        struct tf_inline_row *row = tf_inline_row_at(counter->rows, share->row);
        counter->rows->held[event->function] += share->self * event->times;
        row->self += share->self * event->times;
        row->inclusive += counter->is_open[share->row] ? 0 : share->inclusive * event->times;
    }
}

/* Unlogged code and the kernel have no frame, so each opens and closes the rows of its site. */
static void count_gap(struct counter *counter, const struct tf_walk_event *event)
{
    if (!counter->open)
        return;
    guint nopen = counter->open->len;
    open_copies(counter, tf_call_from(tf_stack_top(event->stack)).site);
    close_rows(counter, nopen, event->ninsns * event->times, tf_event_kernel_work(event));
}

static bool visit(const struct tf_walk_event *event, void *data)
{
    struct counter *counter = data;
    if ((event->selected && event->ninsns) || tf_event_kernel_work(event)) {
        follow(counter, event->stack);
        (event->insns ? count_block : count_gap)(counter, event);
    }
    return counter->of_graph.visit(event, counter->of_graph.data);
}

/* By instruction: the first of its copy, or TR_NONE. Only the copy matters of a call site. */
static uint32_t *find_like_sites(const tf_inline_rows *rows, uint32_t ninsns)
{
    g_autofree uint32_t *firsts = g_new0(uint32_t, rows->copies->len); /* plus 1 */
    uint32_t *sites = g_new(uint32_t, ninsns);
    for (uint32_t insn = 0; insn < ninsns; insn++) {
        uint32_t copy = rows->copy_by_insn[insn];
        if (copy != TR_NONE && !firsts[copy])
            firsts[copy] = insn + 1;
        sites[insn] = copy == TR_NONE ? TR_NONE : firsts[copy] - 1;
    }
    return sites;
}

static void free_array(void *array)
{
    g_array_unref(array);
}

tf_graph *tf_inline_costs_count(const tf_profile *profile, tf_inline_rows *rows, GError **error)
{
    g_autoptr(GArray) shares = g_array_new(FALSE, FALSE, sizeof(struct share));
    g_autoptr(GHashTable) open_by_stack = g_hash_table_new_full(NULL, NULL, NULL, free_array);
    g_autofree uint32_t *like_sites = find_like_sites(rows, profile->tables->insns->len);
    g_autofree bool *is_open = g_new0(bool, rows->rows->len);
    struct counter counter = { .block_insns = (const uint32_t *)profile->tables->block_insns->data,
                               .rows = rows,
                               .shares = shares,
                               .open_by_stack = open_by_stack,
                               .is_open = is_open };
    g_autoptr(tf_graph) graph = tf_graph_start(profile, TF_GRAPH_ARCS, &counter.of_graph);
    struct tf_observer observer = { .visit = visit,
                                    .enter = enter,
                                    .leave = leave,
                                    .takes_repeats = true,
                                    .needs_sites = true,
                                    .like_sites = like_sites,
                                    .data = &counter };
    tr_pairs_init(&counter.parts, sizeof(struct part));
    bool done = tf_observe(profile->trace, &profile->selection, &observer, error);
    tr_pairs_clear(&counter.parts);
    if (!done)
        return NULL;
    tf_profile_warn_if_empty(profile, graph->total);
    return g_steal_pointer(&graph);
}
