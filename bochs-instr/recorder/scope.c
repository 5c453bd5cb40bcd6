/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* When to log and when to stop: windows, regions and the limit on instructions. */
#include "internal.h"
#include "libtrace/include/regions.h"

static int compare_windows(const void *left, const void *right)
{
    const struct tb_window *a = left, *b = right;
    return (a->first > b->first) - (a->first < b->first);
}

static GArray *edges_of(GArray *windows)
{
    g_autoptr(GArray) sorted = g_array_copy(windows);
    GArray *edges = g_array_new(FALSE, FALSE, sizeof(uint64_t));
    g_array_sort(sorted, compare_windows);
    for (unsigned i = 0; i < sorted->len; i++) {
        struct tb_window window = g_array_index(sorted, struct tb_window, i);
        uint64_t end = window.first + MIN(window.count, UINT64_MAX - window.first);
        uint64_t *last = edges->len ? &g_array_index(edges, uint64_t, edges->len - 1) : NULL;
        if (last && window.first <= *last)
            *last = MAX(*last, end);
        else
            g_array_append_vals(edges, (uint64_t[]){ window.first, end }, 2);
    }
    return edges;
}

void tb_scope_init(struct tb_scope *scope, const struct tb_settings *settings)
{
    *scope = (struct tb_scope){ .edges = edges_of(settings->windows),
                                .max_instructions = settings->max_instructions,
                                /* A child may always be still to come. */
                                .nprocesses_with_edges = settings->children,
                                .only_regions = settings->only_regions };
}

void tb_scope_clear(struct tb_scope *scope)
{
    g_array_unref(scope->edges);
}

static bool is_past_windows(const struct tb_scope *scope)
{
    return scope->edges->len && !scope->nprocesses_with_edges;
}

/* Returns how many more instructions the process can retire before its next edge. */
static uint64_t pass_edges(struct tb_scope *scope, struct tb_tracked_process *process,
                           uint64_t count)
{
    while (process->edges_passed < scope->edges->len) {
        uint64_t edge = g_array_index(scope->edges, uint64_t, process->edges_passed);
        if (edge > count)
            return edge - count;
        scope->nprocesses_with_edges -= ++process->edges_passed == scope->edges->len;
    }
    return is_past_windows(scope) ? 0 : UINT64_MAX;
}

void tb_scope_update(struct tb_recorder *r)
{
    struct tb_scope *scope = &r->scope;
    struct tb_tracked_process *process = r->task->process;
    uint64_t room = pass_edges(scope, process, r->count - scope->others_count);
    r->edge = r->count + MIN(room, scope->max_instructions - r->count);

    bool in_window = !scope->edges->len || process->edges_passed % 2;
    GHashTable *open = r->task->open_regions;
    bool in_region = process->is_started || (open && g_hash_table_size(open));
    scope->most_edges_passed = MAX(scope->most_edges_passed, process->edges_passed);
    scope->has_entered_region |= in_region;
    r->exits = in_window && (in_region || !scope->only_regions) ? r->logging_exits : r->muted_exits;
}

void tb_scope_switch(struct tb_recorder *r, struct tb_task *task)
{
    if (r->task) {
        tb_scope_update(r);
        r->task->process->count = r->count - r->scope.others_count;
    }
    r->scope.others_count = r->count - task->process->count;
    r->task = task;
    tb_scope_update(r);
}

bool tb_scope_cross_edge(struct tb_recorder *r)
{
    tb_scope_update(r);
    if (r->count < r->edge)
        return true;
    r->scope.windows_are_done = is_past_windows(&r->scope);
    r->stopped = true;
    return false;
}

void tb_scope_follow_mark(struct tb_recorder *r)
{
    struct tb_task *task = r->task;
    struct tr_region_effect effect = tr_mark_effect(r->mark.type, r->mark.operand.number);
    void *key = effect.kind == TR_REGION_NAMED ? r->mark.name : GSIZE_TO_POINTER(effect.kind);
    if (!task->open_regions)
        task->open_regions = g_hash_table_new(NULL, NULL);
    gsize depth = tr_region_depth(effect, (gsize)g_hash_table_lookup(task->open_regions, key));
    if (effect.kind == TR_REGION_STARTED)
        task->process->is_started = tr_region_depth(effect, task->process->is_started);
    else if (depth)
        g_hash_table_insert(task->open_regions, key, GSIZE_TO_POINTER(depth));
    else
        g_hash_table_remove(task->open_regions, key);
    tb_scope_update(r);
}
