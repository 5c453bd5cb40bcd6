/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* When to log and when to stop: windows, regions and the limit on instructions. */
#include "internal.h"
#include "libtrace/include/regions.h"

static int compare_windows(const void *left, const void *right)
{
    const struct tb_window *a = left, *b = right;
    return (a->first > b->first) - (a->first < b->first);
}

static GArray *boundaries_of(GArray *windows)
{
    g_autoptr(GArray) sorted = g_array_copy(windows);
    GArray *boundaries = g_array_new(FALSE, FALSE, sizeof(uint64_t));
    g_array_sort(sorted, compare_windows);
    for (unsigned i = 0; i < sorted->len; i++) {
        struct tb_window window = g_array_index(sorted, struct tb_window, i);
        uint64_t end = window.first + MIN(window.count, UINT64_MAX - window.first);
        uint64_t *last =
            boundaries->len ? &g_array_index(boundaries, uint64_t, boundaries->len - 1) : NULL;
        if (last && window.first <= *last)
            *last = MAX(*last, end);
        else
            g_array_append_vals(boundaries, (uint64_t[]){ window.first, end }, 2);
    }
    return boundaries;
}

void tb_scope_init(struct tb_scope *scope, const struct tb_settings *settings)
{
    *scope = (struct tb_scope){ .boundaries = boundaries_of(settings->windows),
                                .max_instructions = settings->max_instructions,
                                /* One stands for children still to come, or never passes. */
                                .nprocesses_pending = settings->children || settings->runs_on,
                                .only_regions = settings->only_regions };
}

void tb_scope_clear(struct tb_scope *scope)
{
    g_array_unref(scope->boundaries);
}

static bool is_past_windows(const struct tb_scope *scope)
{
    return scope->boundaries->len && !scope->nprocesses_pending;
}

/* Returns how many more instructions the process can retire before its next boundary. */
static uint64_t pass_boundaries(struct tb_scope *scope, struct tb_process *process, uint64_t count)
{
    while (process->boundaries_passed < scope->boundaries->len) {
        uint64_t boundary = g_array_index(scope->boundaries, uint64_t, process->boundaries_passed);
        if (boundary > count)
            return boundary - count;
        scope->nprocesses_pending -= ++process->boundaries_passed == scope->boundaries->len;
    }
    return is_past_windows(scope) ? 0 : UINT64_MAX;
}

void tb_scope_update(struct tb_recorder *r)
{
    struct tb_scope *scope = &r->scope;
    struct tb_process *process = r->task->process;
    uint64_t room = pass_boundaries(scope, process, r->count - scope->others_count);
    r->boundary = r->count + MIN(room, scope->max_instructions - r->count);

    bool in_window = !scope->boundaries->len || process->boundaries_passed % 2;
    GHashTable *open = r->task->open_regions;
    bool in_region = process->is_started || (open && g_hash_table_size(open));
    scope->most_boundaries_passed = MAX(scope->most_boundaries_passed, process->boundaries_passed);
    scope->has_entered_region |= in_region;
    r->exits = in_window && (in_region || !scope->only_regions) ? r->logging_exits : r->muted_exits;
}

void tb_scope_switch(struct tb_recorder *r, struct tb_task *task)
{
    if (r->task) {
        tb_scope_update(r);
        r->task->process->count = r->count - r->scope.others_count;
        r->task->count += r->count - r->task_since;
    }
    r->task_since = r->count;
    r->scope.others_count = r->count - task->process->count;
    r->task = task;
    tb_scope_update(r);
}

bool tb_scope_cross_boundary(struct tb_recorder *r)
{
    tb_scope_update(r);
    if (r->count < r->boundary)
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
