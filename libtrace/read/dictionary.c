/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "dictionary.h"

#include "libtrace/codec/path_coder.h"
#include "libtrace/format1/step_decoder.h"

#define BATCH_STEPS 8192

void tr_dictionary_init(struct tr_dictionary *d, struct tr_chunk_reader *reader)
{
    const struct tr_chunks *chunks = reader->chunks;
    *d = (struct tr_dictionary){ reader, chunks, .ends = TR_ARRAY_NEW(uint32_t) };
    tr_paths_init(&d->paths, chunks->tables);
    d->sequence = tr_sequence_decoder_new(&d->paths);
    if (chunks->version > 1 && chunks->list->len > 1)
        tr_array_pin(d->paths.rows, TR_MAX_PATHS);
}

void tr_dictionary_clear(struct tr_dictionary *d)
{
    tr_cutter_clear(&d->cutter);
    tr_sequence_decoder_free(d->sequence);
    tr_paths_clear(&d->paths);
    tr_array_free(d->ends);
}

bool tr_dictionary_ends_before(const struct tr_dictionary *d, uint32_t chunk)
{
    if (d->chunks->version == 1)
        return d->paths.rows->len >= TR_MAX_PATHS;
    return chunk < d->chunks->list->len && tr_chunk_at(d->chunks, chunk)->dictionary_start == chunk;
}

/* Those of the first chunk that it lacks. */
static const char *add_paths(struct tr_dictionary *d, const struct tr_bytes *payload)
{
    const char *cause = payload->len ? tr_paths_decode(&d->paths, payload) : NULL;
    TR_ARRAY_PUSH(d->ends, d->paths.rows->len);
    return cause;
}

bool tr_dictionary_reach(struct tr_dictionary *d, uint32_t chunk, struct tr_chunk_parts *scratch,
                         struct tr_error *err)
{
    uint32_t first = tr_chunk_at(d->chunks, chunk)->dictionary_start;
    if (d->chunks->version > 1 && first != d->first_chunk) {
        tr_paths_empty(&d->paths);
        tr_sequence_decoder_reset(d->sequence);
        tr_array_resize(d->ends, 0);
        d->first_chunk = first;
    }
    while (first + d->ends->len < chunk)
        if (!tr_chunks_read(d->reader, first + d->ends->len, TR_ROLE(TR_MEMBER_PATHS), scratch,
                            err) ||
            !tr_chunk_parts_check(scratch, add_paths(d, scratch->paths), err))
            return false;
    return true;
}

static const char *decode_items(struct tr_dictionary *d, uint32_t chunk,
                                const struct tr_chunk_parts *parts, struct tr_array *items)
{
    uint32_t index = chunk - d->first_chunk;
    const char *cause = index == d->ends->len ? add_paths(d, parts->paths) : NULL;
    const uint32_t *ends = (const void *)d->ends->data;
    return cause ? cause
                 : tr_sequence_decode(d->sequence, index ? ends[index - 1] : 0, ends[index],
                                      parts->sequence, items);
}

/* Format 1 has no paths, so its steps are cut into some here. */
static const char *cut_items(struct tr_dictionary *d, uint32_t chunk,
                             const struct tr_chunk_parts *parts, struct tr_array *items)
{
    struct tr_cutter *cutter = &d->cutter;
    if (!cutter->paths) {
        tr_cutter_init(cutter, &d->paths, TR_MAX_CHUNK_STEPS + 1, TR_MAX_TOTAL);
        cutter->max_npaths = UINT32_MAX;
    }
    tr_cutter_start_chunk(cutter, tr_dictionary_ends_before(d, chunk));
    TR_AUTO_FREE struct tr_step_decoder *decoder = tr_step_decoder_new(parts->sequence);
    tr_step steps[BATCH_STEPS];
    for (size_t left = parts->sums.nsteps, n; left && !cutter->error; left -= n) {
        const char *cause = tr_step_decoder_read(decoder, steps, n = MIN(left, BATCH_STEPS));
        if (cause)
            return cause;
        tr_cutter_add(cutter, steps, n);
    }
    tr_cutter_finish_chunk(cutter);
    tr_array_append(items, cutter->items, cutter->nitems);
    return cutter->error || tr_step_decoder_is_done(decoder) ? cutter->error
                                                             : "data follows a chunk's last step";
}

bool tr_dictionary_decode(struct tr_dictionary *d, uint32_t chunk,
                          const struct tr_chunk_parts *parts, struct tr_array *items,
                          struct tr_error *err)
{
    const char *cause = (d->chunks->version > 1 ? decode_items : cut_items)(d, chunk, parts, items);
    return tr_chunk_parts_check(parts, cause, err);
}
