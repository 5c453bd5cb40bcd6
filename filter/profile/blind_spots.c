/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What the selection leaves out: other processes and other threads. */
#include "blind_spots.h"

#include "filter/print/cell.h"
#include "filter/walk/walk.h"

uint64_t tf_threads_total(const tf_profile *profile, const struct tf_selection *selection)
{
    uint64_t total = 0;
    for (uint32_t thread = 0; thread < profile->tables->threads->len; thread++) {
        struct tr_totals totals =
            tr_tally_in_mode(tr_trace_tally(profile->trace), thread, tf_selection_mode(selection));
        if (tf_selection_has_thread(selection, profile->tables, thread))
            total += tf_total(&totals);
    }
    return total;
}

uint64_t tf_selected_threads_total(const tf_profile *profile)
{
    return tf_threads_total(profile, &profile->selection);
}

bool tf_parse_numbers(const char *text, uint64_t *numbers, size_t nnumbers)
{
    g_auto(GStrv) fields = g_strsplit(text, ",", 0);
    bool is_valid = g_strv_length(fields) == nnumbers;
    for (size_t i = 0; is_valid && i < nnumbers; i++)
        is_valid = g_ascii_string_to_unsigned(fields[i], 10, 0, INT64_MAX, &numbers[i], NULL);
    return is_valid;
}

static bool has_children(const struct tr_tables *tables, uint32_t parent)
{
    for (uint32_t process = 0; process < tables->processes->len; process++)
        if (tr_process_at(tables, process)->parent == parent)
            return true;
    return false;
}

void tf_find_other_processes(tf_profile *profile)
{
    if (tf_profile_number(profile, "uncounted_children"))
        tf_profile_warn(profile, "the program's children did work that is not counted; record it "
                                 "with trrecord --children, and read it with --cr3 all");
    uint32_t process = profile->selection.process;
    if (!profile->pick_note || !tr_process_at(profile->tables, process)->target ||
        !has_children(profile->tables, process))
        return;
    struct tf_selection all = profile->selection;
    all.process = all.thread = TR_NONE;
    uint64_t ninsns = tf_threads_total(profile, &all) - tf_selected_threads_total(profile);
    profile->blind_spots.other_processes = ninsns;
    g_autofree char *number = tf_grouped((int64_t)ninsns);
    tf_profile_warn(profile, TF_CHILDREN_LEFT_OUT "; --cr3 all counts them (%s instructions)",
                    number);
}

static bool add_ninsns(const struct tf_walk_event *event, void *total)
{
    *(uint64_t *)total += event->selected ? event->ninsns * event->times : 0;
    return true;
}

static bool count_selected(const tf_profile *profile, bool with_threads, uint64_t *total,
                           GError **error)
{
    struct tf_selection selection = profile->selection;
    selection.with_threads = with_threads;
    *total = 0;
    struct tf_observer observer = { .visit = add_ninsns, .takes_repeats = true, .data = total };
    return tf_observe(profile->trace, &selection, &observer, error);
}

static uint32_t count_threads(const tf_profile *profile)
{
    uint32_t nthreads = 0;
    for (uint32_t thread = 0; thread < profile->tables->threads->len; thread++)
        nthreads += tf_selection_has_thread(&profile->selection, profile->tables, thread);
    return nthreads;
}

static bool measure_other_threads(const tf_profile *profile, uint64_t *ninsns, GError **error)
{
    const struct tf_selection *selection = &profile->selection;
    uint64_t without = profile->counts ? tf_total(&profile->counts->totals) : 0, with;
    bool has_without = profile->counts;
    if (!selection->left_out->is_known) {
        if (count_threads(profile) < 2)
            return true;
        if (!(has_without = count_selected(profile, false, &without, error)))
            return false;
    }
    *ninsns = selection->left_out->ninsns;
    /* The walk's measure also holds what is left out for being a mark, or other code. */
    if (!*ninsns || (!selection->code && !selection->selectors && !selection->without_user))
        return true;
    if ((!has_without && !count_selected(profile, false, &without, error)) ||
        !count_selected(profile, true, &with, error))
        return false;
    *ninsns = with - without;
    return true;
}

bool tf_find_other_threads(tf_profile *profile, GError **error)
{
    const struct tf_selection *selection = &profile->selection;
    uint64_t *ninsns = &profile->blind_spots.other_threads;
    if (!tf_selection_parts_threads(selection) || selection->with_threads)
        return true;
    if (!measure_other_threads(profile, ninsns, error))
        return false;
    g_autofree char *number = tf_grouped((int64_t)*ninsns);
    if (*ninsns)
        tf_profile_warn(profile,
                        "other threads%s ran %s instructions while the selected %s was "
                        "open, and are left out; --with-threads counts them",
                        selection->left_out->has_coroutines ? " or coroutines" : "", number,
                        selection->wanted ? "function" : "region");
    return true;
}

/* Format 1 does not say where stacks were switched, so only names can hint that they were. */
static bool may_hide_switches(const tf_profile *profile)
{
    static const char *const switchers[] = { "swapcontext", "__swapcontext", "jump_fcontext",
                                             "runtime.mcall" };
    for (uint32_t i = 0; tr_trace_version(profile->trace) == 1 && i < profile->tables->symbols->len;
         i++)
        for (size_t n = 0; n < G_N_ELEMENTS(switchers); n++)
            if (g_str_has_prefix(tr_symbol_at(profile->tables, i)->name, switchers[n]))
                return true;
    return false;
}

void tf_find_lost_frames(tf_profile *profile)
{
    uint64_t nlost = profile->selection.left_out->nlost;
    if (!profile->selection.left_out->has_stacks || profile->blind_spots.has_lost_frames)
        return;
    if (may_hide_switches(profile)) {
        profile->blind_spots.has_lost_frames = true;
        tf_profile_warn(profile, "the program switches stacks, which a trace of format 1 does not "
                                 "tell apart, so any callers may be wrong; record it again");
        return;
    }
    if (!nlost)
        return;
    profile->blind_spots.has_lost_frames = true;
    g_autofree char *number = tf_grouped((int64_t)nlost);
    tf_profile_warn(profile,
                    "the program switched stacks in a way that could not be followed, so the "
                    "callers of %s instructions (%.1f%% of the total) may be wrong",
                    number, 100.0 * (double)nlost / (double)tf_selected_threads_total(profile));
}
