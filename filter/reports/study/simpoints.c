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

static const struct tr_column columns[] = {
    { "interval", TR_COLUMN_NUMBER },
    { "cluster", TR_COLUMN_NUMBER },
    { "first", TR_COLUMN_COUNT },
    { "warmup", TR_COLUMN_COUNT },
    { "records", TR_COLUMN_COUNT },
    { "file", TR_COLUMN_TEXT },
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

static void warn_if_short(const struct tr_simpoint *point, const struct tr_stream *stream)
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
static bool cut(const tr_profile *profile, tr_champsim *champsim, const struct tr_simpoint *point,
                const char *path, uint64_t *nrecords, GError **error)
{
    const struct tr_options *options = profile->options;
    if (!tr_output_file_spares(path, profile->path, error) ||
        !tr_output_file_spares(path, tr_study_settings(options)->simpoints_path, error))
        return false;
    g_autofree struct tr_window *windows = g_new(struct tr_window, profile->tables->processes->len);
    for (uint32_t process = 0; process < profile->tables->processes->len; process++)
        windows[process] = (struct tr_window){ point->first, point->first + point->count };
    struct tr_selection selection = profile->selection;
    selection.windows = windows;
    struct tr_stream stream = { .selection = &selection };
    g_autoptr(tr_output_file) output = tr_output_file_open(path, error);
    if (!output || !tr_champsim_write(champsim, &stream, tr_output_file_stream(output), path, error))
        return false;
    warn_if_short(point, &stream);
    *nrecords = stream.end > point->first + point->warmup ? stream.logged : 0;
    return !*nrecords || tr_output_file_commit(output, error);
}

static void list_files(const struct tr_study_settings *settings, const uint64_t *nrecords,
                       const struct tr_output *output)
{
    struct tr_output whole = *output;
    whole.top = output->top ? output->top : TR_ALL_ROWS;
    struct tr_table *table = tr_table_begin(&whole, columns);
    for (guint i = 0; i < settings->simpoints->len && tr_table_has_room(table); i++) {
        const struct tr_simpoint *point =
            &g_array_index(settings->simpoints, struct tr_simpoint, i);
        tr_table_add(table, tr_cell_count(point->interval));
        tr_table_add(table, tr_cell_count(point->cluster));
        tr_table_add(table, tr_cell_count(point->first));
        tr_table_add(table, tr_cell_count(point->warmup));
        tr_table_add(table, tr_cell_count(nrecords[i]));
        tr_table_add(table, nrecords[i] ? tr_cell_take(path_of(settings->pattern, point->interval))
                                        : json_null());
    }
    tr_table_end(table, settings->simpoints->len);
}

bool tr_export_simpoints(const tr_profile *profile, const struct tr_output *output, GError **error)
{
    const struct tr_study_settings *settings = tr_study_settings(profile->options);
    const GArray *points = settings->simpoints;
    g_autoptr(tr_champsim) champsim = tr_champsim_new(profile, error);
    if (!champsim)
        return false;
    tr_warn_if_no_accesses(profile);
    g_autofree uint64_t *nrecords = g_new0(uint64_t, points->len);
    guint nmissing = 0;
    for (guint i = 0; i < points->len; i++) {
        const struct tr_simpoint *point = &g_array_index(points, struct tr_simpoint, i);
        g_autofree char *path = path_of(settings->pattern, point->interval);
        if (!cut(profile, champsim, point, path, &nrecords[i], error))
            return false;
        nmissing += !nrecords[i];
    }
    tr_champsim_warn(champsim);
    list_files(settings, nrecords, output);
    return !nmissing ||
           tr_fail(error, "the trace logs nothing of %u of the %u intervals, which have no file",
                   nmissing, points->len);
}
