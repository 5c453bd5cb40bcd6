/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* One ChampSim trace for each chosen interval. Each seeks anew, so their warm-ups may overlap. */
#include <inttypes.h>
#include <string.h>

#include "champsim.h"
#include "common/simpoints.h"
#include "filter/base/warning.h"
#include "filter/print/output_file.h"
#include "filter/print/table.h"
#include "filter/walk/walk.h"
#include "reports.h"

#define DEFAULT_NAME "simpoint.champsim.gz"

static const struct tf_column columns[] = {
    { "interval", TF_COLUMN_NUMBER },  { "cluster", TF_COLUMN_NUMBER },
    { "first", TF_COLUMN_COUNT },      { "warmup", TF_COLUMN_COUNT },
    { "records", TF_COLUMN_COUNT },    { "file", TF_COLUMN_TEXT },
    { "simulation", TF_COLUMN_COUNT }, { 0 },
};

/* The number goes before the last extension other than .gz or .xz: a.b.champsim.gz,
 * a.b-7.champsim.gz. */
static char *path_of(const char *pattern, uint64_t interval)
{
    bool is_folder =
        pattern && (g_str_has_suffix(pattern, "/") || g_file_test(pattern, G_FILE_TEST_IS_DIR));
    g_autofree char *path = is_folder ? g_build_filename(pattern, DEFAULT_NAME, NULL)
                                      : g_strdup(pattern ? pattern : DEFAULT_NAME);
    const char *slash = strrchr(path, '/'), *name = slash ? slash + 1 : path;
    size_t length =
        strlen(name) -
        (g_str_has_suffix(name, ".gz") || g_str_has_suffix(name, ".xz") ? strlen(".gz") : 0);
    const char *dot = g_strrstr_len(name, (gssize)length, ".");
    const char *tail = dot ? dot : name + length;
    return g_strdup_printf("%.*s-%" PRIu64 "%s", (int)(tail - path), path, interval, tail);
}

/* A point's first instruction, the first after its warm-up, and the first after it all. */
enum { START, WARMUP_END, END, NBOUNDS };

struct piece {
    uint64_t bounds[NBOUNDS];    /* in the process's numbers */
    uint64_t nbeyond;            /* of its instructions, past the trace's end */
    struct tf_champsim_file out; /* with no records when no file was made */
};

static void warn_if_short(const struct tr_simpoint *point, const struct piece *piece,
                          const struct tf_stream *stream)
{
    if (stream->unlogged)
        tf_warn("interval %" PRIu64 ": %" PRIu64 " of its %" PRIu64 " instructions ran "
                "unlogged; record with --range all and the same --simpoints, --interval, --warmup",
                point->interval, stream->unlogged,
                stream->logged + stream->unlogged + piece->nbeyond);
    if (piece->nbeyond)
        tf_warn("interval %" PRIu64 ": %" PRIu64 " of its %" PRIu64 " instructions lie "
                "past the trace's end",
                point->interval, piece->nbeyond, point->count);
}

struct numbering {
    struct piece *pieces;
    guint npieces, next[NBOUNDS];
    uint64_t clock;
    bool counts_user_code; /* and not what is selected */
};

/* The points are in order of time, and so is each kind of bound. */
static bool renumber(const struct tf_walk_event *event, void *data)
{
    struct numbering *numbering = data;
    uint64_t start = numbering->clock;
    bool counts = numbering->counts_user_code ? !event->is_kernel : event->selected;
    numbering->clock += counts ? event->ninsns : 0;
    for (int kind = 0; kind < NBOUNDS; kind++) {
        for (guint *i = &numbering->next[kind]; *i < numbering->npieces; ++*i) {
            uint64_t *bound = &numbering->pieces[*i].bounds[kind];
            if (*bound >= numbering->clock)
                break;
            *bound = event->at + (*bound - start);
        }
    }
    return numbering->next[END] < numbering->npieces;
}

static bool needs_renumbering(const tf_profile *profile)
{
    return profile->selection.thread != TR_NONE || profile->selection.with_kernel;
}

/*
 * Intervals count what --thread and --mode select, as their vectors did. But those that trrecord
 * has logged as windows count user code.
 */
static bool find_bounds(const tf_profile *profile, const GArray *points, struct piece *pieces,
                        GError **error)
{
    for (guint i = 0; i < points->len; i++) {
        const struct tr_simpoint *point = &g_array_index(points, struct tr_simpoint, i);
        pieces[i] = (struct piece){ .bounds = { point->first, point->first + point->warmup,
                                                point->first + point->count } };
    }
    if (!needs_renumbering(profile))
        return true;
    struct numbering numbering = { .pieces = pieces,
                                   .npieces = points->len,
                                   .counts_user_code =
                                       tr_tables_metadata(profile->tables, "window") };
    struct tf_observer observer = { .visit = renumber, .data = &numbering };
    if (!tf_observe(profile->trace, &profile->selection, &observer, error))
        return false;
    for (guint i = numbering.next[END]; i < points->len; i++)
        pieces[i].nbeyond = MIN(pieces[i].bounds[END] - numbering.clock,
                                g_array_index(points, struct tr_simpoint, i).count);
    for (int kind = 0; kind < NBOUNDS; kind++)
        for (guint i = numbering.next[kind]; i < points->len; i++)
            pieces[i].bounds[kind] = INT64_MAX;
    return true;
}

static bool cut(const tf_profile *profile, tf_champsim *champsim, const struct tr_simpoint *point,
                const char *path, struct piece *piece, GError **error)
{
    const struct tf_options *options = profile->options;
    if (!tf_output_file_spares(path, profile->path, error) ||
        !tf_output_file_spares(path, tf_study_settings(options)->simpoints_path, error))
        return false;
    g_autofree struct tf_window *windows = g_new(struct tf_window, profile->tables->processes->len);
    for (uint32_t process = 0; process < profile->tables->processes->len; process++)
        windows[process] = (struct tf_window){ piece->bounds[START], piece->bounds[END] };
    struct tf_selection selection = profile->selection;
    selection.windows = windows;
    struct tf_stream stream = { .selection = &selection };
    g_autoptr(tf_output_file) output = tf_output_file_open(path, error);
    if (!output)
        return false;
    piece->out = (struct tf_champsim_file){ .file = tf_output_file_stream(output),
                                            .path = path,
                                            .has_tail = true,
                                            .warmup_end = piece->bounds[WARMUP_END] };
    if (!tf_champsim_write(champsim, &stream, &piece->out, error))
        return false;
    if (!needs_renumbering(profile))
        piece->nbeyond = point->count - stream.logged - stream.unlogged;
    warn_if_short(point, piece, &stream);
    if (piece->out.nrecords == piece->out.nwarmup_records)
        piece->out = (struct tf_champsim_file){ 0 };
    return !piece->out.nrecords || tf_output_file_commit(output, error);
}

static void list_files(const struct tf_study_settings *settings, const struct piece *pieces,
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
        const struct tf_champsim_file *out = &pieces[i].out;
        tf_table_add(table, tf_cell_count(out->nrecords ? out->nwarmup_records : point->warmup));
        tf_table_add(table, tf_cell_count(out->nrecords));
        tf_table_add(table, out->nrecords
                                ? tf_cell_take(path_of(settings->pattern, point->interval))
                                : json_null());
        tf_table_add(table, tf_cell_count(out->nrecords - out->nwarmup_records));
    }
    tf_table_end(table, settings->simpoints->len);
}

bool tf_export_simpoints(const tf_profile *profile, const struct tf_output *output, GError **error)
{
    const struct tf_study_settings *settings = tf_study_settings(profile->options);
    const GArray *points = settings->simpoints;
    g_autofree struct piece *pieces = g_new(struct piece, points->len);
    if (!find_bounds(profile, points, pieces, error))
        return false;
    g_autoptr(tf_champsim) champsim = tf_champsim_new(profile);
    tf_warn_if_no_accesses(profile);
    guint nmissing = 0;
    for (guint i = 0; i < points->len; i++) {
        const struct tr_simpoint *point = &g_array_index(points, struct tr_simpoint, i);
        g_autofree char *path = path_of(settings->pattern, point->interval);
        if (!cut(profile, champsim, point, path, &pieces[i], error))
            return false;
        nmissing += !pieces[i].out.nrecords;
    }
    tf_champsim_warn(champsim);
    list_files(settings, pieces, output);
    return !nmissing ||
           tf_fail(error, "the trace logs nothing of %u of the %u intervals, which have no file",
                   nmissing, points->len);
}
