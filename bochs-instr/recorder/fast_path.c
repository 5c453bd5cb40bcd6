/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Events into steps, for exits that the slow path has met before and that need nothing special. The
 * loop calls nothing, so its state stays in registers. When it declines a superblock, the slow path
 * takes that superblock's events from the first, and makes the same steps.
 */
#include "fast_path.h"

#define MAX_STEPS_PER_EVENT 3
#define MAX_NWORDS 640 /* at a time */
G_STATIC_ASSERT(MAX_NWORDS *MAX_STEPS_PER_EVENT < TB_STEP_BUFFER_STEPS / 2);
G_STATIC_ASSERT(MAX_NWORDS / TB_EVENT_NWORDS < TB_STEP_BUFFER_SEND_ACCESSES);
#define NO_DESCRIPTOR UINT32_MAX
#define MAX_FAST_GAP (TR_STEP_MAX_OPERAND - TB_SUPERBLOCK_MAX_LENGTH)
#define REPS_PENDING (UINT64_C(1) << 63) /* added to the gap, so that one test finds both */

/*
 * Where logged code is mixed with other code, or much is new, few whole paths come in a row. Trying
 * for them then costs more than it gains, so the tries take a rest. The unit is a word taken.
 */
#define TRY_COST 64
#define MAX_DEBT (32 * TRY_COST)
#define NTRIES_AFTER_REST 4
#define REST_NWORDS 8192

struct fast_state {
    tr_step *step;
    struct tb_frame *top;
    uint64_t gap, count;
    int64_t digest;
    size_t naccesses, first_staged; /* from the latter on, the running superblock's */
    uint32_t last_descriptor;       /* of the last of them, or NO_DESCRIPTOR */
};

TB_INLINE void settle_gap(struct fast_state *s)
{
    if (s->gap)
        *s->step++ = tr_step_make(TR_STEP_GAP, s->gap);
    s->gap = 0;
}

static inline void put(void *state, tr_step step)
{
    settle_gap(state);
    *((struct fast_state *)state)->step++ = step;
}

TB_INLINE void count(struct fast_state *s, const struct tb_recorder *r,
                     const struct tb_stretch *stretch)
{
    s->count += stretch->length;
    s->digest = tb_digest_after(s->digest, r->factors[stretch->length], stretch->digest);
}

/* These two decline a stretch that is not regular, and a gap that needs several steps. */
TB_INLINE bool retire_unlogged(struct fast_state *s, const struct tb_stretch *stretch, uint64_t sp)
{
    if (G_UNLIKELY(!tb_is_regular(s->top, stretch->effect, sp) ||
                   (stretch->effect == TB_RETURNS && s->top->shown && s->gap > MAX_FAST_GAP)))
        return false;
    tb_retire_unlogged(put, s, &s->top, &s->gap, stretch, sp);
    return true;
}

TB_INLINE bool retire_logged(struct fast_state *s, const struct tb_stretch *stretch, bool taken,
                             uint64_t sp)
{
    if (G_UNLIKELY(!tb_is_regular(s->top, stretch->effect, sp)))
        return false;
    if (G_UNLIKELY(s->gap)) {
        if (s->gap > MAX_FAST_GAP)
            return false;
        settle_gap(s);
    }
    tb_retire_logged(put, s, &s->top, stretch, taken, sp);
    return true;
}

TB_INLINE unsigned kind_of(uint32_t descriptor)
{
    return descriptor >> TR_DESCRIPTOR_KIND_SHIFT & TR_ACCESS_MODIFY;
}

/* Declines unless the instruction's accesses, with this one, come to a single access. */
TB_INLINE bool merge(struct fast_state *s, struct tb_step_buffer *out, uint32_t descriptor,
                     uint64_t vaddr)
{
    size_t last = s->naccesses - 1;
    struct tr_access earlier = tr_access_of_descriptor(s->last_descriptor, out->vaddrs[last]);
    struct tr_access later = tr_access_of_descriptor(descriptor, vaddr);
    if (last > s->first_staged && (uint8_t)out->descriptors[last - 1] == later.insn)
        return false;
    if (tb_write_replaces(earlier.kind, later.kind))
        earlier = later;
    else if (!tb_merge_access(&earlier, later))
        return false;
    out->descriptors[last] = s->last_descriptor = tr_access_descriptor(&earlier);
    out->vaddrs[last] = earlier.vaddr;
    return true;
}

/* An instruction's later accesses may need merging, unless one reads and the next writes. */
TB_INLINE bool stage(struct fast_state *s, struct tb_step_buffer *out, uint32_t descriptor,
                     uint64_t vaddr)
{
    if (G_UNLIKELY((uint8_t)descriptor == (uint8_t)s->last_descriptor) &&
        (kind_of(s->last_descriptor) != TR_ACCESS_READ || kind_of(descriptor) != TR_ACCESS_WRITE))
        return merge(s, out, descriptor, vaddr);
    out->descriptors[s->naccesses] = s->last_descriptor = descriptor;
    out->vaddrs[s->naccesses++] = vaddr;
    return true;
}

TB_INLINE bool is_plain_access(uint32_t head)
{
    const uint32_t kind_and_style =
        TB_EVENT_HEAD((1U << TB_EVENT_KIND_BITS) - 1, TB_DETAIL_STYLE_MASK);
    return (head & kind_and_style) == TB_EVENT_ACCESS;
}

/* A mark event and the exit event that follows it, when all of the superblock is logged. */
TB_INLINE bool retire_marked(struct fast_state *s, const struct tb_recorder *r,
                             const uint32_t *words, uint64_t sp)
{
    enum tr_mark_type type = words[0] >> TB_EVENT_KIND_BITS;
    const struct tb_mark_name *name = (const void *)tb_event_value(words);
    if (!r->marked_exits || r->exits != r->logging_exits || type >> TB_MARK_DUTY_SHIFT ||
        tr_mark_has_operand(type) || s->gap || !s->top->shown || s->top->sp < sp)
        return false;
    const struct tb_marked_exit *exit = &r->marked_exits[tb_exit_slot(words[TB_EVENT_NWORDS])];
    if (exit->generation != r->generation || !name->known[type].row_plus_one ||
        name->known[type].process != r->task->process->number)
        return false;
    if (exit->previous != TR_NONE) {
        const struct tb_exit *before = &r->exits[exit->previous];
        if (before->generation != r->generation || before->stretch.block == TR_NONE)
            return false;
        *s->step++ = tr_step_make(TR_STEP_BLOCK, before->stretch.block);
        count(s, r, &before->stretch);
    }
    *s->step++ = tr_step_make(TR_STEP_MARK, name->known[type].row_plus_one - 1);
    *s->step++ = tr_step_make(TR_STEP_BLOCK, exit->alone.block);
    count(s, r, &exit->alone);
    return true;
}

TB_INLINE const uint32_t *take(struct tb_recorder *r, bool has_accesses, bool has_pages,
                               const uint32_t *word, const uint32_t *limit, const uint32_t *end)
{
    struct tb_step_buffer *out = &r->out;
    const struct tb_exit *exits = r->exits;
    const struct tb_frame *last_frame = r->task->stack->end - 1;
    const uint32_t *untaken = word; /* the running superblock's first event */
    uint32_t generation = r->generation;
    uint64_t sp = r->sp;
    struct fast_state s = { out->steps + out->nsteps, r->task->stack->top,
                            .digest = r->task->digest, .last_descriptor = NO_DESCRIPTOR };
    s.gap = out->gap + (out->reps ? REPS_PENDING : 0);
    s.count = r->count;
    s.naccesses = s.first_staged = out->naccesses;
    while (word < (has_accesses ? end : limit)) {
        uint32_t head = *word;
        if (has_accesses && is_plain_access(head)) {
            __builtin_prefetch(word + TB_PREFETCH_NWORDS);
            if (!stage(&s, out, head >> TB_EVENT_KIND_BITS, tb_event_value(word)))
                break;
            word += TB_EVENT_NWORDS;
            continue;
        }
        if (G_UNLIKELY(!tb_is_exit(head))) {
            const uint32_t *next = word + TB_EVENT_NWORDS;
            if (head == TB_EVENT_STACK) {
                sp = tb_event_value(word);
                word = next;
                continue;
            }
            if (has_accesses || tb_event_kind_of(head) != TB_EVENT_MARK || next == end ||
                !tb_is_exit(*next) || !retire_marked(&s, r, word, sp += tb_exit_sp_move(*next)))
                break;
            untaken = word = next + 1;
            r->sp = sp;
            continue;
        }
        const struct tb_exit *exit = &exits[tb_exit_slot(head)];
        const struct tb_stretch *stretch = &exit->stretch;
        sp += tb_exit_sp_move(head);
        if (G_UNLIKELY(exit->generation != generation || s.top == last_frame) ||
            (has_pages && !tb_pages_have_code(r->pages, tb_exit_slot(head))) ||
            (stretch->effect == TB_RETURNS && !tb_comes_back(exits, s.top, word + 1, end)))
            break;
        if (stretch->block == TR_NONE) {
            if (!retire_unlogged(&s, stretch, sp))
                break;
            s.naccesses = s.first_staged;
        } else {
            if (!retire_logged(&s, stretch, head & TB_EXIT_TAKEN, sp))
                break;
            if (has_accesses)
                out->accesses_by_step[s.step - 1 - out->steps] = s.naccesses - s.first_staged;
            s.first_staged = s.naccesses;
        }
        s.last_descriptor = NO_DESCRIPTOR;
        count(&s, r, stretch);
        untaken = ++word;
        r->sp = sp;
        __builtin_prefetch(word + TB_PREFETCH_NWORDS);
        if (word >= limit)
            break;
    }
    out->nsteps = s.step - out->steps;
    out->gap = s.gap & ~REPS_PENDING;
    out->naccesses = s.first_staged;
    r->task->stack->top = s.top;
    r->task->digest = s.digest;
    r->count = s.count;
    return untaken;
}

/* Takes the events that start within so many words. False if it declines one. */
static bool take_steps(struct tb_recorder *r, size_t nwords, const uint32_t **word,
                       const uint32_t *end)
{
    struct tb_step_buffer *out = &r->out;
    if (out->nsteps > TB_STEP_BUFFER_STEPS / 2 || out->naccesses > TB_STEP_BUFFER_SEND_ACCESSES)
        tb_step_buffer_send(out);
    nwords = MIN(nwords, (r->slow_from - r->count) / TB_SUPERBLOCK_MAX_LENGTH + 1);
    const uint32_t *first = *word, *limit = first + MIN(nwords, (size_t)(end - first));
    *word = r->pages            ? take(r, true, true, first, limit, end)
            : out->has_accesses ? take(r, true, false, first, limit, end)
                                : take(r, false, false, first, limit, end);
    if (*word > first)
        r->last_exit = (*word)[-1];
    return *word >= limit;
}

/* Returns how many words to take step by step before trying again. */
static size_t try_whole_paths(struct tb_recorder *r, const uint32_t **word, const uint32_t *end)
{
    const uint32_t *first = *word;
    size_t nsteps = TR_PATH_MAX_STEPS;
    if (!(r->out.gap | r->out.reps) && r->task->stack->top->shown) {
        tb_step_buffer_send(&r->out);
        struct tr_path_room room = tr_writer_path_room(r->out.writer);
        nsteps -= room.nheld;
        if (!room.nheld)
            *word = tb_whole_paths_take(r, room, first, end);
    }
    r->tries_debt = MAX(r->tries_debt + TRY_COST - (*word - first), 0);
    if (r->tries_debt > MAX_DEBT) {
        r->tries_debt = MAX_DEBT - NTRIES_AFTER_REST * TRY_COST;
        r->rest_nwords = REST_NWORDS;
    }
    return nsteps;
}

const uint32_t *tb_fast_path_take(struct tb_recorder *r, const uint32_t *word, const uint32_t *end)
{
    bool may_take_paths = !r->out.has_accesses && r->exits == r->logging_exits, goes_on = true;
    while (goes_on && word < end && r->count < r->slow_from) {
        const uint32_t *first = word;
        bool tries = may_take_paths && !r->rest_nwords;
        tb_stack_make_room(r->task->stack, TR_PATH_MAX_STEPS + 1);
        size_t nwords = tries ? try_whole_paths(r, &word, end) : MAX_NWORDS;
        goes_on = r->count < r->slow_from && take_steps(r, nwords, &word, end);
        r->rest_nwords -= MIN(r->rest_nwords, word - first);
    }
    return word;
}
