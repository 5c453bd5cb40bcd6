/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Events in, steps out. It can take any event, and fills the caches that fast_path.c works from. */
#include "internal.h"

/* For a stretch that ends where the stack pointer was not seen. It is too low to pop a frame. */
#define UNSEEN_SP 0

/* How a superblock was left. */
struct leaving {
    bool taken;
    uint64_t sp;
};

static const struct leaving unseen = { false, UNSEEN_SP };

/* The instructions of a superblock from `start` up to `end`, whose accesses go with their block. */
struct retiring {
    struct tb_step_buffer *out;
    unsigned start, end;
};

static inline void put(void *context, tr_step step)
{
    const struct retiring *part = context;
    if (tr_step_is_block(step))
        tb_step_buffer_put_block(part->out, step, part->start, part->end);
    else
        tb_step_buffer_put(part->out, step);
}

static void put_stretch(struct tb_recorder *r, const struct tb_stretch *stretch, unsigned start,
                        struct leaving how)
{
    struct tb_stack *stack = r->task->stack;
    struct retiring part = { &r->out, start, start + stretch->length };
    if (stretch->effect == TB_CALLS)
        tb_stack_make_room(stack, 1);
    else if (stretch->effect == TB_RETURNS)
        r->task->returning_to = stack->top->return_vaddr;
    if (stretch->block == TR_NONE) {
        tb_step_buffer_unstage(&r->out, part.end);
        tb_retire_unlogged(put, &part, &stack->top, &r->out.gap, stretch, how.sp);
    } else {
        tb_retire_logged(put, &part, &stack->top, stretch, how.taken, how.sp);
    }
}

/* `start` is the index of the stretch's first instruction in its superblock. */
static void retire(struct tb_recorder *r, struct tb_stretch stretch, unsigned start,
                   struct leaving how)
{
    struct tb_task *task = r->task;
    enum tb_effect effect = stretch.effect;
    r->count += stretch.length;
    task->digest = tb_digest_after(task->digest, r->factors[stretch.length], stretch.digest);
    bool is_regular = how.sp != UNSEEN_SP && !task->transit.nexits_left &&
                      tb_is_regular(task->stack->top, effect, how.sp);
    if (!is_regular)
        task->word_nbytes = tb_slots_word_nbytes(r->slots, r->slot);
    if (is_regular || (effect == TB_CALLS && tb_switch_call(r, how.sp, stretch.end))) {
        put_stretch(r, &stretch, start, how);
        return;
    }
    stretch.effect = TB_NO_EFFECT;
    put_stretch(r, &stretch, start, how);
    if (effect == TB_CALLS)
        tb_switch_after_call(r, how.sp, stretch.end);
    else if (how.sp != UNSEEN_SP)
        tb_switch_leave(r, effect, how.sp);
}

static void choose_path(struct tb_recorder *r)
{
    bool now = !r->task || r->reps_ahead || r->mark.name || r->out.nstaged || r->styled_insn ||
               r->stopped || r->task->transit.nexits_left || r->task->returning_to ||
               r->load.is_pending || r->task->unfinished->len ||
               (r->probes && tb_probes_are_pending(r)) || r->boundary < TB_SUPERBLOCK_MAX_LENGTH;
    r->slow_from = now ? 0 : r->boundary - TB_SUPERBLOCK_MAX_LENGTH;
}

static bool may_retire(struct tb_recorder *r)
{
    return !r->stopped && (r->count < r->boundary || tb_scope_cross_boundary(r));
}

static void remember_exit(struct tb_recorder *r, uint32_t slot, struct tb_stretch stretch)
{
    r->exits[slot].generation = r->generation;
    r->exits[slot].stretch = stretch;
}

/* Marks the probes at the superblock's instructions up to this one. Returns the next that has any.
 */
static unsigned put_probes(struct tb_recorder *r, unsigned nth)
{
    return r->probes ? tb_probes_put(r, nth) : TB_SUPERBLOCK_MAX_LENGTH;
}

/* Retires what comes before the end of the recording. */
static void retire_anew(struct tb_recorder *r, uint32_t slot, struct leaving how)
{
    struct tb_stretch stretches[TB_SUPERBLOCK_MAX_LENGTH];
    for (unsigned done = 0, whole = tb_slots_length(r->slots, slot);
         done < whole && may_retire(r);) {
        unsigned end = done + MIN(whole - done, r->boundary - r->count);
        unsigned next_probed = put_probes(r, done);
        end = MIN(end, next_probed);
        unsigned nstretches = tb_slots_stretches(r, slot, done, end, stretches);
        if (tr_writer_error(r->out.writer))
            r->stopped = true;
        if (stretches[0].length == whole)
            remember_exit(r, slot, stretches[0]);
        for (unsigned i = 0; i < nstretches; done += stretches[i++].length)
            retire(r, stretches[i], done, done + stretches[i].length == whole ? how : unseen);
    }
}

static void add_reps_ahead(struct tb_recorder *r)
{
    r->out.reps += r->reps_ahead;
    r->reps_ahead = 0;
}

/* The superblock up to and including `slot`, which may be TR_NONE. */
static void retire_up_to(struct tb_recorder *r, uint32_t slot, struct leaving how)
{
    if (slot != TR_NONE) {
        const struct tb_exit *exit = &r->exits[slot];
        bool has_resumed = r->pages && r->pages->resumed;
        if (has_resumed)
            tb_pages_recall(r->pages);
        if (exit->generation == r->generation && exit->stretch.length <= r->boundary - r->count &&
            exit->stretch.length <= put_probes(r, 0))
            retire(r, exit->stretch, 0, how);
        else
            retire_anew(r, slot, how);
        if (has_resumed)
            tb_pages_finish_resumed(r->pages);
    }
    add_reps_ahead(r);
}

static uint32_t mark_row(struct tb_recorder *r)
{
    struct tb_mark_name *name = r->mark.name;
    struct tr_mark mark = { r->task->process->number, r->mark.type, name->text_status, name->text };
    if (!name->known[mark.type].row_plus_one || name->known[mark.type].process != mark.process) {
        tb_step_buffer_send(&r->out);
        name->known[mark.type].row_plus_one = tr_writer_mark(r->out.writer, &mark) + 1;
        name->known[mark.type].process = mark.process;
    }
    return name->known[mark.type].row_plus_one - 1;
}

static void put_mark_step(struct tb_recorder *r)
{
    if (!tr_mark_has_operand(r->mark.type)) {
        tb_step_buffer_put(&r->out, tr_step_make(TR_STEP_MARK, mark_row(r)));
        return;
    }
    tb_step_buffer_settle(&r->out);
    tb_step_buffer_send(&r->out);
    tr_writer_step_with_operand(r->out.writer, mark_row(r), &r->mark.operand);
}

static void remember_mark(struct tb_recorder *r, uint32_t slot, struct tb_stretch alone)
{
    if (!r->marked_exits)
        r->marked_exits = g_new0(struct tb_marked_exit, TB_SLOT_COUNT);
    r->marked_exits[slot] =
        (struct tb_marked_exit){ r->generation, tb_slots_previous(r->slots, slot), alone };
}

static void do_mark_duty(struct tb_recorder *r)
{
    static struct tb_mark_name nothing_pushed = { .text = "TR_POP" };
    struct tb_task *task = r->task;
    if (!task->pushed)
        task->pushed = g_ptr_array_new();
    if (r->mark.duty == TB_MARK_PUSHES)
        g_ptr_array_add(task->pushed, r->mark.name);
    else if (r->mark.duty == TB_MARK_POPS)
        r->mark.name = task->pushed->len
                           ? g_ptr_array_steal_index(task->pushed, task->pushed->len - 1)
                           : &nothing_pushed;
    else if (r->mark.duty == TB_MARK_FIXES_WORK)
        g_clear_pointer(&task->trials, tb_trials_free);
}

/* A mark's instruction belongs to no region, so only_regions never logs it. */
static void retire_mark(struct tb_recorder *r, uint32_t slot, struct leaving how)
{
    bool may_log = r->exits == r->logging_exits && !r->scope.only_regions;
    put_probes(r, TB_SUPERBLOCK_MAX_LENGTH);
    struct tb_stretch alone = tb_slots_lone_stretch(r, slot, may_log);
    if (alone.block != TR_NONE) {
        remember_mark(r, slot, alone);
        tb_show_frame(tb_step_buffer_put, &r->out, r->task->stack->top);
    }
    if (r->mark.duty)
        do_mark_duty(r);
    put_mark_step(r);
    retire(r, alone, 0, how);
    if (r->out.gap)
        tb_step_buffer_settle(&r->out);
    if (r->scope.only_regions)
        tb_scope_follow_mark(r);
}

/* A superblock's own load of the stack pointer follows the jump that led to it. */
static void arrive_at_superblock(struct tb_recorder *r, uint32_t slot)
{
    if ((uint32_t)r->task->returning_to == r->exits[slot].entrance)
        r->task->returning_to = 0;
    if (r->task->transit.to_sp || r->task->returning_to)
        tb_switch_arrive(r, tb_slots_superblock_vaddr(r->slots, slot));
    if (r->load.is_pending)
        tb_switch_load(r->task, r->load.word, r->load.from_sp);
    r->load.is_pending = false;
    r->slot = slot;
    if (r->pages)
        tb_pages_enter_code(r->pages, slot);
    if (r->probes)
        tb_probes_arrive(r);
}

static void leave_superblock(struct tb_recorder *r, uint32_t slot, struct leaving how)
{
    arrive_at_superblock(r, slot);
    if (r->task->unfinished->len)
        tb_staging_resume(r, tb_slots_superblock_vaddr(r->slots, slot));
    if (r->mark.name) {
        retire_up_to(r, tb_slots_previous(r->slots, slot), unseen);
        if (may_retire(r))
            retire_mark(r, slot, how);
    } else {
        retire_up_to(r, slot, how);
    }
    r->mark.name = NULL;
    r->styled_insn = 0;
}

static void cut(struct tb_recorder *r, uint32_t first, uint64_t vaddr)
{
    uint32_t last = tb_slots_last_before(r->slots, first, vaddr);
    arrive_at_superblock(r, first);
    tb_staging_resume(r, tb_slots_superblock_vaddr(r->slots, first));
    retire_up_to(r, last, unseen);
    if (r->probes && tb_probes_cut(r, vaddr) && may_retire(r))
        put_probes(r, TB_SUPERBLOCK_MAX_LENGTH);
    tb_staging_cut(r, last == TR_NONE ? 0 : tb_slots_length(r->slots, last), vaddr);
}

static void define(struct tb_recorder *r, const struct tb_event *event)
{
    const struct tb_superblock_insn *insns = (const void *)(event + 1);
    unsigned length = tb_superblock_length(event->head);
    tb_slots_define(r->slots, event->value, tb_superblock_bits(event->head), insns, length);
    if (r->pages)
        tb_pages_define(r->pages, event->value, insns, length);
    uint32_t lowest = TR_NONE;
    for (unsigned i = 0; i < length; i++) {
        struct tb_exit unknown = { .entrance = event->value };
        r->logging_exits[insns[i].slot] = unknown;
        if (r->muted_exits)
            r->muted_exits[insns[i].slot] = unknown;
        if (r->marked_exits)
            r->marked_exits[insns[i].slot].generation = 0;
        lowest = MIN(lowest, insns[i].slot);
    }
    tb_shortcuts_reuse_slots(r->shortcuts, lowest);
}

static void switch_to(struct tb_recorder *r, struct tb_task *task)
{
    tb_kernel_give_way(r);
    tb_recorder_name_lane(r, task->number);
    tb_scope_switch(r, task);
    r->generation = task->process->generation;
}

static void take_thread_event(struct tb_recorder *r, unsigned kind, uint32_t detail, uint64_t value)
{
    struct tb_task *task = r->task;
    struct tb_registers registers = { value, r->sp };
    if (kind == TB_EVENT_RESUME) {
        tb_signals_resume(r, registers, detail);
    } else {
        if (task->transit.to_sp || task->returning_to)
            tb_switch_arrive(r, value);
        if (r->probes)
            tb_probes_interrupt(r, value);
        task->left_at = registers;
        task->is_muted = r->exits != r->logging_exits;
        task->state = kind == TB_EVENT_SYSCALL ? TB_IN_SYSTEM_CALL : TB_INTERRUPTED;
    }
}

static void take_number(struct tb_recorder *r, enum tb_number_kind kind, unsigned index,
                        uint64_t value)
{
    if (kind == TB_NUMBER_OPERAND)
        r->mark.operand.number = value;
    else if (kind < TB_NUMBER_REGISTER)
        tb_pages_take(r->pages, kind, index, value);
    else
        tb_probes_take(r, kind, index, value);
}

static void take_while_recording(struct tb_recorder *r, unsigned kind, uint32_t detail,
                                 uint64_t value)
{
    switch (kind) {
    case TB_EVENT_STACK:
        r->sp = value;
        break;
    case TB_EVENT_CUT:
        cut(r, detail, value);
        break;
    case TB_EVENT_REPS:
        r->reps_ahead += value;
        tb_staging_iterate(r, detail, value);
        break;
    case TB_EVENT_ACCESS:
        tb_staging_add(r, detail, value);
        break;
    case TB_EVENT_NUMBER:
        take_number(r, detail % (1U << TB_NUMBER_KIND_BITS), detail >> TB_NUMBER_KIND_BITS, value);
        break;
    case TB_EVENT_MARK:
        r->mark.name = (struct tb_mark_name *)value;
        r->mark.type = detail % (1U << TB_MARK_DUTY_SHIFT);
        r->mark.duty = detail >> TB_MARK_DUTY_SHIFT;
        break;
    case TB_EVENT_STACK_LOAD:
        r->load =
            (struct tb_stack_load){ true, value, r->load.is_pending ? r->load.from_sp : r->sp };
        break;
    case TB_EVENT_CLOCK:
        tb_waiting_read_clock(r, detail, value);
        break;
    case TB_EVENT_PAUSE:
        tb_waiting_pause(r, value);
        break;
    case TB_EVENT_THREAD:
        switch_to(r, (struct tb_task *)value);
        break;
    case TB_EVENT_KERNEL:
        tb_kernel_take_event(r, detail, value);
        break;
    default:
        take_thread_event(r, kind, detail, value);
    }
    choose_path(r);
}

static void take_exit(struct tb_recorder *r, uint32_t word)
{
    r->sp += tb_exit_sp_move(word);
    r->last_exit = word;
    if (r->stopped)
        return;
    leave_superblock(r, tb_exit_slot(word), (struct leaving){ word & TB_EXIT_TAKEN, r->sp });
    choose_path(r);
}

static void take_event(struct tb_recorder *r, const struct tb_event *event)
{
    unsigned kind = tb_event_kind_of(event->head);
    uint32_t detail = event->head >> TB_EVENT_KIND_BITS;
    if (kind == TB_EVENT_SUPERBLOCK) {
        define(r, event);
    } else if (kind == TB_EVENT_TEXT) {
        g_free((char *)r->mark.operand.text);
        r->mark.operand =
            (struct tr_mark_operand){ .text = (char *)event->value, .text_status = detail };
    } else if (!r->stopped) {
        take_while_recording(r, kind, detail, event->value);
    }
}

void tb_recorder_consume(void *context, const uint32_t *words, size_t nwords)
{
    struct tb_recorder *r = context;
    for (const uint32_t *word = words, *end = words + nwords; word < end;) {
        if (r->count < r->slow_from && tb_event_kind_of(*word) != TB_EVENT_SUPERBLOCK &&
            (word = tb_fast_path_take(r, word, end)) == end)
            break;
        if (tb_is_exit(*word))
            take_exit(r, *word);
        else
            take_event(r, (const struct tb_event *)word);
        word += tb_event_nwords(*word);
    }
    r->progress = r->user.task ? r->user.count : r->count;
    if (tr_writer_error(r->out.writer))
        r->stopped = true;
}
