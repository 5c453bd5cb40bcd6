/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include <inttypes.h>

#include "internal.h"

static void free_process(void *pointer)
{
    struct tb_process *process = pointer;
    tb_suspended_clear(&process->suspended);
    tb_stack_free(process->inherited);
    tb_address_space_free(process->space);
    g_free(process);
}

static void clear_unfinished(void *pointer)
{
    g_clear_pointer(&((struct tb_unfinished *)pointer)->pages, g_array_unref);
}

static void free_task(void *pointer)
{
    struct tb_task *task = pointer;
    g_clear_pointer(&task->kernel, free_task);
    tb_stack_free(task->stack);
    g_clear_pointer(&task->open_regions, g_hash_table_unref);
    g_clear_pointer(&task->pushed, g_ptr_array_unref);
    g_array_unref(task->unfinished);
    g_clear_pointer(&task->probed, g_array_unref);
    tb_spins_clear(&task->spins);
    tb_trials_free(task->trials);
    g_free(task->deadlines);
    tb_timed_clear(&task->timed);
    g_free(task);
}

struct tb_recorder *tb_recorder_new(int fd, const struct tb_settings *settings)
{
    struct tb_recorder *r = g_new0(struct tb_recorder, 1);
    r->out.writer = tr_writer_new(fd);
    r->lane = TR_NONE;
    r->exits = r->logging_exits = g_new0(struct tb_exit, TB_SLOT_COUNT);
    if (settings->windows->len || settings->only_regions)
        r->muted_exits = g_new0(struct tb_exit, TB_SLOT_COUNT);
    tb_scope_init(&r->scope, settings);
    r->out.has_accesses = settings->mem;
    if (settings->mem)
        tr_writer_want_accesses(r->out.writer);
    if (settings->physical)
        r->pages = tb_pages_new(&r->out);
    r->slots = tb_slots_new();
    r->shortcuts = tb_shortcuts_new();
    r->symbolizer = tb_symbolizer_new(r->out.writer, settings->ranges);
    r->processes = g_ptr_array_new_with_free_func(free_process);
    r->tasks = g_ptr_array_new_with_free_func(free_task);
    tb_digest_make_factors(r->factors, G_N_ELEMENTS(r->factors));
    r->call_sites = tb_call_sites_by_program_new();
    return r;
}

void tb_recorder_free(struct tb_recorder *r)
{
    if (!r)
        return;
    g_ptr_array_unref(r->processes); /* first, as they look at their tasks' stacks */
    g_ptr_array_unref(r->tasks);
    g_slist_free(r->stack_numbers.free);
    g_hash_table_unref(r->call_sites);
    tb_symbolizer_free(r->symbolizer);
    tb_slots_free(r->slots);
    tb_pages_free(r->pages);
    tb_probes_free(r->probes);
    g_free(r->shortcuts);
    g_free(r->logging_exits);
    g_free(r->muted_exits);
    g_free(r->marked_exits);
    g_free((char *)r->mark.operand.text);
    tb_scope_clear(&r->scope);
    tr_writer_free(r->out.writer);
    g_free(r);
}

static void start_generation(struct tb_recorder *r, struct tb_process *process)
{
    process->generation = ++r->last_generation;
    process->call_sites = tb_call_sites_of(r->call_sites, tb_address_space_program(process->space));
    if (r->task)
        r->generation = r->task->process->generation;
}

static struct tb_process *add_process(struct tb_recorder *r, uint32_t pid,
                                      const struct tb_process *parent, bool target)
{
    struct tb_process *process = g_new(struct tb_process, 1);
    *process = (struct tb_process){
        .row = { pid, parent ? parent->number : TR_NONE, target },
        .number = TR_NONE,
        .space = tb_address_space_new(r->symbolizer, parent ? parent->space : NULL),
        .suspended.numbers = &r->stack_numbers,
    };
    start_generation(r, process);
    g_ptr_array_add(r->processes, process);
    return process;
}

struct tb_process *tb_recorder_process(struct tb_recorder *r, uint32_t pid,
                                       const struct tb_process *parent, bool target)
{
    struct tb_process *process = add_process(r, pid, parent, target);
    const struct tb_task *forker = r->user.task ? r->user.task : r->task;
    if (parent && forker && forker->process == parent) {
        process->inherited = tb_stack_copy(forker->stack);
        process->inherited_sp = forker->left_at.sp;
    }
    r->scope.nprocesses_pending++;
    return process;
}

void tb_recorder_ignore_ranges(struct tb_process *process)
{
    tb_address_space_ignore_ranges(process->space);
}

/* It never gets a row, as all its code is a module's. */
void tb_recorder_log_kernel(struct tb_recorder *r, const struct tb_binary *kernel)
{
    r->kernel = add_process(r, 0, NULL, false);
    tb_recorder_ignore_ranges(r->kernel);
    tb_recorder_map(r, r->kernel, 0, UINT64_MAX, kernel, 0);
}

static uint32_t process_number(struct tb_recorder *r, struct tb_process *process)
{
    if (process->number == TR_NONE)
        process->number = tr_writer_process(r->out.writer, &process->row);
    return process->number;
}

struct tb_task *tb_task_new(struct tb_process *process, uint32_t lane)
{
    struct tb_task *task = g_new0(struct tb_task, 1);
    task->process = process;
    task->number = lane;
    task->stack =
        process->inherited ? g_steal_pointer(&process->inherited) : tb_stack_new(TB_UNKNOWN_ORIGIN);
    task->stack->task = task;
    task->left_at.sp = process->inherited_sp;
    task->unfinished = g_array_new(FALSE, FALSE, sizeof(struct tb_unfinished));
    g_array_set_clear_func(task->unfinished, clear_unfinished);
    return task;
}

struct tb_task *tb_recorder_task(struct tb_recorder *r, struct tb_process *process, uint32_t tid)
{
    tb_step_buffer_send(&r->out);
    struct tr_thread row = { process_number(r, process), tid };
    struct tb_task *task = tb_task_new(process, tr_writer_thread(r->out.writer, &row));
    g_ptr_array_add(r->tasks, task);
    return task;
}

struct tb_task *tb_recorder_kernel_task(struct tb_recorder *r, struct tb_process *process)
{
    struct tb_task *task = tb_recorder_task(r, process, 0);
    task->number += TR_KERNEL_LANE;
    return task;
}

void tb_task_start_afresh(struct tb_task *task)
{
    g_array_set_size(task->unfinished, 0);
    tb_stack_free(task->stack);
    task->stack = tb_stack_new(TB_UNKNOWN_ORIGIN);
    task->stack->task = task;
    task->transit = (struct tb_transit){ 0 };
    task->returning_to = 0;
    task->state = TB_NOT_STARTED;
}

void tb_recorder_name_lane(struct tb_recorder *r, uint32_t lane)
{
    if (lane != r->lane)
        tb_step_buffer_put(&r->out, tr_step_make(TR_STEP_THREAD, r->lane = lane));
}

void tb_recorder_exec(struct tb_recorder *r, struct tb_process *process, struct tb_task *task)
{
    tb_address_space_free(process->space);
    process->space = tb_address_space_new(r->symbolizer, NULL);
    start_generation(r, process);
    process->is_started = false;
    tb_suspended_clear(&process->suspended);
    if (!task)
        return;
    g_clear_pointer(&task->open_regions, g_hash_table_unref);
    g_clear_pointer(&task->pushed, g_ptr_array_unref);
    tb_task_start_afresh(task);
    task->has_execed = true;
}

void tb_recorder_map(struct tb_recorder *r, struct tb_process *process, uint64_t vaddr,
                     uint64_t nbytes, const struct tb_binary *file, uint64_t offset)
{
    if (tb_address_space_map(process->space, vaddr, nbytes, file, offset))
        start_generation(r, process);
    if (r->probes)
        tb_probes_map(r->probes, process->space, vaddr, nbytes);
}

void tb_recorder_move(struct tb_recorder *r, struct tb_process *process, const struct tb_move *move)
{
    if (tb_address_space_move(process->space, move))
        start_generation(r, process);
    if (r->probes)
        tb_probes_map(r->probes, process->space, move->to, move->nbytes);
}

void tb_recorder_define_exec(struct tb_recorder *r, struct tb_process *process, uint64_t cr3)
{
    tb_step_buffer_send(&r->out);
    tr_writer_exec(r->out.writer, &(struct tr_exec){ process_number(r, process), cr3,
                                                     tb_address_space_program(process->space) });
}

void tb_recorder_metadata(struct tb_recorder *r, const char *key, const char *value)
{
    tb_step_buffer_send(&r->out);
    tr_writer_metadata(r->out.writer, key, value);
}

uint32_t tb_task_number(const struct tb_task *task)
{
    return task->number;
}

uint32_t tb_task_process_number(const struct tb_task *task)
{
    return task->process->number;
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
    const char *range = tb_symbolizer_unused_range(r->symbolizer);
    unsigned unreached = (scope->most_boundaries_passed + 1) & ~1U;
    if (unreached < scope->boundaries->len)
        return g_strdup_printf("the program ended before the window at instruction %" PRIu64,
                               g_array_index(scope->boundaries, uint64_t, unreached));
    if (scope->only_regions && !scope->has_entered_region)
        return g_strdup("the program entered no region, so --only-regions logged nothing");
    if (!range)
        return NULL;
    const char *where = scope->boundaries->len ? " within the windows"
                        : scope->only_regions  ? " within the regions"
                                               : "";
    return g_strdup_printf("no code ran in --range %s%s", range, where);
}

uint64_t tb_recorder_clock_reads(const struct tb_recorder *r)
{
    return r->clock_reads;
}

unsigned tb_recorder_locate(const struct tb_task *task, struct tr_code_location *locations,
                            unsigned room)
{
    const struct tb_stack *stack = task->stack;
    const struct tb_address_space *space = task->process->space;
    struct tr_code_location *location = locations, *end = locations + room;
    if (task->state == TB_NOT_STARTED)
        return 0;
    /* What follows a system call may be another function. */
    bool is_past = task->state == TB_IN_SYSTEM_CALL;
    tb_address_space_describe(space, task->left_at.vaddr - is_past, location);
    location++->address += is_past;

    uint64_t last_call = 0; /* a recursion is shown once */
    for (const struct tb_frame *frame = stack->top; frame > stack->bottom && location < end;
         frame--) {
        uint64_t call = frame->return_vaddr - frame->call_nbytes;
        if (!frame->call_nbytes || call == last_call)
            continue;
        tb_address_space_describe(space, call, location++);
        last_call = call;
    }
    return location - locations;
}

struct tb_perf_map *tb_recorder_perf_map(struct tb_recorder *r)
{
    tb_step_buffer_send(&r->out);
    return tb_perf_map_new(r->out.writer);
}

bool tb_recorder_finish(struct tb_recorder *r, const struct tr_ending *ending)
{
    tb_kernel_give_way(r);
    tb_step_buffer_settle(&r->out);
    tb_step_buffer_send(&r->out);
    tb_waiting_write(r);
    g_autoptr(GArray) digests = g_array_new(FALSE, FALSE, sizeof(uint64_t));
    for (guint i = 0; i < r->tasks->len; i++) {
        const struct tb_task *task = r->tasks->pdata[i];
        g_array_append_vals(digests, &(uint64_t){ tb_digest_value(task->digest) }, 1);
    }
    return tr_writer_finish(r->out.writer, ending, digests);
}
