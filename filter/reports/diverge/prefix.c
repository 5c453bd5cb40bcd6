/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Each run's instructions are hashed, and the hashes compared at regular checkpoints. The hash is a
 * polynomial, so it does not matter where either trace cut its blocks and paths.
 */
#include "prefix.h"

#include "libtrace/include/digest.h"

#define CHECKPOINT_NINSNS (1U << 18)

/* What some steps do to a hash. */
struct stride {
    uint64_t factor, term; /* the first is 0 until it is worked out */
    uint32_t nhashed, ninsns;
};

struct checkpoint {
    uint64_t hash, at;
};

struct process_hash {
    uint64_t hash, at;
    uint32_t nleft;  /* instructions to hash before the next checkpoint */
    uint32_t thread; /* the pair of the one that ran last */
    struct tf_window window;
    GArray *checkpoints;
};

struct reader {
    const struct tf_side *side;
    const bool *code; /* only these are hashed, and no gaps; NULL for all */
    struct tr_decoder *decoder;
    GArray *strides;                /* by path */
    struct process_hash *processes; /* by pair */
    struct process_hash *current;   /* NULL when it is not selected */
    bool only_counts;               /* the current thread is not compared, and has no say */
    uint64_t ncheckpoints;
};

struct tf_prefix {
    const tf_sides *sides;
    struct reader readers[TF_NSIDES];
    uint32_t *nagreed; /* by pair of processes: checkpoints */
};

static uint64_t multiply(uint64_t a, uint64_t b)
{
    return tr_digest_reduce(tr_digest_extend(a, b, 0));
}

/* An unlogged instruction's term is 0. */
static uint64_t factor_of_gap(uint32_t ninsns)
{
    uint64_t factor = 1;
    for (uint64_t square = TR_DIGEST_BASE; ninsns; ninsns /= 2, square = multiply(square, square))
        factor = ninsns % 2 ? multiply(factor, square) : factor;
    return factor;
}

static const uint32_t *insns_of(const struct reader *reader, tr_step step, uint32_t *ninsns)
{
    const struct tr_tables *tables = reader->side->profile->tables;
    const struct tr_block *block =
        tr_step_is_block(step) ? tr_block_at(tables, tr_step_operand(step)) : NULL;
    *ninsns = block ? block->length : tr_step_kind(step) == TR_STEP_GAP ? tr_step_operand(step) : 0;
    return block ? tr_block_insns(tables, block) : NULL;
}

static struct stride stride_of(const struct reader *reader, const struct tr_path *path)
{
    struct stride stride = { .ninsns = path->ninsns };
    for (const tr_step *step = path->steps; step < path->steps + path->nsteps; step++) {
        uint32_t ninsns;
        const uint32_t *insns = insns_of(reader, *step, &ninsns);
        if (!insns && !reader->code) {
            stride.term = multiply(stride.term, factor_of_gap(ninsns));
            stride.nhashed += ninsns;
        }
        for (uint32_t i = 0; insns && i < ninsns; i++) {
            if (reader->code && !reader->code[insns[i]])
                continue;
            stride.term =
                tr_digest_extend(stride.term, TR_DIGEST_BASE, reader->side->identities[insns[i]]);
            stride.nhashed++;
        }
    }
    stride.term = tr_digest_reduce(stride.term);
    stride.factor = factor_of_gap(stride.nhashed);
    return stride;
}

/* The stride does not pass a checkpoint. */
static void advance(struct reader *reader, struct stride stride)
{
    struct process_hash *process = reader->current;
    process->hash = tr_digest_extend(process->hash, stride.factor, stride.term);
    process->at += stride.ninsns;
    if (process->nleft -= stride.nhashed)
        return;
    process->nleft = CHECKPOINT_NINSNS;
    struct checkpoint checkpoint = { tr_digest_add_thread(process->hash, process->thread),
                                     process->at };
    if (process->at <= process->window.end)
        g_array_append_val(process->checkpoints, checkpoint);
    reader->ncheckpoints++;
}

static void take_step(struct reader *reader, tr_step step)
{
    struct process_hash *process = reader->current;
    uint32_t ninsns;
    const uint32_t *insns = insns_of(reader, step, &ninsns);
    uint32_t done = MIN(ninsns, process->window.start - MIN(process->window.start, process->at));
    process->at += done;
    for (uint32_t length; done < ninsns; done += length) {
        length = insns ? 1 : MIN(ninsns - done, process->nleft);
        if (reader->code && !(insns && reader->code[insns[done]]))
            process->at += length;
        else
            advance(reader, (struct stride){ factor_of_gap(length),
                                             insns ? reader->side->identities[insns[done]] : 0,
                                             length, length });
    }
}

/* The loop that nearly all items go through. Returns the first that it did not take. */
static const tr_item *take_known(struct reader *reader, const tr_item *item, const tr_item *end)
{
    struct process_hash process = *reader->current;
    const struct stride *strides = (const struct stride *)reader->strides->data;
    for (; item < end && tr_item_is_path(*item); item++) {
        const struct stride *stride = &strides[tr_step_operand(*item)];
        if (!stride->factor || stride->nhashed >= process.nleft)
            break;
        process.hash = tr_digest_extend(process.hash, stride->factor, stride->term);
        process.nleft -= stride->nhashed;
        process.at += stride->ninsns;
    }
    *reader->current = process;
    return item;
}

/* The same, for another thread's. */
static const tr_item *count_plain(struct reader *reader, const struct tr_paths *paths,
                                  const tr_item *item, const tr_item *end)
{
    uint64_t at = reader->current->at;
    for (; item < end && tr_item_is_path(*item); item++) {
        const struct tr_path *path = tr_path_at(paths, tr_step_operand(*item));
        if (path->has_mark)
            break;
        at += path->ninsns;
    }
    reader->current->at = at;
    return item;
}

static void take_path(struct reader *reader, const struct tr_path *path, uint32_t number)
{
    struct process_hash *process = reader->current;
    struct stride *known = &g_array_index(reader->strides, struct stride, number);
    if (reader->only_counts || process->at + path->ninsns <= process->window.start) {
        process->at += path->ninsns;
        return;
    }
    struct stride stride = known->factor ? *known : stride_of(reader, path);
    if (!path->has_mark)
        *known = stride;
    if (process->at >= process->window.start && stride.nhashed < process->nleft)
        advance(reader, stride);
    else
        for (uint32_t i = 0; i < path->nsteps; i++)
            take_step(reader, path->steps[i]);
}

static void switch_lane(struct reader *reader, uint32_t lane)
{
    const tf_profile *profile = reader->side->profile;
    uint32_t thread = tr_lane_thread(lane);
    uint32_t pair =
        tr_lane_is_kernel(lane) && !profile->selection.with_kernel
            ? TR_NONE
            : reader->side->process_pairs[tr_thread_at(profile->tables, thread)->process];
    struct process_hash *process = reader->current =
        pair == TR_NONE ? NULL : &reader->processes[pair];
    uint32_t only = reader->side->selection.thread;
    reader->only_counts = only != TR_NONE && thread != only && !tf_side_ties_threads(reader->side);
    if (!process || reader->only_counts || process->thread == reader->side->thread_pairs[thread])
        return;
    if (process->at > process->window.start)
        process->hash = tr_digest_add_thread(process->hash, process->thread);
    process->thread = reader->side->thread_pairs[thread];
}

/* Reads to the end of a chunk, or through a mark. Returns false when there is no more. */
static bool read_on(struct reader *reader)
{
    struct tr_items items;
    struct tr_steps marks;
    struct tr_error cause;
    if (tr_decoder_peek(reader->decoder, &items, &cause) != TR_DECODE_STEPS)
        return false;
    if (reader->strides->len < items.paths->rows->len)
        g_array_set_size(reader->strides, items.paths->rows->len);
    const tr_item *item = items.items, *end = item + items.nitems;
    bool has_mark = false;
    for (; item < end && !has_mark; item++) {
        const struct process_hash *process = reader->current;
        if (process && reader->only_counts)
            item = count_plain(reader, items.paths, item, end);
        else if (process && process->at >= process->window.start)
            item = take_known(reader, item, end);
        if (item == end)
            break;
        if (tr_item_is_path(*item)) {
            const struct tr_path *path = tr_path_at(items.paths, tr_step_operand(*item));
            has_mark = path->has_mark;
            if (process)
                take_path(reader, path, tr_step_operand(*item));
        } else if (tr_step_kind(*item) == TR_STEP_THREAD) {
            switch_lane(reader, tr_step_operand(*item));
        }
    }
    if (item == end && items.end_dictionary)
        g_array_set_size(reader->strides, 0);
    tr_decoder_pass(reader->decoder, item - items.items - has_mark);
    return !has_mark || tr_decoder_expand(reader->decoder, 1, &marks, &cause) == TR_DECODE_STEPS;
}

static struct tf_window window_of(const tf_profile *profile, uint32_t process)
{
    const struct tf_window *windows = profile->selection.windows;
    return windows ? windows[process] : (struct tf_window){ 0, UINT64_MAX };
}

/* Whether what is selected depends on what ran before. */
static bool has_memory(const struct tf_selection *selection)
{
    return selection->wanted || selection->selectors;
}

static void start_reader(struct reader *reader, const struct tf_side *side, uint32_t npairs)
{
    const tf_profile *profile = side->profile;
    uint32_t only = profile->selection.process;
    *reader =
        (struct reader){ side, has_memory(&profile->selection) ? NULL : profile->selection.code,
                         tr_decoder_new(profile->trace),
                         g_array_new(FALSE, TRUE, sizeof(struct stride)),
                         .processes = g_new0(struct process_hash, npairs) };
    g_autofree uint64_t *retired = g_new0(uint64_t, profile->tables->processes->len + 1);
    if (only != TR_NONE && !profile->selection.with_kernel)
        tr_decoder_seek(
            reader->decoder,
            tr_decoder_chunks_before(reader->decoder, only, window_of(profile, only).start),
            retired);
    for (uint32_t pair = 0; pair < npairs; pair++)
        reader->processes[pair] = (struct process_hash){
            .hash = 1,
            .nleft = CHECKPOINT_NINSNS,
            .checkpoints = g_array_new(FALSE, FALSE, sizeof(struct checkpoint)),
        };
    for (uint32_t process = 0; process < profile->tables->processes->len; process++) {
        if (side->process_pairs[process] == TR_NONE)
            continue;
        reader->processes[side->process_pairs[process]].at = retired[process];
        reader->processes[side->process_pairs[process]].window = window_of(profile, process);
    }
}

static const struct checkpoint *checkpoint_at(const tf_prefix *prefix, int side, uint32_t pair,
                                              uint64_t index)
{
    const GArray *checkpoints = prefix->readers[side].processes[pair].checkpoints;
    return index < checkpoints->len ? &g_array_index(checkpoints, struct checkpoint, index) : NULL;
}

/* Compares the new checkpoints. False once some differ, or every window has been passed. */
static bool may_grow(tf_prefix *prefix)
{
    bool is_open = false;
    for (uint32_t pair = 0; pair < prefix->sides->nprocess_pairs; pair++) {
        const struct checkpoint *new, *old;
        for (uint32_t *n = &prefix->nagreed[pair];
             (new = checkpoint_at(prefix, TF_NEW_SIDE, pair, *n)) &&
             (old = checkpoint_at(prefix, TF_OLD_SIDE, pair, *n));
             ++*n)
            if (new->hash != old->hash)
                return false;
        for (int side = 0; side < TF_NSIDES; side++) {
            const struct process_hash *process = &prefix->readers[side].processes[pair];
            is_open |= process->at < process->window.end;
        }
    }
    return is_open;
}

/* Equal instructions are selected alike only if they have the same past. */
static bool is_of_use(const struct tf_side *side)
{
    const tf_profile *profile = side->profile;
    for (uint32_t process = 0; process < profile->tables->processes->len; process++)
        if (has_memory(&profile->selection) && window_of(profile, process).start)
            return false;
    return !profile->selection.walks_from_start;
}

tf_prefix *tf_prefix_new(const tf_sides *sides)
{
    tf_prefix *prefix = g_new(tf_prefix, 1);
    prefix->sides = sides;
    prefix->nagreed = g_new0(uint32_t, sides->nprocess_pairs);
    struct reader *new = &prefix->readers[TF_NEW_SIDE], *old = &prefix->readers[TF_OLD_SIDE];
    for (int side = 0; side < TF_NSIDES; side++)
        start_reader(&prefix->readers[side], &sides->of[side], sides->nprocess_pairs);
    for (bool goes_on = is_of_use(new->side) && is_of_use(old->side); goes_on;) {
        struct reader *behind = new->ncheckpoints <= old->ncheckpoints ? new : old;
        uint64_t before = behind->ncheckpoints;
        goes_on = read_on(behind) && (behind->ncheckpoints == before || may_grow(prefix));
    }
    for (int side = 0; side < TF_NSIDES; side++) {
        tr_decoder_free(prefix->readers[side].decoder);
        g_array_unref(prefix->readers[side].strides);
    }
    return prefix;
}

void tf_prefix_free(tf_prefix *prefix)
{
    if (!prefix)
        return;
    for (int side = 0; side < TF_NSIDES; side++) {
        for (uint32_t pair = 0; pair < prefix->sides->nprocess_pairs; pair++)
            g_array_unref(prefix->readers[side].processes[pair].checkpoints);
        g_free(prefix->readers[side].processes);
    }
    g_free(prefix->nagreed);
    g_free(prefix);
}

uint64_t tf_prefix_length(const tf_prefix *prefix)
{
    uint64_t length = 0;
    for (uint32_t pair = 0; pair < prefix->sides->nprocess_pairs; pair++)
        length = MAX(length, prefix->nagreed[pair]);
    return length;
}

struct tf_window *tf_prefix_windows(const tf_prefix *prefix, int side, uint64_t nback)
{
    const struct tf_side *own = &prefix->sides->of[side];
    uint32_t nprocesses = own->profile->tables->processes->len;
    struct tf_window *windows = g_new(struct tf_window, nprocesses);
    for (uint32_t process = 0; process < nprocesses; process++) {
        uint32_t pair = own->process_pairs[process];
        windows[process] = window_of(own->profile, process);
        if (pair != TR_NONE && prefix->nagreed[pair] > nback)
            windows[process].start =
                checkpoint_at(prefix, side, pair, prefix->nagreed[pair] - nback - 1)->at;
    }
    return windows;
}
