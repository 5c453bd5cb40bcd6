/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "profile.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <unistd.h>

#include "bochs-instr/trace/format.h"
#include "family.h"
#include "pick.h"

static bool read_trace(tr_profile *profile, GError **error)
{
    bool standard = g_str_equal(profile->path, "-");
    profile->fd = standard ? dup(STDIN_FILENO) : open(profile->path, O_RDONLY | O_CLOEXEC);
    if (profile->fd < 0)
        return tr_fail(error, "%s", g_strerror(errno));
    if (isatty(profile->fd))
        return tr_fail(error, "a terminal is not a trace");

    struct tr_error cause;
    bool partial = profile->options->partial;
    profile->trace = tr_trace_open(
        profile->fd, partial ? TR_KEEP_WHAT_PRECEDES_DAMAGE : TR_REFUSE_DAMAGE, &cause);
    if (!profile->trace)
        return tr_fail(error, "offset %" PRIu64 ": %s%s", cause.offset, cause.text,
                       !partial && cause.offset > TR_HEADER_NBYTES ? "; --partial reads up to there"
                                                                   : "");
    profile->tables = tr_trace_tables(profile->trace);
    profile->processes = tr_processes_new(profile->trace);
    return true;
}

static char *why_stopped(const tr_profile *profile)
{
    const struct tr_error *damage = tr_trace_damage(profile->trace);
    if (damage)
        return g_strdup_printf("damaged at offset %" PRIu64 ": %s", damage->offset, damage->text);
    if (tr_trace_ending(profile->trace)->complete)
        return NULL;
    const char *reason = tr_tables_fact(profile->tables, "stopped");
    return g_strdup(reason ? reason : "recording stopped before the program ended");
}

static void gather_caveats(tr_profile *profile)
{
    profile->stopped = why_stopped(profile);
    if (profile->stopped)
        g_ptr_array_add(profile->caveats,
                        g_strconcat("the trace is incomplete: ", profile->stopped, NULL));
    if (tr_profile_number(profile, "uncounted_children"))
        g_ptr_array_add(profile->caveats,
                        g_strdup("the program's children did work that is not counted; "
                                 "record it with trrecord --children"));
    for (uint32_t i = 0; i < profile->tables->facts->len; i++) {
        const struct tr_fact *fact = tr_fact_at(profile->tables, i);
        if (g_str_equal(fact->key, "warning"))
            g_ptr_array_add(profile->caveats, g_strdup(fact->value));
    }
}

static bool load(tr_profile *profile, GError **error)
{
    const struct tr_options *options = profile->options;
    if (!read_trace(profile, error) || !tr_pick(profile, error))
        return false;
    gather_caveats(profile);
    profile->names = tr_names_new(profile->tables);
    profile->functions = profile->selection.functions =
        tr_functions_new(profile->tables, profile->names);
    profile->disassembler = tr_disassembler_new(options->syntax, error);
    if (!profile->disassembler)
        return false;
    for (const struct tr_family *const *family = tr_families; *family; family++)
        if ((*family)->prepare && !(*family)->prepare(profile, error))
            return false;
    if (options->view->flags & TR_VIEW_NO_COUNTS)
        return true;
    profile->counts = tr_counts_new(profile->trace, &profile->selection, options->verify, error);
    if (!profile->counts)
        return false;
    profile->tables = profile->counts->tables;
    if (tr_selection_cuts(&profile->selection) && !tr_total(&profile->counts->totals))
        g_ptr_array_add(profile->caveats, g_strdup("the selection holds no instructions"));
    return true;
}

tr_profile *tr_profile_open(const char *path, const struct tr_options *options, GError **error)
{
    g_autoptr(tr_profile) profile = g_new0(tr_profile, 1);
    profile->options = options;
    profile->path = path;
    profile->caveats = g_ptr_array_new_with_free_func(g_free);
    if (load(profile, error))
        return g_steal_pointer(&profile);
    g_prefix_error(error, "%s: ", g_str_equal(path, "-") ? "standard input" : path);
    return NULL;
}

void tr_profile_free(tr_profile *profile)
{
    if (!profile)
        return;
    tr_disassembler_free(profile->disassembler);
    tr_counts_free(profile->counts);
    tr_selection_clear(&profile->selection);
    tr_functions_free(profile->functions);
    tr_names_free(profile->names);
    g_ptr_array_unref(profile->caveats);
    g_free(profile->stopped);
    g_free(profile->pick_note);
    g_free(profile->processes);
    tr_trace_free(profile->trace);
    if (profile->fd >= 0)
        close(profile->fd);
    g_free(profile);
}

uint64_t tr_profile_number(const tr_profile *profile, const char *key)
{
    const char *value = tr_tables_fact(profile->tables, key);
    return value ? g_ascii_strtoull(value, NULL, 10) : 0;
}
