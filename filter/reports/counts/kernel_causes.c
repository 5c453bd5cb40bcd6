/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A cause follows its instructions, and may lie outside the selection. So there are two walks. */
#include "kernel_causes.h"

#include "filter/walk/walk.h"

/* A thread's work in the kernel up to instruction number `end`, since the spell before. */
struct spell {
    uint64_t end;
    uint32_t cause;
};

struct thread_spells {
    GArray *list; /* struct spell; NULL until there is one */
    guint next;
};

struct counter {
    struct thread_spells *threads;
    uint64_t *ninsns;
};

static bool note_cause(const struct tf_walk_event *event, void *data)
{
    if (tr_step_kind(event->step) != TR_STEP_KERNEL)
        return true;
    struct thread_spells *spells = &((struct counter *)data)->threads[event->thread];
    struct spell spell = { event->at, tr_kernel_step_of(event->step).cause };
    if (!spells->list)
        spells->list = g_array_new(FALSE, FALSE, sizeof spell);
    guint length = spells->list->len;
    if (length && g_array_index(spells->list, struct spell, length - 1).cause == spell.cause)
        g_array_set_size(spells->list, length - 1);
    g_array_append_val(spells->list, spell);
    return true;
}

static bool count(const struct tf_walk_event *event, void *data)
{
    struct counter *counter = data;
    struct thread_spells *spells = &counter->threads[event->thread];
    if (!event->is_kernel || !event->ninsns || !spells->list)
        return true;
    for (; spells->next < spells->list->len; spells->next++) {
        const struct spell *spell = &g_array_index(spells->list, struct spell, spells->next);
        if (event->at < spell->end) {
            counter->ninsns[spell->cause] += event->ninsns;
            break;
        }
    }
    return true;
}

bool tf_count_kernel_causes(const tf_profile *profile, uint64_t *ninsns, GError **error)
{
    guint nthreads = profile->tables->threads->len;
    g_autofree struct thread_spells *threads = g_new0(struct thread_spells, nthreads);
    struct counter counter = { threads, ninsns };
    struct tf_selection whole = tf_selection_whole(&profile->selection);
    struct tf_observer observer = { .visit = note_cause, .takes_totals = true, .data = &counter };
    bool done = tf_observe(profile->trace, &whole, &observer, error) &&
                tf_walk(profile->trace, &profile->selection, count, &counter, error);
    for (guint i = 0; i < nthreads; i++)
        g_clear_pointer(&threads[i].list, g_array_unref);
    return done;
}
