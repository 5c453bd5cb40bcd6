/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Takes each part of a trace in the quickest way that the observer and the selection allow. */
#include "walk.h"

#include "frames.h"
#include "memo.h"
#include "outlines.h"
#include "turns.h"

/* Of items that are expanded before a quicker way is looked for again. */
#define FEW_NITEMS 1
#define SOME_NITEMS 64

struct walk {
    struct tr_trace *trace;
    struct tf_walker walker;
    struct tf_memo *memo;
    bool has_ended; /* by the observer's wish */
    struct tr_error cause;
};

/* For paths that change nothing but the instruction number. */
static inline size_t pass_over(struct tf_walker *walker, const struct tr_items *items,
                               uint64_t bound, bool wants_kernel_steps)
{
    uint64_t at = walker->retired[walker->now.process];
    size_t nitems = 0;
    for (; nitems < items->nitems && tr_item_is_path(items->items[nitems]); nitems++) {
        const struct tr_path *path =
            tr_path_at(items->paths, tr_step_operand(items->items[nitems]));
        if (path->has_mark || (wants_kernel_steps && path->has_kernel_step) ||
            path->ninsns >= bound - at)
            break;
        at += path->ninsns;
    }
    walker->retired[walker->now.process] = at;
    return nitems;
}

static size_t show_total(struct walk *walk, const struct tr_items *items, uint64_t bound)
{
    struct tf_walker *walker = &walk->walker;
    uint64_t *retired = &walker->retired[walker->now.process], start = *retired;
    size_t nitems = pass_over(walker, items, MIN(bound, start + TR_STEP_MAX_OPERAND), true);
    tr_step gap = tr_step_make(TR_STEP_GAP, *retired - start);
    *retired = start;
    walk->has_ended = tr_step_operand(gap) && !tf_walker_show_step(walker, gap);
    return nitems;
}

/* Returns how many items were taken. Sets `nslow` to how many are best expanded next. */
static size_t take_quickly(struct walk *walk, const struct tr_items *items, size_t *nslow)
{
    struct tf_walker *walker = &walk->walker;
    *nslow = FEW_NITEMS;
    if (!walker->follows_thread)
        return pass_over(walker, items, UINT64_MAX, false);
    if (walker->nunsettled || walker->held_mark.is_held)
        return 0;
    uint64_t at = walker->retired[walker->now.process], bound = tf_walker_next_bound(walker, at);
    bool is_in_window = walker->shows_thread && tf_walker_is_in_window(walker, at);
    bool is_admitted = is_in_window && walker->selectors_admit;
    bool is_seen = is_admitted || walker->reps_selected[walker->now.thread] ||
                   (is_in_window && !walker->selected_only && !walker->observer->takes_repeats);
    const struct tf_stack_state *state = walker->stacks ? walker->stacks->current : NULL;
    if (is_seen && walker->observer->takes_totals && !state && !walker->selection->code)
        return show_total(walk, items, bound);
    if ((is_seen && !walker->observer->takes_repeats) ||
        (state && (state->lost_level != TR_NONE || state->stack.depth > TF_MEMO_MAX_DEPTH))) {
        *nslow = SOME_NITEMS;
        return 0;
    }
    if (!is_seen && !state)
        return pass_over(walker, items, bound, false);
    walker->is_steady = true;
    walker->is_admitted = is_admitted;
    size_t nitems = tf_memo_take(walk->memo, items, bound);
    walker->is_steady = false;
    return nitems;
}

static bool is_over(const struct walk *walk)
{
    return walk->has_ended || walk->walker.too_deep;
}

static bool is_past_window(const struct tf_walker *walker)
{
    const struct tf_selection *selection = walker->selection;
    return selection->windows && selection->process != TR_NONE &&
           walker->retired[selection->process] > selection->windows[selection->process].end &&
           !walker->reps_selected[walker->now.thread];
}

/* These return TR_DECODE_STEPS while there is more to take. */
static enum tr_decode_result take_slowly(struct walk *walk, struct tr_decoder *decoder,
                                         size_t nitems)
{
    struct tr_steps batch;
    enum tr_decode_result result = tr_decoder_expand(decoder, nitems, &batch, &walk->cause);
    if (result != TR_DECODE_STEPS)
        return result;
    walk->has_ended = !tf_walker_show(&walk->walker, &batch);
    return walk->has_ended || is_past_window(&walk->walker) ? TR_DECODE_END : TR_DECODE_STEPS;
}

static enum tr_decode_result take_items(struct walk *walk, struct tr_decoder *decoder)
{
    struct tr_items items;
    enum tr_decode_result result = tr_decoder_peek(decoder, &items, &walk->cause);
    if (result != TR_DECODE_STEPS)
        return result;
    size_t nslow = 0, nquick = items.nitems ? take_quickly(walk, &items, &nslow) : 0;
    tr_decoder_pass(decoder, nquick);
    if (is_over(walk) || is_past_window(&walk->walker))
        return TR_DECODE_END;
    size_t nleft = items.nitems - nquick;
    if (nleft)
        result = take_slowly(walk, decoder, nslow);
    if (items.end_dictionary && nleft <= nslow)
        tf_memo_flush(walk->memo);
    return result;
}

/* Returns false if the trace is damaged. */
static bool take_all(struct walk *walk, struct tr_decoder *decoder, bool step_by_step)
{
    enum tr_decode_result result;
    do
        result = step_by_step ? take_slowly(walk, decoder, SIZE_MAX) : take_items(walk, decoder);
    while (result == TR_DECODE_STEPS);
    return result == TR_DECODE_END;
}

/* How many instructions may still retire, in whichever process, before any window starts. */
static uint64_t distance_to_window(const struct tf_walker *walker)
{
    const struct tf_selection *selection = walker->selection;
    uint64_t distance = selection->windows ? UINT64_MAX : 0;
    for (uint32_t process = 0; distance && process < walker->tables->processes->len; process++) {
        uint64_t start = selection->windows[process].start;
        if (tf_selection_has_process(selection, process))
            distance = MIN(distance, start - MIN(start, walker->retired[process]));
    }
    return distance;
}

static bool needs_marks(const struct tf_walker *walker)
{
    return walker->selection->selectors || walker->observer->needs_marks;
}

/* An outline has neither marks nor call sites. A mark's instruction may be in the next chunk. */
static bool may_follow_outline(const struct tf_walker *walker, const struct tr_decoder *decoder,
                               uint32_t chunk)
{
    if (needs_marks(walker) && (tr_decoder_has_marks(decoder, chunk) ||
                                (chunk && tr_decoder_has_marks(decoder, chunk - 1))))
        return false;
    return !walker->stacks || (!walker->observer->needs_sites && !walker->selection->inlined);
}

/* Learns what is open after the chunks from `chunk` to `end`, which lie before the window. */
static bool catch_up(struct walk *walk, struct tr_decoder *decoder, uint32_t chunk, uint32_t end)
{
    struct tr_outline outline;
    tr_outline_init(&outline);
    bool is_whole = true;
    for (; chunk < end && is_whole && !is_over(walk); chunk++) {
        size_t nitems = 0;
        if (may_follow_outline(&walk->walker, decoder, chunk) &&
            tr_decoder_outline(decoder, chunk, &outline) &&
            tf_outlines_follow(&walk->walker, &outline, &nitems)) {
            tf_memo_flush(walk->memo);
            continue;
        }
        tr_decoder_narrow(decoder, chunk, nitems, chunk + 1);
        is_whole = take_all(walk, decoder, false);
    }
    tr_outline_clear(&outline);
    return is_whole;
}

/* The same for the start of the window's own chunk. Damage is left for the next step to find. */
static void approach_window(struct walk *walk, struct tr_decoder *decoder, uint32_t chunk)
{
    struct tf_walker *walker = &walk->walker;
    uint64_t distance = distance_to_window(walker);
    struct tr_items items;
    tf_memo_flush(walk->memo); /* the outline may take the last item of a dictionary */
    if (distance && walker->stacks && !walker->observer->needs_accesses &&
        tr_decoder_peek(decoder, &items, &walk->cause) == TR_DECODE_STEPS &&
        may_follow_outline(walker, decoder, chunk))
        tr_decoder_pass(decoder, tf_outlines_make_and_follow(walker, &items, distance));
}

static bool take_trace(struct walk *walk, struct tr_decoder *decoder)
{
    struct tf_walker *walker = &walk->walker;
    const struct tf_selection *selection = walker->selection;
    if (!selection->walks_from_start) {
        uint32_t first =
            tr_decoder_chunks_before(decoder, selection->process, distance_to_window(walker));
        uint32_t nskipped = walker->stacks || needs_marks(walker)
                                ? tr_decoder_chunks_before(decoder, selection->process, 0)
                                : first;
        tr_decoder_seek(decoder, nskipped, walker->retired);
        if (!catch_up(walk, decoder, nskipped, first))
            return false;
        tr_decoder_narrow(decoder, first, 0,
                          tr_decoder_chunks_through(decoder, selection->process));
        if (!is_over(walk))
            approach_window(walk, decoder, first);
    }
    bool has_accesses = walker->observer->needs_accesses && tr_decoder_want_accesses(decoder);
    if (!is_over(walk) && !take_all(walk, decoder, has_accesses || selection->walks_from_start))
        return false;
    tf_memo_flush(walk->memo);
    return true;
}

static bool walk_trace(struct tr_trace *trace, const struct tf_selection *selection,
                       const struct tf_observer *observer, bool selected_only, GError **error)
{
    const struct tr_tables *tables = tr_trace_tables(trace);
    g_autofree uint64_t *retired = g_new0(uint64_t, tables->processes->len + 1);
    g_autofree bool *last_selected = g_new0(bool, tables->threads->len + 1);
    g_autofree bool *reps_selected = g_new0(bool, tables->threads->len + 1);
    for (uint32_t thread = 0; !tf_selection_cuts(selection) && thread < tables->threads->len;
         thread++)
        reps_selected[thread] = tf_selection_has_thread(selection, tables, thread);
    struct walk walk = { trace,
                         .walker = { tables, selection, observer, selected_only, .retired = retired,
                                     .last_selected = last_selected, .reps_selected = reps_selected,
                                     .now.times = 1, .selectors_admit = true } };
    struct tf_walker *walker = &walk.walker;
    if (observer->needs_stacks || observer->enter || observer->leave || selection->wanted)
        walker->stacks = tf_stacks_new(selection, observer, retired);
    for (struct tf_selector *selector = selection->selectors; selector; selector = selector->next)
        if (selector->rewind)
            selector->rewind(selector);
    if (tf_selection_parts_threads(selection))
        walker->meanwhile = tf_meanwhile_new(trace, selection);
    walk.memo = tf_memo_new(walker);
    struct tr_decoder *decoder = tr_decoder_new(trace);
    if (selection->with_kernel)
        tr_decoder_number_kernel(decoder);
    bool is_whole = take_trace(&walk, decoder);
    tr_decoder_free(decoder);
    if (selection->left_out && !walk.has_ended)
        tf_turns_finish(walker, selection->left_out);
    g_free(walker->held_mark.text);
    tf_memo_free(walk.memo);
    tf_meanwhile_free(walker->meanwhile);
    tf_stacks_free(walker->stacks);
    if (!is_whole)
        return tf_fail_reading(error, walk.cause);
    return !walker->too_deep || tf_fail(error, "more than %u calls are nested", TF_MAX_NESTING);
}

bool tf_walk(struct tr_trace *trace, const struct tf_selection *selection, tf_event_visitor *visit,
             void *data, GError **error)
{
    return walk_trace(trace, selection, &(struct tf_observer){ .visit = visit, .data = data }, true,
                      error);
}

bool tf_observe(struct tr_trace *trace, const struct tf_selection *selection,
                const struct tf_observer *observer, GError **error)
{
    return walk_trace(trace, selection, observer, false, error);
}
