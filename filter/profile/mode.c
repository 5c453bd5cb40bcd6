/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "mode.h"

static bool has_run(const tf_profile *profile, enum tr_mode mode, uint32_t process)
{
    for (uint32_t thread = 0; thread < profile->tables->threads->len; thread++) {
        struct tr_totals totals = tr_tally_in_mode(tr_trace_tally(profile->trace), thread, mode);
        if (tf_total(&totals) &&
            (process == TR_NONE || process == tr_thread_at(profile->tables, thread)->process))
            return true;
    }
    return false;
}

bool tf_logs_kernel(const tf_profile *profile)
{
    return has_run(profile, TR_MODE_KERNEL, TR_NONE);
}

bool tf_choose_mode(tf_profile *profile, GError **error)
{
    struct tf_selection *selection = &profile->selection;
    enum tr_mode mode = profile->options->mode;
    if (!mode && !has_run(profile, TR_MODE_USER, selection->process) &&
        has_run(profile, TR_MODE_KERNEL, selection->process))
        mode = TR_MODE_KERNEL;
    if (!tr_mode_takes(mode, true))
        return true;
    if (!tf_logs_kernel(profile))
        return tf_fail(error, "the kernel's instructions were not logged; record with trrecord "
                              "--kernel, or kernel=1 in a guest of your own");
    selection->with_kernel = true;
    selection->without_user = mode == TR_MODE_KERNEL;
    tf_selection_describe(selection, "--mode %s", selection->without_user ? "kernel" : "both");
    return true;
}
