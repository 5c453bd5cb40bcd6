/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include <inttypes.h>

#include "internal.h"

static void free_process(void *pointer)
{
    struct tr_tracked_process *process = pointer;
    tr_layout_free(process->layout);
    g_free(process);
}

static void free_task(void *pointer)
{
    struct tr_task *task = pointer;
    tr_stack_clear(&task->stack);
    tr_regions_clear(&task->regions);
    g_array_unref(task->parked);
    g_free(task);
}

struct tr_recorder *tr_recorder_new(int fd, const struct tr_settings *settings)
{
    struct tr_recorder *r = g_new0(struct tr_recorder, 1);
    r->out.writer = tr_writer_new(fd);
    r->exits = r->logging_exits = g_new0(struct tr_exit, TR_SLOT_COUNT);
    if (settings->windows->len || settings->only_regions)
        r->muted_exits = g_new0(struct tr_exit, TR_SLOT_COUNT);
    tr_scope_init(&r->scope, settings);
    r->out.has_accesses = settings->mem;
    if (settings->mem)
        tr_writer_want_accesses(r->out.writer);
    r->slots = tr_slots_new();
    r->catalog = tr_catalog_new(r->out.writer, settings->ranges);
    r->processes = g_ptr_array_new_with_free_func(free_process);
    r->tasks = g_ptr_array_new_with_free_func(free_task);
    return r;
}

void tr_recorder_free(struct tr_recorder *r)
{
    if (!r)
        return;
    g_ptr_array_unref(r->tasks);
    g_ptr_array_unref(r->processes);
    tr_catalog_free(r->catalog);
    tr_slots_free(r->slots);
    g_free(r->logging_exits);
    g_free(r->muted_exits);
    g_free(r->marked_exits);
    g_free((char *)r->mark.operand.text);
    tr_scope_clear(&r->scope);
    tr_writer_free(r->out.writer);
    g_free(r);
}

static void start_epoch(struct tr_recorder *r, struct tr_tracked_process *process)
{
    process->epoch = ++r->last_epoch;
    if (r->task)
        r->epoch = r->task->process->epoch;
}

struct tr_tracked_process *tr_recorder_process(struct tr_recorder *r, uint32_t pid,
                                       const struct tr_tracked_process *parent, bool target)
{
    struct tr_tracked_process *process = g_new(struct tr_tracked_process, 1);
    *process = (struct tr_tracked_process){
        .process = { pid, parent ? parent->number : TR_NONE, target },
        .number = TR_NONE,
        .layout = tr_layout_new(r->catalog, parent ? parent->layout : NULL),
    };
    start_epoch(r, process);
    r->scope.nprocesses_with_edges++;
    g_ptr_array_add(r->processes, process);
    return process;
}

static uint32_t process_number(struct tr_recorder *r, struct tr_tracked_process *process)
{
    if (process->number == TR_NONE)
        process->number = tr_writer_process(r->out.writer, &process->process);
    return process->number;
}

struct tr_task *tr_recorder_task(struct tr_recorder *r, struct tr_tracked_process *process, uint32_t tid)
{
    struct tr_task *task = g_new0(struct tr_task, 1);
    task->process = process;
    task->number =
        tr_writer_thread(r->out.writer, &(struct tr_thread){ process_number(r, process), tid });
    tr_stack_init(&task->stack);
    task->parked = g_array_new(FALSE, FALSE, sizeof(struct tr_parked));
    g_ptr_array_add(r->tasks, task);
    return task;
}

void tr_recorder_exec(struct tr_recorder *r, struct tr_tracked_process *process, struct tr_task *task)
{
    tr_layout_free(process->layout);
    process->layout = tr_layout_new(r->catalog, NULL);
    start_epoch(r, process);
    process->is_started = false;
    if (!task)
        return;
    tr_regions_clear(&task->regions);
    g_array_set_size(task->parked, 0);
    tr_stack_clear(&task->stack);
    tr_stack_init(&task->stack);
    tr_recorder_switch(r, task);
    tr_step_buffer_put(&r->out, TR_STEP_EXEC, 0);
}

void tr_recorder_map(struct tr_recorder *r, struct tr_tracked_process *process, uint64_t vaddr,
                     uint64_t nbytes, const struct tr_binary *file, uint64_t offset)
{
    if (tr_layout_map(process->layout, vaddr, nbytes, file, offset))
        start_epoch(r, process);
}

void tr_recorder_first_switch(struct tr_recorder *r, struct tr_tracked_process *process, uint64_t cr3)
{
    tr_writer_exec(r->out.writer, &(struct tr_exec){ process_number(r, process), cr3,
                                                       tr_layout_program(process->layout) });
}

void tr_recorder_metadata(struct tr_recorder *r, const char *key, const char *value)
{
    tr_writer_metadata(r->out.writer, key, value);
}

uint64_t tr_recorder_progress(const struct tr_recorder *r)
{
    return r->progress;
}

bool tr_recorder_has_stopped(const struct tr_recorder *r)
{
    return r->stopped;
}

const char *tr_recorder_error(const struct tr_recorder *r)
{
    return tr_writer_error(r->out.writer);
}

bool tr_recorder_windows_are_done(const struct tr_recorder *r)
{
    return r->scope.windows_are_done;
}

char *tr_recorder_unmet_choice(const struct tr_recorder *r)
{
    const struct tr_scope *scope = &r->scope;
    const char *range = tr_catalog_unused_range(r->catalog);
    unsigned unreached = (scope->most_edges_passed + 1) & ~1U;
    if (unreached < scope->edges->len)
        return g_strdup_printf("the program ended before the window at instruction %" PRIu64,
                               g_array_index(scope->edges, uint64_t, unreached));
    if (scope->only_regions && !scope->has_entered_region)
        return g_strdup("the program entered no region, so --only-regions logged nothing");
    if (!range)
        return NULL;
    const char *where = scope->edges->len     ? " within the windows"
                        : scope->only_regions ? " within the regions"
                                              : "";
    return g_strdup_printf("no code ran in --range %s%s", range, where);
}

uint64_t tr_recorder_clock_reads(const struct tr_recorder *r)
{
    return r->clock_reads;
}

static uint64_t end_of_block(const struct tr_tables *tables, uint32_t number)
{
    const struct tr_block *block = tr_block_at(tables, number);
    return tr_insn_at(tables, tr_block_insns(tables, block)[block->length - 1])->vaddr;
}

unsigned tr_recorder_locate(const struct tr_recorder *r, const struct tr_task *task,
                            struct tr_code_place *places, unsigned room)
{
    const struct tr_stack *stack = &task->stack;
    const struct tr_layout *layout = task->process->layout;
    struct tr_code_place *place = places, *end = places + room;
    if (stack->state == TR_NOT_STARTED)
        return 0;
    /* What follows a system call may be another function. */
    bool is_past = stack->state == TR_IN_SYSTEM_CALL;
    tr_layout_describe(layout, stack->left_at.vaddr - is_past, place);
    place++->address += is_past;

    uint64_t last_call = 0; /* a recursion is shown once */
    for (const struct tr_frame *frame = stack->top; frame > stack->bottom && place < end; frame--) {
        if (frame->call_block == TR_NONE)
            continue;
        uint64_t call = end_of_block(tr_writer_tables(r->out.writer), frame->call_block);
        if (call != last_call)
            tr_layout_describe(layout, call, place++);
        last_call = call;
    }
    return place - places;
}

struct tr_perf_map *tr_recorder_perf_map(struct tr_recorder *r)
{
    return tr_perf_map_new(r->out.writer);
}

bool tr_recorder_finish(struct tr_recorder *r, const struct tr_ending *ending)
{
    tr_step_buffer_settle(&r->out);
    tr_step_buffer_send(&r->out);
    return tr_writer_finish(r->out.writer, ending);
}
