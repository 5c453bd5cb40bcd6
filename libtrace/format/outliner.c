/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Of the paths between two lone steps, only what ran in frames that outlast them matters. A stay is
 * such a frame's time on top. Its first steps are kept, since they may pass through a stub, and of
 * the rest only which blocks ran. A call that returned is reduced to its first step and a pop.
 */
#include "format.h"
#include "outline.h"

#define NKEPT_STEPS 32
/* An outline may have this many steps, and one more for so many items. */
#define FREE_NSTEPS 4096
#define ITEMS_PER_STEP 32

/* What a path does to the stack: it pops so many frames, and then pushes so many. */
struct effect {
    uint32_t npops, npushes;
    uint32_t ninsns;
    uint32_t stay; /* the last whose blocks include all of this path's */
};

struct position {
    const tr_item *item;
    unsigned index;
};

struct tr_outliner {
    const struct tr_paths *paths;
    struct tr_array *effects;     /* by path */
    struct tr_array *block_stays; /* uint32_t, by block: the last stay that listed it */
    struct tr_array *pushes; /* struct position: of frames that outlast the paths, the last first */
    struct tr_outline outline;
    size_t max_nsteps;
    uint32_t stay, nsteps; /* its steps so far, which need be right only up to NKEPT_STEPS + 1 */
    uint64_t depth;        /* above the staying frame */
};

struct tr_outliner *tr_outliner_new(const struct tr_paths *paths)
{
    struct tr_outliner *o = TR_NEW(struct tr_outliner, 1);
    *o = (struct tr_outliner){ paths, TR_ARRAY_NEW(struct effect), TR_ARRAY_NEW_ZEROED(uint32_t),
                               .pushes = TR_ARRAY_NEW(struct position) };
    tr_outline_init(&o->outline);
    return o;
}

void tr_outliner_free(struct tr_outliner *o)
{
    tr_outline_clear(&o->outline);
    tr_array_free(o->effects);
    tr_array_free(o->block_stays);
    tr_array_free(o->pushes);
    tr_free(o);
}

static bool pushes(tr_step step)
{
    return tr_step_kind(step) == TR_STEP_BLOCK_CALL || tr_step_kind(step) == TR_STEP_ENTER;
}

static uint32_t count_pops(tr_step step)
{
    return tr_step_kind(step) == TR_STEP_LEAVE ? tr_step_operand(step)
                                               : tr_step_kind(step) == TR_STEP_BLOCK_RETURN;
}

static struct effect effect_of(const struct tr_path *path)
{
    struct effect effect = { .ninsns = path->ninsns };
    for (unsigned i = 0; i < path->nsteps; i++) {
        uint32_t npops = count_pops(path->steps[i]), nown = MIN(npops, effect.npushes);
        effect.npops += npops - nown;
        effect.npushes += pushes(path->steps[i]) - nown;
    }
    return effect;
}

static const struct tr_path *path_of(const struct tr_outliner *o, const tr_item *item)
{
    return tr_path_at(o->paths, tr_step_operand(*item));
}

static uint64_t note_pushes(struct tr_outliner *o, const tr_item *item, uint64_t npops)
{
    const struct tr_path *path = path_of(o, item);
    for (unsigned i = path->nsteps; i--;) {
        if (!pushes(path->steps[i]))
            npops += count_pops(path->steps[i]);
        else if (npops)
            npops--;
        else
            tr_array_append(o->pushes, &(struct position){ item, i }, 1);
    }
    return npops;
}

/* Also finds how many earlier frames the paths pop. Returns their instructions. */
static uint64_t find_pushes(struct tr_outliner *o, const tr_item *first, const tr_item *end)
{
    const struct effect *effects = (const void *)o->effects->data;
    uint64_t npops = 0, ninsns = 0;
    tr_array_resize(o->pushes, 0);
    for (; end > first; end--) {
        const struct effect *effect = &effects[tr_step_operand(end[-1])];
        ninsns += effect->ninsns;
        if (TR_UNLIKELY(effect->npushes > npops))
            npops = note_pushes(o, end - 1, npops);
        else
            npops += (uint64_t)effect->npops - effect->npushes;
    }
    o->depth = npops;
    return ninsns;
}

static void put(struct tr_outliner *o, tr_step step)
{
    if (o->outline.steps->len <= o->max_nsteps)
        TR_ARRAY_PUSH(o->outline.steps, step);
}

static void start_stay(struct tr_outliner *o)
{
    o->stay++;
    o->nsteps = 0;
}

static bool is_idle(tr_step step)
{
    return tr_step_kind(step) == TR_STEP_REPS || tr_step_kind(step) == TR_STEP_MARK ||
           tr_step_kind(step) == TR_STEP_KERNEL || step == tr_step_make(TR_STEP_GAP, 0);
}

static bool is_gap(tr_step step)
{
    return tr_step_kind(step) == TR_STEP_GAP;
}

static void list_block(struct tr_outliner *o, uint32_t block)
{
    uint32_t *stay = &TR_ARRAY_AT(o->block_stays, uint32_t, block);
    if (*stay != o->stay)
        put(o, tr_step_make(TR_STEP_AMONG, block));
    *stay = o->stay;
}

static void take_own_step(struct tr_outliner *o, tr_step step, bool ends_stay)
{
    const struct tr_array *steps = o->outline.steps;
    if (o->nsteps && o->nsteps <= NKEPT_STEPS && is_gap(step) &&
        is_gap(TR_ARRAY_AT(steps, tr_step, steps->len - 1)))
        return;
    bool keeps = o->nsteps++ < NKEPT_STEPS;
    /* The last that is kept is listed too, as what it leads to is not. */
    if (o->nsteps >= NKEPT_STEPS && tr_step_is_block(step))
        list_block(o, tr_step_operand(step));
    if (keeps || ends_stay)
        put(o, step);
    if (ends_stay) {
        start_stay(o);
    } else if (pushes(step)) {
        o->depth = 1;
        if (keeps)
            put(o, tr_step_make(TR_STEP_LEAVE, 1));
    }
}

static struct position next_push(const struct tr_outliner *o)
{
    return o->pushes->len ? TR_ARRAY_AT(o->pushes, struct position, o->pushes->len - 1)
                          : (struct position){ 0 };
}

static void take_path(struct tr_outliner *o, const tr_item *item)
{
    const struct tr_path *path = path_of(o, item);
    if (o->nsteps > NKEPT_STEPS)
        TR_ARRAY_AT(o->effects, struct effect, tr_step_operand(*item)).stay = o->stay;
    for (unsigned i = 0; i < path->nsteps; i++) {
        tr_step step = path->steps[i];
        bool ends_stay = next_push(o).item == item && next_push(o).index == i;
        if (ends_stay)
            tr_array_resize(o->pushes, o->pushes->len - 1);
        if (o->depth)
            o->depth += (uint64_t)pushes(step) - count_pops(step);
        else if (!is_idle(step))
            take_own_step(o, step, ends_stay);
    }
}

/* Passes the paths that stay above the frame, or whose blocks in it are listed already. */
static const tr_item *pass_paths(struct tr_outliner *o, const tr_item *item, const tr_item *end)
{
    const struct effect *effects = (const void *)o->effects->data;
    uint64_t depth = o->depth;
    for (uint32_t stay = o->stay; item < end; item++) {
        const struct effect *effect = &effects[tr_step_operand(*item)];
        if (TR_UNLIKELY(((depth - effect->npops) | (effect->stay == stay)) == 0))
            break;
        depth += (uint64_t)effect->npushes - effect->npops;
    }
    o->depth = depth;
    return item;
}

/* The next step needs to know whether a block led straight to it. */
static void put_last_step(struct tr_outliner *o, const tr_item *end)
{
    for (;; end--) {
        const struct tr_path *path = path_of(o, end - 1);
        for (unsigned i = path->nsteps; i--;) {
            if (is_idle(path->steps[i]))
                continue;
            put(o, tr_step_kind(path->steps[i]) <= TR_STEP_BLOCK_TAKEN
                       ? path->steps[i]
                       : tr_step_make(TR_STEP_DIVERT, 0));
            return;
        }
    }
}

static void take_paths(struct tr_outliner *o, const tr_item *item, const tr_item *end,
                       struct tr_outline_part *part)
{
    part->ninsns = find_pushes(o, item, end);
    if (o->depth)
        put(o, tr_step_make(TR_STEP_LEAVE, MIN(o->depth, TR_STEP_MAX_OPERAND)));
    start_stay(o);
    while ((item = pass_paths(o, item, next_push(o).item ? next_push(o).item : end)) < end)
        take_path(o, item++);
    if (o->nsteps > NKEPT_STEPS)
        put_last_step(o, end);
}

static void add_part(struct tr_outliner *o, const tr_item *first, const tr_item *end, bool counts)
{
    struct tr_outline_part part = { counts ? end - first : 0, .nsteps = o->outline.steps->len };
    if (tr_item_is_path(*first))
        take_paths(o, first, end, &part);
    else
        put(o, *first);
    part.nsteps = o->outline.steps->len - part.nsteps;
    TR_ARRAY_PUSH(o->outline.parts, part);
}

static void follow_dictionary(struct tr_outliner *o, uint32_t first_new)
{
    tr_array_resize(o->effects, o->paths->rows->len);
    for (uint32_t i = first_new; i < o->effects->len; i++)
        TR_ARRAY_AT(o->effects, struct effect, i) = effect_of(tr_path_at(o->paths, i));
    tr_array_resize(o->block_stays, o->paths->tables->blocks->len);
}

const struct tr_outline *tr_outliner_make(struct tr_outliner *o, const tr_item *items,
                                          size_t nitems, uint32_t first_new, uint32_t thread)
{
    follow_dictionary(o, first_new);
    tr_array_resize(o->outline.parts, 0);
    tr_array_resize(o->outline.steps, 0);
    o->max_nsteps = FREE_NSTEPS + nitems / ITEMS_PER_STEP;
    tr_item start = tr_step_make(TR_STEP_THREAD, thread);
    if (thread != TR_NONE)
        add_part(o, &start, &start + 1, false);
    for (const tr_item *first = items, *end; first < items + nitems; first = end) {
        size_t npaths = tr_count_leading_paths(first, items + nitems - first);
        end = first + MAX(npaths, 1);
        add_part(o, first, end, true);
        if (o->outline.steps->len > o->max_nsteps || o->stay > UINT32_MAX - TR_MAX_CHUNK_STEPS)
            return NULL;
    }
    return &o->outline;
}
