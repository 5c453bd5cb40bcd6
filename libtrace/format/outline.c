/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "outline.h"

#include "columns.h"
#include "format.h"

enum { NITEMS, NINSNS, NSTEPS, KINDS, BLOCKS, OPERANDS, NCOLUMNS };

void tr_outline_init(struct tr_outline *outline)
{
    *outline = (struct tr_outline){ TR_ARRAY_NEW(struct tr_outline_part), TR_ARRAY_NEW(tr_step) };
}

void tr_outline_clear(struct tr_outline *outline)
{
    tr_array_free(outline->parts);
    tr_array_free(outline->steps);
}

static bool names_block(unsigned kind)
{
    return kind <= TR_STEP_BLOCK_RETURN || kind == TR_STEP_AMONG;
}

struct tr_bytes *tr_outline_encode(const struct tr_outline *outline)
{
    struct tr_columns_out out = { 0 };
    for (uint32_t i = 0; i < outline->parts->len; i++) {
        const struct tr_outline_part *part =
            &TR_ARRAY_AT(outline->parts, struct tr_outline_part, i);
        tr_put_number(&out, NITEMS, part->nitems);
        tr_put_number(&out, NINSNS, part->ninsns);
        tr_put_number(&out, NSTEPS, part->nsteps);
    }
    for (uint32_t i = 0; i < outline->steps->len; i++) {
        tr_step step = TR_ARRAY_AT(outline->steps, tr_step, i);
        tr_put_number(&out, KINDS, tr_step_kind(step));
        if (names_block(tr_step_kind(step)))
            tr_put_delta(&out, BLOCKS, tr_step_operand(step));
        else
            tr_put_number(&out, OPERANDS, tr_step_operand(step));
    }
    return tr_columns_join(&out, NCOLUMNS);
}

static bool is_valid(const struct tr_paths *paths, tr_step step, const struct tr_outline_part *part)
{
    enum tr_step_kind kind = tr_step_kind(step);
    if (kind == TR_STEP_AMONG)
        return tr_step_operand(step) < paths->tables->blocks->len;
    if (tr_step_is_lone(step))
        return part->nsteps == 1 && !part->ninsns &&
               (kind != TR_STEP_THREAD ||
                tr_lane_thread(tr_step_operand(step)) < paths->tables->threads->len);
    return !tr_paths_check_step(paths, step);
}

bool tr_outline_decode(struct tr_outline *outline, const struct tr_bytes *payload,
                       const struct tr_paths *paths, uint64_t ninsns)
{
    struct tr_columns_in in;
    tr_columns_split(&in, payload, NCOLUMNS);
    tr_array_resize(outline->parts, 0);
    tr_array_resize(outline->steps, 0);
    for (uint32_t nitems = TR_MAX_CHUNK_STEPS; tr_columns_more(&in, NITEMS);) {
        struct tr_outline_part part;
        nitems -= part.nitems = tr_get_number(&in, NITEMS, nitems);
        ninsns -= part.ninsns = tr_get_number(&in, NINSNS, ninsns);
        part.nsteps = tr_get_number(&in, NSTEPS, TR_MAX_CHUNK_STEPS - outline->steps->len);
        in.malformed |= !part.nitems && outline->parts->len;
        TR_ARRAY_PUSH(outline->parts, part);
        for (uint32_t i = 0; i < part.nsteps && !in.malformed; i++) {
            unsigned kind = tr_get_number(&in, KINDS, TR_STEP_KINDS - 1);
            tr_step step = tr_step_make(
                kind, names_block(kind) ? tr_get_delta(&in, BLOCKS, TR_STEP_MAX_OPERAND)
                                        : tr_get_number(&in, OPERANDS, TR_STEP_MAX_OPERAND));
            in.malformed |= !is_valid(paths, step, &part);
            TR_ARRAY_PUSH(outline->steps, step);
        }
    }
    return tr_columns_done(&in) && !ninsns;
}
