/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Instructions spent in PAUSE loops. The recorder found them, and listed them in the metadata. */
#include "blind_spots.h"
#include "filter/print/cell.h"
#include "filter/walk/walk.h"

/* Of a thread's instructions with numbers from `start` up to `end`, `ninsns` spun. */
struct spin {
    uint64_t start, end, ninsns;
    uint64_t nselected; /* of all those instructions */
};

struct thread_spins {
    GArray *list; /* struct spin, in order; or NULL */
    guint next;
};

/* Returns the sum of the selected threads' spins. */
static uint64_t read_spins(const tf_profile *profile, struct thread_spins *threads)
{
    enum { THREAD, START, END, NINSNS, NFIELDS };
    const struct tr_tables *tables = profile->tables;
    uint64_t total = 0, fields[NFIELDS];
    for (uint32_t i = 0; i < tables->metadata->len; i++) {
        const struct tr_metadata *item = tr_metadata_at(tables, i);
        if (!g_str_equal(item->key, "spin") || !tf_parse_numbers(item->value, fields, NFIELDS) ||
            fields[THREAD] >= tables->threads->len ||
            !tf_selection_has_thread(&profile->selection, tables, fields[THREAD]))
            continue;
        GArray **list = &threads[fields[THREAD]].list;
        if (!*list)
            *list = g_array_new(FALSE, FALSE, sizeof(struct spin));
        g_array_append_vals(*list, &(struct spin){ fields[START], fields[END], fields[NINSNS], 0 },
                            1);
        total += fields[NINSNS];
    }
    return MIN(total, tf_selected_threads_total(profile));
}

static bool note_overlap(const struct tf_walk_event *event, void *data)
{
    struct thread_spins *thread = (struct thread_spins *)data + event->thread;
    uint64_t end = event->at + event->ninsns;
    for (; thread->list && thread->next < thread->list->len; thread->next++) {
        struct spin *spin = &g_array_index(thread->list, struct spin, thread->next);
        uint64_t from = MAX(spin->start, event->at), to = MIN(spin->end, end);
        spin->nselected += from < to ? to - from : 0;
        if (spin->end > end)
            break;
    }
    return true;
}

/* Where the recorder joined several spins, it is the most that they can have in the selection. */
static uint64_t count_selected(const struct thread_spins *threads, uint32_t nthreads)
{
    uint64_t total = 0;
    for (const struct thread_spins *thread = threads; thread < threads + nthreads; thread++) {
        for (guint i = 0; thread->list && i < thread->list->len; i++) {
            const struct spin *spin = &g_array_index(thread->list, struct spin, i);
            total += MIN(spin->ninsns, spin->nselected);
        }
    }
    return total;
}

static bool measure(const tf_profile *profile, uint64_t *ninsns, GError **error)
{
    uint32_t nthreads = profile->tables->threads->len;
    g_autofree struct thread_spins *threads = g_new0(struct thread_spins, nthreads);
    bool done = true;
    *ninsns = read_spins(profile, threads);
    if (*ninsns && tf_selection_cuts(&profile->selection)) {
        /* The spins' numbers are of user code. A window's are not, so it may hold any of them. */
        struct tf_selection user = profile->selection;
        user.windows = user.with_kernel ? NULL : user.windows;
        user.with_kernel = false;
        done = tf_walk(profile->trace, &user, note_overlap, threads, error);
        *ninsns = count_selected(threads, nthreads);
    }
    for (uint32_t thread = 0; thread < nthreads; thread++)
        g_clear_pointer(&threads[thread].list, g_array_unref);
    return done;
}

bool tf_find_spinning(tf_profile *profile, GError **error)
{
    uint64_t *ninsns = &profile->blind_spots.spinning;
    bool cuts = tf_selection_cuts(&profile->selection);
    if (profile->selection.without_user || (cuts && !tf_profile_shows_total(profile)))
        return true;
    if (!measure(profile, ninsns, error))
        return false;
    uint64_t total = cuts ? tf_total(&profile->counts->totals) : tf_selected_threads_total(profile);
    *ninsns = MIN(*ninsns, total);
    g_autofree char *number = tf_grouped((int64_t)*ninsns);
    if (*ninsns > total / 100 * TF_MAX_QUIET_SPIN_PERCENT)
        tf_profile_warn(profile,
                        "%s instructions (%.1f%%) spun in PAUSE loops; on the guest's one "
                        "CPU a spin lasts a time slice, which hides changes in real work",
                        number, 100.0 * (double)*ninsns / (double)total);
    return true;
}
