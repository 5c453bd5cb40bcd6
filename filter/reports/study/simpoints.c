/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* One ChampSim trace for each chosen interval. Each seeks anew, so their warm-ups may overlap. */
#include <inttypes.h>
#include <string.h>

#include "champsim.h"
#include "common/simpoints.h"
#include "common/text.h"
#include "filter/print/output_file.h"
#include "filter/print/table.h"
#include "reports.h"

#define DEFAULT_NAME "simpoint.champsim.gz"

static const struct tf_column columns[] = {
    { "interval", TF_COLUMN_NUMBER },
    { "cluster", TF_COLUMN_NUMBER },
    { "first", TF_COLUMN_COUNT },
    { "warmup", TF_COLUMN_COUNT },
    { "records", TF_COLUMN_COUNT },
    { "file", TF_COLUMN_TEXT },
    { 0 },
};

/* The number goes before the last extension other than .gz: a.b.champsim.gz, a.b-7.champsim.gz. */
static char *path_of(const char *pattern, uint64_t interval)
{
    bool is_folder =
        pattern && (g_str_has_suffix(pattern, "/") || g_file_test(pattern, G_FILE_TEST_IS_DIR));
    g_autofree char *path = is_folder ? g_build_filename(pattern, DEFAULT_NAME, NULL)
                                      : g_strdup(pattern ? pattern : DEFAULT_NAME);
    const char *slash = strrchr(path, '/'), *name = slash ? slash + 1 : path;
    size_t length = strlen(name) - (g_str_has_suffix(name, ".gz") ? strlen(".gz") : 0);
    const char *dot = g_strrstr_len(name, (gssize)length, ".");
    const char *tail = dot ? dot : name + length;
    return g_strdup_printf("%.*s-%" PRIu64 "%s", (int)(tail - path), path, interval, tail);
}

static void warn_if_short(const struct tr_simpoint *point, const struct tf_stream *stream)
{
    uint64_t beyond = point->count - stream->logged - stream->unlogged;
    if (stream->unlogged)
        tr_say("warning: interval %" PRIu64 ": %" PRIu64 " of its %" PRIu64 " instructions ran "
               "unlogged; record with --range all and the same --simpoints, --interval, --warmup",
               point->interval, stream->unlogged, point->count);
    if (beyond)
        tr_say("warning: interval %" PRIu64 ": %" PRIu64 " of its %" PRIu64 " instructions lie "
               "past the trace's end",
               point->interval, beyond, point->count);
}

/* Sets `*nrecords`. When that is 0, no file was made. */
static bool cut(const tf_profile *profile, tf_champsim *champsim, const struct tr_simpoint *point,
                const char *path, uint64_t *nrecords, GError **error)
{
    const struct tf_options *options = profile->options;
    if (!tf_output_file_spares(path, profile->path, error) ||
        !tf_output_file_spares(path, tf_study_settings(options)->simpoints_path, error))
        return false;
    g_autofree struct tf_window *windows = g_new(struct tf_window, profile->tables->processes->len);
    for (uint32_t process = 0; process < profile->tables->processes->len; process++)
        windows[process] = (struct tf_window){ point->first, point->first + point->count };
    struct tf_selection selection = profile->selection;
    selection.windows = windows;
    struct tf_stream stream = { .selection = &selection };
    g_autoptr(tf_output_file) output = tf_output_file_open(path, error);
    if (!output ||
        !tf_champsim_write(champsim, &stream, tf_output_file_stream(output), path, error))
        return false;
    warn_if_short(point, &stream);
    *nrecords = stream.end > point->first + point->warmup ? stream.logged : 0;
    return !*nrecords || tf_output_file_commit(output, error);
}

static void list_files(const struct tf_study_settings *settings, const uint64_t *nrecords,
                       const struct tf_output *output)
{
    struct tf_output whole = *output;
    whole.top = output->top ? output->top : TF_ALL_ROWS;
    struct tf_table *table = tf_table_begin(&whole, columns);
    for (guint i = 0; i < settings->simpoints->len && tf_table_has_room(table); i++) {
        const struct tr_simpoint *point =
            &g_array_index(settings->simpoints, struct tr_simpoint, i);
        tf_table_add(table, tf_cell_count(point->interval));
        tf_table_add(table, tf_cell_count(point->cluster));
        tf_table_add(table, tf_cell_count(point->first));
        tf_table_add(table, tf_cell_count(point->warmup));
        tf_table_add(table, tf_cell_count(nrecords[i]));
        tf_table_add(table, nrecords[i] ? tf_cell_take(path_of(settings->pattern, point->interval))
                                        : json_null());
    }
    tf_table_end(table, settings->simpoints->len);
}

bool tf_export_simpoints(const tf_profile *profile, const struct tf_output *output, GError **error)
{
    const struct tf_study_settings *settings = tf_study_settings(profile->options);
    const GArray *points = settings->simpoints;
    g_autoptr(tf_champsim) champsim = tf_champsim_new(profile, error);
    if (!champsim)
        return false;
    tf_warn_if_no_accesses(profile);
    g_autofree uint64_t *nrecords = g_new0(uint64_t, points->len);
    guint nmissing = 0;
    for (guint i = 0; i < points->len; i++) {
        const struct tr_simpoint *point = &g_array_index(points, struct tr_simpoint, i);
        g_autofree char *path = path_of(settings->pattern, point->interval);
        if (!cut(profile, champsim, point, path, &nrecords[i], error))
            return false;
        nmissing += !nrecords[i];
    }
    tf_champsim_warn(champsim);
    list_files(settings, nrecords, output);
    return !nmissing ||
           tf_fail(error, "the trace logs nothing of %u of the %u intervals, which have no file",
                   nmissing, points->len);
}
