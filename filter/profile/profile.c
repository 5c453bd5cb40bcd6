/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "profile.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <unistd.h>

#include "blind_spots.h"
#include "filter/base/warning.h"
#include "mode.h"
#include "naming.h"
#include "pick.h"
#include "report_group.h"

int tf_open_input(const char *path)
{
    return g_str_equal(path, "-") ? dup(STDIN_FILENO) : open(path, O_RDONLY | O_CLOEXEC);
}

const char *tf_input_name(const char *path)
{
    return g_str_equal(path, "-") ? "standard input" : path;
}

static bool read_trace(tf_profile *profile, GError **error)
{
    if (isatty(profile->fd))
        return tf_fail(error, "a terminal is not a trace");

    struct tr_error cause;
    bool partial = profile->options->partial;
    unsigned flags = (partial ? TR_OPEN_PARTIAL : 0) | (profile->options->skims ? TR_OPEN_LAZY : 0);
    profile->trace = tr_trace_open_fd(profile->fd, flags, 0, &cause);
    if (!profile->trace)
        return tf_fail(error, "offset %" PRIu64 ": %s%s", cause.offset, cause.text,
                       !partial && cause.code == TR_ERROR_DAMAGE && cause.offset > TR_HEADER_NBYTES
                           ? "; --partial reads up to there"
                           : "");
    profile->tables = tr_trace_tables(profile->trace);
    profile->processes = tf_processes_new(profile->trace, profile->options->mode);
    return true;
}

static char *why_stopped(const tf_profile *profile)
{
    const struct tr_error *damage = tr_trace_damage(profile->trace);
    if (damage)
        return g_strdup_printf("damaged at offset %" PRIu64 ": %s", damage->offset, damage->text);
    if (tr_trace_ending(profile->trace)->complete)
        return NULL;
    const char *reason = tr_tables_metadata(profile->tables, "stopped");
    return g_strdup(reason ? reason : "recording stopped before the program ended");
}

static bool selects_by(const tf_profile *profile, const char *option)
{
    const GPtrArray *words = profile->selection.words;
    for (guint i = 0; words && i < words->len; i++)
        if (g_str_has_prefix(words->pdata[i], option))
            return true;
    return false;
}

/* Call this once the selection is known. */
static void warn_of_occurrences(tf_profile *profile)
{
    bool only_regions = tf_profile_number(profile, "only_regions");
    if ((only_regions || tr_tables_metadata(profile->tables, "window")) &&
        (selects_by(profile, "--from") || selects_by(profile, "--to")))
        g_ptr_array_add(profile->warnings, g_strdup("--from and --to count only the occurrences in "
                                                    "the regions or windows that were logged"));
}

static void gather_warnings(tf_profile *profile)
{
    profile->stopped = why_stopped(profile);
    if (profile->stopped)
        g_ptr_array_add(profile->warnings, g_strconcat(tf_profile_number(profile, "windows_done")
                                                           ? "the trace holds windows only: "
                                                           : "the trace is incomplete: ",
                                                       profile->stopped, NULL));
    tf_find_fixed_time(profile);
    tf_find_other_processes(profile);
    for (uint32_t i = 0; i < profile->tables->metadata->len; i++) {
        const struct tr_metadata *item = tr_metadata_at(profile->tables, i);
        if (g_str_equal(item->key, "warning"))
            g_ptr_array_add(profile->warnings, g_strdup(item->value));
    }
}

static char *describe_empty(const tf_profile *profile)
{
    return g_strconcat("the selection holds no instructions", tf_mode_advice(profile), NULL);
}

static bool count(tf_profile *profile, GError **error)
{
    const struct tf_options *options = profile->options;
    if (options->report->flags & TF_REPORT_NO_COUNTS)
        return tf_find_spinning(profile, error);
    profile->counts = tf_counts_new(profile->trace, &profile->selection, options->verify, error);
    if (!profile->counts)
        return false;
    if (tf_selection_cuts(&profile->selection) && !tf_total(&profile->counts->totals))
        g_ptr_array_add(profile->warnings, describe_empty(profile));
    tf_find_lost_frames(profile);
    return tf_find_other_threads(profile, error) && tf_find_spinning(profile, error);
}

static bool load(tf_profile *profile, GError **error)
{
    const struct tf_options *options = profile->options;
    if (!read_trace(profile, error) || !tf_pick(profile, error) || !tf_choose_mode(profile, error))
        return false;
    profile->selection.walks_from_start = options->verify;
    profile->selection.left_out = g_new0(struct tf_left_out, 1);
    /* Where a walk is sure to come, its first chunk is decoded while the code is named. */
    if ((options->first_wanted && !profile->selection.with_kernel) ||
        (options->report->flags & TF_REPORT_NO_COUNTS && !options->skims))
        tr_decoder_expect(profile->trace, profile->selection.process, options->first_wanted);
    gather_warnings(profile);
    if (!tf_naming_start(profile, error))
        return false;
    profile->selection.functions = profile->functions;
    profile->disassembler = tf_disassembler_new(options->syntax, error);
    if (!profile->disassembler)
        return false;
    for (const struct tf_report_group *const *group = tf_report_groups; *group; group++)
        if ((*group)->prepare && !(*group)->prepare(profile, error))
            return tf_naming_fail(profile, error);
    tf_naming_warn_of_ifuncs(profile);
    warn_of_occurrences(profile);
    profile->nwarnings_before_counts = profile->warnings->len;
    return count(profile, error);
}

bool tf_profile_drop_inlined_copies(tf_profile *profile, GError **error)
{
    g_clear_pointer(&profile->selection.inlined, g_free);
    g_clear_pointer(&profile->counts, tf_counts_free);
    g_ptr_array_set_size(profile->warnings, (int)profile->nwarnings_before_counts);
    profile->selection.knows_inlining = false;
    profile->blind_spots.has_lost_frames = false;
    return count(profile, error);
}

tf_profile *tf_profile_open(const char *path, const struct tf_options *options, GError **error)
{
    return tf_profile_read(tf_open_input(path), path, options, error);
}

tf_profile *tf_profile_read(int fd, const char *path, const struct tf_options *options,
                            GError **error)
{
    int cause = errno;
    g_autoptr(tf_profile) profile = g_new0(tf_profile, 1);
    profile->fd = fd;
    profile->options = options;
    profile->path = path;
    profile->warnings = g_ptr_array_new_with_free_func(g_free);
    if (fd < 0 ? tf_fail(error, "%s", g_strerror(cause)) : load(profile, error))
        return g_steal_pointer(&profile);
    g_prefix_error(error, "%s: ", tf_input_name(path));
    return NULL;
}

void tf_profile_free(tf_profile *profile)
{
    if (!profile)
        return;
    tf_disassembler_free(profile->disassembler);
    tf_counts_free(profile->counts);
    tf_selection_clear(&profile->selection);
    tf_functions_free(profile->functions);
    tf_names_free(profile->names);
    tf_debug_names_free(profile->debug_names);
    tf_file_search_free(profile->file_search);
    g_ptr_array_unref(profile->warnings);
    g_free(profile->stopped);
    g_free(profile->pick_note);
    g_free(profile->processes);
    tr_trace_free(profile->trace);
    if (profile->fd >= 0)
        close(profile->fd);
    g_free(profile);
}

void tf_profile_warn_if_empty(const tf_profile *profile, uint64_t total)
{
    if (total || profile->counts || !tf_selection_cuts(&profile->selection))
        return;
    g_autofree char *text = describe_empty(profile);
    tf_warn("%s", text);
}

bool tf_profile_warn_after_report(tf_profile *profile, GError **error)
{
    guint nsaid = profile->warnings->len;
    if (!profile->counts && !tf_find_other_threads(profile, error))
        return false;
    tf_find_lost_frames(profile);
    for (guint i = nsaid; i < profile->warnings->len; i++)
        tf_warn("%s", (const char *)profile->warnings->pdata[i]);
    return true;
}

bool tf_profile_shows_total(const tf_profile *profile)
{
    return profile->options->report->flags &
           (TF_REPORT_SHOWS_WARNINGS | TF_REPORT_COMPARES | TF_REPORT_OF_SUITES);
}

uint64_t tf_profile_number(const tf_profile *profile, const char *key)
{
    const char *value = tr_tables_metadata(profile->tables, key);
    return value ? g_ascii_strtoull(value, NULL, 10) : 0;
}
