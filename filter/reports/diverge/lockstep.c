/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A walk cannot be paused, so the old run's has a thread, and the new run's draws on it. */
#include "lockstep.h"

#include "filter/walk/walk.h"

#define NBATCHES 4
#define BATCH_NRUNS 8192
#define MAX_WAITING_NRUNS (1U << 25)

/* What a walk event retired. */
struct run {
    const uint32_t *insns; /* NULL for a gap */
    uint64_t at;
    uint32_t ninsns, thread;
};

/* One that is not full is the last. */
struct batch {
    size_t nruns;
    struct run runs[BATCH_NRUNS];
};

struct old_walk {
    const tf_profile *profile;
    const struct tf_selection *selection;
    GAsyncQueue *full, *empty;
    struct batch *filling;
    int is_unwanted; /* atomic */
    GError *error;
};

/* A thread and its partner. */
struct couple {
    GArray *waiting; /* struct run: the old thread's, of which those before `head` are done */
    guint head;
    struct tf_divergence so_far;
};

/* Runs that were found to be alike, and mostly meet again. */
struct match {
    const uint32_t *new, *old;
    uint32_t ninsns;
};

struct comparison {
    const tf_sides *sides;
    struct old_walk *old;
    bool old_has_ended;
    struct couple *couples; /* by pair of threads */
    struct match *matches;  /* by block of the new run: its latest */
    size_t nwaiting;
    uint64_t patience; /* how many more runs of the old side to take */
    bool has_given_up;
    struct tf_divergence *result;
};

static struct run run_of(const struct tf_walk_event *event)
{
    return (struct run){ event->insns, event->at, event->ninsns, event->thread };
}

static bool send_run(const struct tf_walk_event *event, void *data)
{
    struct old_walk *walk = data;
    if (!event->ninsns)
        return true;
    walk->filling->runs[walk->filling->nruns++] = run_of(event);
    if (walk->filling->nruns < BATCH_NRUNS)
        return true;
    g_async_queue_push(walk->full, walk->filling);
    walk->filling = g_async_queue_pop(walk->empty);
    walk->filling->nruns = 0;
    return !g_atomic_int_get(&walk->is_unwanted);
}

static void *walk_old(void *data)
{
    struct old_walk *walk = data;
    walk->filling = g_async_queue_pop(walk->empty);
    tf_walk(walk->profile->trace, walk->selection, send_run, walk, &walk->error);
    g_async_queue_push(walk->full, walk->filling);
    return NULL;
}

/* Without `keeps`, only lets the old walk go on. */
static void receive(struct comparison *comparison, bool keeps)
{
    const uint32_t *pairs = comparison->sides->of[TF_OLD_SIDE].thread_pairs;
    struct batch *batch = g_async_queue_pop(comparison->old->full);
    for (size_t first = 0, end = 0; keeps && first < batch->nruns; first = end) {
        while (end < batch->nruns && batch->runs[end].thread == batch->runs[first].thread)
            end++;
        struct couple *couple = &comparison->couples[pairs[batch->runs[first].thread]];
        if (couple->head > couple->waiting->len / 2) {
            g_array_remove_range(couple->waiting, 0, couple->head);
            couple->head = 0;
        }
        g_array_append_vals(couple->waiting, &batch->runs[first], end - first);
        comparison->nwaiting += end - first;
    }
    comparison->old_has_ended = batch->nruns < BATCH_NRUNS;
    g_async_queue_push(comparison->old->empty, batch);
}

static struct run *first_waiting(const struct couple *couple)
{
    return couple->head < couple->waiting->len
               ? &g_array_index(couple->waiting, struct run, couple->head)
               : NULL;
}

/* Both sides ran the first `ninsns` of their runs. */
static inline void agree(struct tf_course *course, struct run *run, uint32_t ninsns,
                         bool follows_gap)
{
    if (run->insns) {
        course->last = run->insns[ninsns - 1];
        course->last_at = run->at + ninsns - 1;
        run->insns += ninsns;
    } else if (!follows_gap) {
        course->gap_at = run->at;
    }
    course->thread = run->thread;
    course->at = run->at += ninsns;
    run->ninsns -= ninsns;
}

/* Either run may be NULL, where its thread has no more. */
static void part(struct comparison *comparison, const struct couple *couple, const struct run *new,
                 const struct run *old)
{
    *comparison->result = couple->so_far;
    comparison->result->is_found = true;
    for (int side = 0; side < TF_NSIDES; side++) {
        const struct run *run = side == TF_NEW_SIDE ? new : old;
        struct tf_course *course = &comparison->result->of[side];
        course->has_ended = !run;
        course->next = run && run->insns ? run->insns[0] : TR_NONE;
        course->thread = run ? run->thread : course->thread;
        course->at = run ? run->at : course->at;
    }
}

static uint32_t common_length(const struct comparison *comparison, tr_step step,
                              const struct run *new, const struct run *old)
{
    uint32_t most = MIN(new->ninsns, old->ninsns), length = 0;
    if (!new->insns || !old->insns)
        return new->insns || old->insns ? 0 : most;
    struct match *match = &comparison->matches[tr_step_operand(step)];
    if (match->new == new->insns && match->old == old->insns && match->ninsns == most)
        return most;
    const tf_sides *sides = comparison->sides;
    const uint64_t *of_new = sides->of[TF_NEW_SIDE].identities;
    const uint64_t *of_old = sides->of[TF_OLD_SIDE].identities;
    while (length < most && of_new[new->insns[length]] == of_old[old->insns[length]])
        length++;
    *match = (struct match){ new->insns, old->insns, length };
    return length;
}

static bool compare_run(const struct tf_walk_event *event, void *data)
{
    struct comparison *comparison = data;
    for (struct run new = run_of(event); new.ninsns;) {
        struct couple *couple =
            &comparison->couples[comparison->sides->of[TF_NEW_SIDE].thread_pairs[event->thread]];
        struct run *old;
        while (!(old = first_waiting(couple)) && !comparison->old_has_ended) {
            if (comparison->nwaiting > MAX_WAITING_NRUNS || comparison->patience < BATCH_NRUNS) {
                comparison->has_given_up = true;
                return false;
            }
            comparison->patience -= BATCH_NRUNS;
            receive(comparison, true);
        }
        uint32_t length = old ? common_length(comparison, event->step, &new, old) : 0;
        if (!length) {
            part(comparison, couple, &new, old);
            return false;
        }
        struct tf_divergence *so_far = &couple->so_far;
        agree(&so_far->of[TF_NEW_SIDE], &new, length, so_far->follows_gap);
        agree(&so_far->of[TF_OLD_SIDE], old, length, so_far->follows_gap);
        so_far->follows_gap = !new.insns;
        couple->head += !old->ninsns;
        comparison->nwaiting -= !old->ninsns;
    }
    return true;
}

/* Once the new run has ended: the first that is left of the old, in its first such process. */
static void compare_rest(struct comparison *comparison)
{
    while (!comparison->nwaiting && !comparison->old_has_ended)
        receive(comparison, true);
    const struct tr_tables *tables = comparison->old->profile->tables;
    const struct run *earliest = NULL;
    for (uint32_t pair = 0; pair < comparison->sides->nthread_pairs; pair++) {
        const struct run *run = first_waiting(&comparison->couples[pair]);
        if (run && (!earliest || (run->at < earliest->at &&
                                  tr_thread_at(tables, run->thread)->process ==
                                      tr_thread_at(tables, earliest->thread)->process)))
            part(comparison, &comparison->couples[pair], NULL, earliest = run);
    }
}

static bool walk_new(struct comparison *comparison, const struct tf_selection *selection,
                     GError **error)
{
    const tf_profile *profile = comparison->sides->of[TF_NEW_SIDE].profile;
    if (!tf_walk(profile->trace, selection, compare_run, comparison, error)) {
        g_prefix_error(error, "%s: ", tf_input_name(profile->path));
        return false;
    }
    if (!comparison->result->is_found && !comparison->has_given_up)
        compare_rest(comparison);
    return true;
}

/* Damage to the old trace matters only if it may have cut short what was compared. */
static bool check_old(const struct comparison *comparison, GError **error)
{
    const struct old_walk *old = comparison->old;
    const struct tf_divergence *result = comparison->result;
    return !old->error || comparison->has_given_up ||
           (result->is_found && !result->of[TF_OLD_SIDE].has_ended) ||
           tf_fail(error, "%s: %s", tf_input_name(old->profile->path), old->error->message);
}

enum tf_lockstep_outcome tf_lockstep(const tf_sides *sides, uint64_t patience,
                                     struct tf_divergence *result, GError **error)
{
    g_autofree struct batch *batches = g_new0(struct batch, NBATCHES);
    g_autoptr(GAsyncQueue) full = g_async_queue_new(), empty = g_async_queue_new();
    for (int i = 0; i < NBATCHES; i++)
        g_async_queue_push(empty, &batches[i]);
    g_autofree struct couple *couples = g_new0(struct couple, sides->nthread_pairs);
    for (uint32_t pair = 0; pair < sides->nthread_pairs; pair++) {
        couples[pair].waiting = g_array_new(FALSE, FALSE, sizeof(struct run));
        for (int side = 0; side < TF_NSIDES; side++)
            couples[pair].so_far.of[side] =
                (struct tf_course){ .thread = TR_NONE, .last = TR_NONE };
    }
    struct old_walk old = { sides->of[TF_OLD_SIDE].profile, &sides->of[TF_OLD_SIDE].selection, full,
                            .empty = empty };
    g_autofree struct match *matches =
        g_new0(struct match, sides->of[TF_NEW_SIDE].profile->tables->blocks->len);
    struct comparison comparison = {
        sides, &old, .couples = couples, .matches = matches, .patience = patience, .result = result
    };
    *result = (struct tf_divergence){ 0 };
    GThread *thread = g_thread_try_new("old walk", walk_old, &old, error);
    bool done = thread && walk_new(&comparison, &sides->of[TF_NEW_SIDE].selection, error);
    g_atomic_int_set(&old.is_unwanted, true);
    while (thread && !comparison.old_has_ended)
        receive(&comparison, false);
    g_clear_pointer(&thread, g_thread_join);
    done = done && check_old(&comparison, error);
    g_clear_error(&old.error);
    for (uint32_t pair = 0; pair < sides->nthread_pairs; pair++)
        g_array_unref(couples[pair].waiting);
    return !done                     ? TF_LOCKSTEP_FAILED
           : comparison.has_given_up ? TF_LOCKSTEP_GIVEN_UP
                                     : TF_LOCKSTEP_DONE;
}
