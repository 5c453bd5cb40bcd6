/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include <inttypes.h>

#include "internal.h"

static void free_process(void *pointer)
{
    struct tb_tracked_process *process = pointer;
    tb_layout_free(process->layout);
    g_free(process);
}

static void free_task(void *pointer)
{
    struct tb_task *task = pointer;
    tb_stack_clear(&task->stack);
    g_clear_pointer(&task->open_regions, g_hash_table_unref);
    g_array_unref(task->parked);
    g_free(task);
}

struct tb_recorder *tb_recorder_new(int fd, const struct tb_settings *settings)
{
    struct tb_recorder *r = g_new0(struct tb_recorder, 1);
    r->out.writer = tr_writer_new(fd);
    r->exits = r->logging_exits = g_new0(struct tb_exit, TB_SLOT_COUNT);
    if (settings->windows->len || settings->only_regions)
        r->muted_exits = g_new0(struct tb_exit, TB_SLOT_COUNT);
    tb_scope_init(&r->scope, settings);
    r->out.has_accesses = settings->mem;
    if (settings->mem)
        tr_writer_want_accesses(r->out.writer);
    r->slots = tb_slots_new();
    r->catalog = tb_catalog_new(r->out.writer, settings->ranges);
    r->processes = g_ptr_array_new_with_free_func(free_process);
    r->tasks = g_ptr_array_new_with_free_func(free_task);
    return r;
}

void tb_recorder_free(struct tb_recorder *r)
{
    if (!r)
        return;
    g_ptr_array_unref(r->tasks);
    g_ptr_array_unref(r->processes);
    tb_catalog_free(r->catalog);
    tb_slots_free(r->slots);
    g_free(r->logging_exits);
    g_free(r->muted_exits);
    g_free(r->marked_exits);
    g_free((char *)r->mark.operand.text);
    tb_scope_clear(&r->scope);
    tr_writer_free(r->out.writer);
    g_free(r);
}

static void start_epoch(struct tb_recorder *r, struct tb_tracked_process *process)
{
    process->epoch = ++r->last_epoch;
    if (r->task)
        r->epoch = r->task->process->epoch;
}

struct tb_tracked_process *tb_recorder_process(struct tb_recorder *r, uint32_t pid,
                                               const struct tb_tracked_process *parent, bool target)
{
    struct tb_tracked_process *process = g_new(struct tb_tracked_process, 1);
    *process = (struct tb_tracked_process){
        .process = { pid, parent ? parent->number : TR_NONE, target },
        .number = TR_NONE,
        .layout = tb_layout_new(r->catalog, parent ? parent->layout : NULL),
    };
    start_epoch(r, process);
    r->scope.nprocesses_with_edges++;
    g_ptr_array_add(r->processes, process);
    return process;
}

static uint32_t process_number(struct tb_recorder *r, struct tb_tracked_process *process)
{
    if (process->number == TR_NONE)
        process->number = tr_writer_process(r->out.writer, &process->process);
    return process->number;
}

struct tb_task *tb_recorder_task(struct tb_recorder *r, struct tb_tracked_process *process,
                                 uint32_t tid)
{
    struct tb_task *task = g_new0(struct tb_task, 1);
    task->process = process;
    task->number =
        tr_writer_thread(r->out.writer, &(struct tr_thread){ process_number(r, process), tid });
    tb_stack_init(&task->stack);
    task->parked = g_array_new(FALSE, FALSE, sizeof(struct tb_parked));
    g_ptr_array_add(r->tasks, task);
    return task;
}

void tb_recorder_exec(struct tb_recorder *r, struct tb_tracked_process *process,
                      struct tb_task *task)
{
    tb_layout_free(process->layout);
    process->layout = tb_layout_new(r->catalog, NULL);
    start_epoch(r, process);
    process->is_started = false;
    if (!task)
        return;
    g_clear_pointer(&task->open_regions, g_hash_table_unref);
    g_array_set_size(task->parked, 0);
    tb_stack_clear(&task->stack);
    tb_stack_init(&task->stack);
    tb_recorder_switch(r, task);
    tb_step_buffer_put(&r->out, TR_STEP_EXEC, 0);
}

void tb_recorder_map(struct tb_recorder *r, struct tb_tracked_process *process, uint64_t vaddr,
                     uint64_t nbytes, const struct tb_binary *file, uint64_t offset)
{
    if (tb_layout_map(process->layout, vaddr, nbytes, file, offset))
        start_epoch(r, process);
}

void tb_recorder_first_switch(struct tb_recorder *r, struct tb_tracked_process *process,
                              uint64_t cr3)
{
    tr_writer_exec(r->out.writer, &(struct tr_exec){ process_number(r, process), cr3,
                                                     tb_layout_program(process->layout) });
}

void tb_recorder_metadata(struct tb_recorder *r, const char *key, const char *value)
{
    tr_writer_metadata(r->out.writer, key, value);
}

uint64_t tb_recorder_progress(const struct tb_recorder *r)
{
    return r->progress;
}

bool tb_recorder_has_stopped(const struct tb_recorder *r)
{
    return r->stopped;
}

const char *tb_recorder_error(const struct tb_recorder *r)
{
    return tr_writer_error(r->out.writer);
}

bool tb_recorder_windows_are_done(const struct tb_recorder *r)
{
    return r->scope.windows_are_done;
}

char *tb_recorder_unmet_choice(const struct tb_recorder *r)
{
    const struct tb_scope *scope = &r->scope;
    const char *range = tb_catalog_unused_range(r->catalog);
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

uint64_t tb_recorder_clock_reads(const struct tb_recorder *r)
{
    return r->clock_reads;
}

static uint64_t end_of_block(const struct tr_tables *tables, uint32_t number)
{
    const struct tr_block *block = tr_block_at(tables, number);
    return tr_insn_at(tables, tr_block_insns(tables, block)[block->length - 1])->vaddr;
}

unsigned tb_recorder_locate(const struct tb_recorder *r, const struct tb_task *task,
                            struct tr_code_place *places, unsigned room)
{
    const struct tb_stack *stack = &task->stack;
    const struct tb_layout *layout = task->process->layout;
    struct tr_code_place *place = places, *end = places + room;
    if (stack->state == TB_NOT_STARTED)
        return 0;
    /* What follows a system call may be another function. */
    bool is_past = stack->state == TB_IN_SYSTEM_CALL;
    tb_layout_describe(layout, stack->left_at.vaddr - is_past, place);
    place++->address += is_past;

    uint64_t last_call = 0; /* a recursion is shown once */
    for (const struct tb_frame *frame = stack->top; frame > stack->bottom && place < end; frame--) {
        if (frame->call_block == TR_NONE)
            continue;
        uint64_t call = end_of_block(tr_writer_tables(r->out.writer), frame->call_block);
        if (call != last_call)
            tb_layout_describe(layout, call, place++);
        last_call = call;
    }
    return place - places;
}

struct tb_perf_map *tb_recorder_perf_map(struct tb_recorder *r)
{
    return tb_perf_map_new(r->out.writer);
}

bool tb_recorder_finish(struct tb_recorder *r, const struct tr_ending *ending)
{
    tb_step_buffer_settle(&r->out);
    tb_step_buffer_send(&r->out);
    return tr_writer_finish(r->out.writer, ending);
}
