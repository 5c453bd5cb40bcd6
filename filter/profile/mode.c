/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "mode.h"

#include "filter/names/names.h"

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

static bool logs_kernel(const tf_profile *profile)
{
    return has_run(profile, TR_MODE_KERNEL, TR_NONE);
}

const char *tf_mode_advice(const tf_profile *profile)
{
    if (profile->selection.without_user && has_run(profile, TR_MODE_USER, TR_NONE))
        return "; user code needs --mode user or both";
    bool hides_kernel = !profile->selection.with_kernel && logs_kernel(profile);
    return hides_kernel ? "; the kernel's code needs --mode kernel or both" : "";
}

bool tf_is_guest_kernel(const tf_profile *profile, uint32_t module)
{
    return g_strcmp0(tf_module_name(profile->tables, module), "[kernel]") == 0;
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
    if (!logs_kernel(profile))
        return tf_fail(error, "the kernel's instructions were not logged; record with trrecord "
                              "--kernel, or kernel=1 in a guest of your own");
    selection->with_kernel = true;
    selection->without_user = mode == TR_MODE_KERNEL;
    tf_selection_describe(selection, "--mode %s", selection->without_user ? "kernel" : "both");
    return true;
}
