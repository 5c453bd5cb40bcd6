/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* SimPoint's basic block vectors: a line for each whole interval. */
#include <inttypes.h>

#include "buffer.h"
#include "common/text.h"
#include "filter/base/ranking.h"
#include "filter/base/warning.h"
#include "filter/profile/basic_blocks.h"
#include "filter/walk/walk.h"
#include "reports.h"
#include "stream.h"

/* SimPoint aborts on a longer line. The newline counts. */
#define MAX_LINE_NBYTES 1048574
#define MAX_ELEMENT_NBYTES (sizeof ":4294967295:18446744073709551615 " - 1)

/* The first two dimensions are no basic blocks; the rest are. */
enum { UNLOGGED, OVERFLOW, FIRST_BASIC_BLOCK };

struct position {
    uint32_t dimension;
    uint32_t nleft; /* instructions from this one to its basic block's end */
};

struct dimension {
    uint64_t ninsns; /* in this interval */
    uint32_t id;     /* 0 until it is first written */
};

struct bbv {
    struct tf_buffer *buffer;
    uint64_t interval, clock;
    struct position *positions; /* by instruction */
    struct dimension *dimensions;
    GArray *touched; /* uint32_t: the dimensions of this interval */
    uint32_t nids;
    uint64_t noverflows;
    bool is_renumbered;
};

static void add(struct bbv *export, uint32_t dimension, uint64_t ninsns)
{
    if (!export->dimensions[dimension].ninsns)
        g_array_append_val(export->touched, dimension);
    export->dimensions[dimension].ninsns += ninsns;
}

static uint32_t touched_at(const struct bbv *export, guint index)
{
    return g_array_index(export->touched, uint32_t, index);
}

static char *put_element(char *out, uint32_t id, uint64_t ninsns)
{
    *out++ = ':';
    return tf_put_decimal(tf_put_decimal(out, id, ':'), ninsns, ' ');
}

/* Keeps the heaviest basic blocks that are sure to fit a line, and sums the others. */
static void shorten(struct bbv *export)
{
    g_autoptr(GArray) ranking = tf_ranking_new();
    for (guint i = 0; i < export->touched->len; i++) {
        uint32_t item = touched_at(export, i);
        tf_ranking_add(ranking,
                       (struct tf_rank){ .cost = export->dimensions[item].ninsns, .item = item });
        export->dimensions[item].ninsns = 0;
    }
    tf_ranking_sort(ranking);
    g_array_set_size(export->touched, 0);
    size_t nbytes = sizeof "T" + MAX_ELEMENT_NBYTES;
    uint32_t nids = export->nids + 1;
    for (guint i = 0; i < ranking->len; i++) {
        const struct tf_rank *rank = tf_rank_at(ranking, i);
        uint32_t id = export->dimensions[rank->item].id;
        char element[MAX_ELEMENT_NBYTES];
        nbytes += put_element(element, id ? id : ++nids, rank->cost) - element;
        add(export, nbytes <= MAX_LINE_NBYTES ? rank->item : OVERFLOW, rank->cost);
    }
    export->noverflows += export->dimensions[OVERFLOW].ninsns > 0;
}

static void write_vector(struct bbv *export)
{
    if (export->touched->len >= MAX_LINE_NBYTES / MAX_ELEMENT_NBYTES)
        shorten(export);
    tf_buffer_text(export->buffer, "T");
    for (guint i = 0; i < export->touched->len; i++) {
        struct dimension *dimension = &export->dimensions[touched_at(export, i)];
        if (!dimension->id)
            dimension->id = ++export->nids;
        char *end = put_element(tf_buffer_room(export->buffer), dimension->id, dimension->ninsns);
        if (i + 1 == export->touched->len)
            end[-1] = '\n';
        tf_buffer_advance(export->buffer, end);
        dimension->ninsns = 0;
    }
    g_array_set_size(export->touched, 0);
}

static void add_insns(struct bbv *export, const uint32_t *insns, uint32_t ninsns)
{
    for (uint32_t i = 0; i < ninsns;) {
        const struct position *position = &export->positions[insns[i]];
        uint32_t length = CLAMP(position->nleft, 1, ninsns - i);
        add(export, position->dimension, length);
        i += length;
    }
}

static bool visit(const struct tf_walk_event *event, void *data)
{
    struct bbv *export = data;
    export->is_renumbered |= event->ninsns && event->at != export->clock;
    for (uint32_t done = 0; done < event->ninsns;) {
        uint64_t room = export->interval - export->clock % export->interval;
        uint32_t ninsns = MIN(event->ninsns - done, room);
        if (event->insns)
            add_insns(export, event->insns + done, ninsns);
        else
            add(export, UNLOGGED, ninsns);
        done += ninsns;
        export->clock += ninsns;
        if (ninsns == room)
            write_vector(export);
    }
    return !export->buffer->cause;
}

static struct position *find_positions(const tf_basic_blocks *basic_blocks, uint32_t ninsns)
{
    struct position *positions = g_new0(struct position, ninsns);
    for (uint32_t i = 0; i < basic_blocks->list->len; i++) {
        const struct tf_basic_block *basic_block =
            &g_array_index(basic_blocks->list, struct tf_basic_block, i);
        uint32_t insn = basic_block->first;
        for (uint32_t nleft = basic_block->length; nleft; nleft--, insn = basic_blocks->next[insn])
            positions[insn] = (struct position){ FIRST_BASIC_BLOCK + i, nleft };
    }
    return positions;
}

static void warn(const tf_profile *profile, const struct bbv *export)
{
    tf_warn_of_unlogged(profile, profile->counts->totals.unlogged, export->clock);
    if (export->is_renumbered && tf_selection_cuts(&profile->selection))
        tf_warn("these intervals count selected instructions only, so --simpoints would "
                "number them differently");
    if (profile->selection.with_kernel && profile->tables->causes->len)
        tf_warn(
            "these intervals count the kernel's instructions, and trrecord --simpoints does not; "
            "cut them from this trace, with the same --mode");
    if (export->noverflows)
        tf_warn("in %" PRIu64 " of the vectors the rarest blocks share one entry, since "
                "SimPoint reads lines of under 1 MiB",
                export->noverflows);
    if (export->clock % export->interval)
        tr_say("the last %" PRIu64 " instructions fill no interval, and are left out",
               export->clock % export->interval);
}

bool tf_export_bbv(const tf_profile *profile, const struct tf_output *output, GError **error)
{
    uint64_t interval = tf_study_settings(profile->options)->interval;
    uint64_t total = tf_total(&profile->counts->totals);
    if (total < interval)
        return tf_fail(error, "%" PRIu64 " instructions fill no --interval of %" PRIu64, total,
                       interval);
    g_autoptr(tf_basic_blocks) basic_blocks = tf_basic_blocks_new(profile->counts);
    g_autofree struct position *positions =
        find_positions(basic_blocks, profile->tables->insns->len);
    g_autofree struct dimension *dimensions =
        g_new0(struct dimension, FIRST_BASIC_BLOCK + basic_blocks->list->len);
    g_autoptr(GArray) touched = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    struct bbv export = { .buffer = tf_buffer_new(output->file, profile->options->output_path),
                          .interval = interval,
                          .positions = positions,
                          .dimensions = dimensions,
                          .touched = touched };
    bool done = tf_walk(profile->trace, &profile->selection, visit, &export, error);
    if (!tf_buffer_close(export.buffer, done ? error : NULL) || !done)
        return false;
    warn(profile, &export);
    return true;
}
