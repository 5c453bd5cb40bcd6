/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Few paths follow any one context, so a path is stored as its rank among those: mostly one byte,
 * in which deflate then finds what is common and what repeats.
 */
#include "sequence_coder.h"

#include <string.h>

#include "libtrace/format/columns.h"
#include "libtrace/format/format.h"

enum sequence_column { CODES, LONE_STEPS, SEQUENCE_COLUMNS };
enum code { LONE_STEP, NEW_PATH, FIRST_RANK, LONG_CODE = 0xf0 };

#define CODE_MAX_NBYTES 4
#define SHORT_RANKS (LONG_CODE - FIRST_RANK)

/* A long code takes two bytes, or four if the first is 255. */
static uint8_t *put_long_code(uint8_t *to, uint32_t code)
{
    const uint32_t nmiddling = (UINT8_MAX - LONG_CODE) << 8;
    if ((code -= LONG_CODE) >= nmiddling) {
        tr_store_u32(to, (code - nmiddling) << 8 | UINT8_MAX);
        return to + CODE_MAX_NBYTES;
    }
    *to++ = LONG_CODE + (code >> 8);
    *to++ = code;
    return to;
}

GString *tr_sequence_encode(const struct tr_paths *paths, uint32_t first_new, const tr_item *items,
                            size_t nitems)
{
    struct tr_columns_out out = { 0 };
    GString *codes = out.column[CODES] = g_string_sized_new(CODE_MAX_NBYTES * nitems);
    const struct tr_path *rows = (const void *)paths->rows->data;
    uint8_t *to = (uint8_t *)codes->str;
    for (const tr_item *item = items; item < items + nitems; item++) {
        uint32_t number = tr_step_operand(*item);
        if (G_UNLIKELY(!tr_item_is_path(*item))) {
            *to++ = LONE_STEP;
            tr_put_number(&out, LONE_STEPS, *item);
        } else if (G_UNLIKELY(number == first_new)) {
            *to++ = NEW_PATH;
            first_new++;
        } else if (G_LIKELY(rows[number].rank < SHORT_RANKS)) {
            *to++ = FIRST_RANK + rows[number].rank;
        } else {
            to = put_long_code(to, FIRST_RANK + rows[number].rank);
        }
    }
    g_string_set_size(codes, to - (uint8_t *)codes->str);
    return tr_columns_join(&out, SEQUENCE_COLUMNS);
}

/*
 * Each context has a list of its paths, by rank. An entry also tells where the list of its path's
 * next context was when last seen, so that decoding takes one load. A list that grows is copied,
 * so the old place stays right for the ranks that it had.
 */
struct successor {
    tr_item item;
    uint32_t next; /* that list's start, above how many short ranks it had */
};

#define NRANKS_BITS 8

/* All copies of a list take less than four times its length. */
G_STATIC_ASSERT(4 * TR_MAX_PATHS <= UINT32_MAX >> NRANKS_BITS);

struct tr_sequence_decoder {
    struct tr_paths *paths;
    GArray *lists;    /* struct successor */
    uint32_t nlisted; /* paths */

    /* Of the chunk in hand. */
    struct tr_columns_in in;
    uint32_t next_new;
    struct successor lone; /* stands in for an entry, after a lone step */
};

struct tr_sequence_decoder *tr_sequence_decoder_new(struct tr_paths *paths)
{
    struct tr_sequence_decoder *d = g_new0(struct tr_sequence_decoder, 1);
    d->paths = paths;
    d->lists = g_array_new(FALSE, FALSE, sizeof(struct successor));
    return d;
}

void tr_sequence_decoder_reset(struct tr_sequence_decoder *d)
{
    g_array_set_size(d->lists, d->nlisted = 0);
}

void tr_sequence_decoder_free(struct tr_sequence_decoder *d)
{
    g_array_unref(d->lists);
    g_free(d);
}

static struct successor *successor_at(const struct tr_sequence_decoder *d, uint32_t index)
{
    return &g_array_index(d->lists, struct successor, index);
}

static void list_path(struct tr_sequence_decoder *d, uint32_t number)
{
    const struct tr_path *path = tr_path_at(d->paths, number);
    uint32_t *start = &tr_paths_context(d->paths, path->context)->list_start;
    bool is_full = !(path->rank & (path->rank - 1));
    if (is_full) {
        uint32_t end = d->lists->len;
        g_array_set_size(d->lists, end + MAX(2 * path->rank, 1));
        memcpy(successor_at(d, end), successor_at(d, *start),
               path->rank * sizeof(struct successor));
        *start = end;
    }
    *successor_at(d, *start + path->rank) = (struct successor){ .item = tr_item_of_path(number) };
}

static uint32_t get_code(struct tr_columns_in *in)
{
    uint8_t bytes[CODE_MAX_NBYTES] = { 0 };
    tr_get_bytes(in, CODES, bytes, 1);
    uint32_t code = bytes[0];
    if (code < LONG_CODE)
        return code;
    tr_get_bytes(in, CODES, bytes, code == UINT8_MAX ? CODE_MAX_NBYTES - 1 : 1);
    return LONG_CODE + ((code - LONG_CODE) << 8) + tr_load_u32(bytes);
}

/* Any item, given the one before it. Also brings that one's `next` up to date. */
static struct successor *get_item(struct tr_sequence_decoder *d, struct successor *last)
{
    uint32_t code = get_code(&d->in);
    if (code == LONE_STEP) {
        d->lone.item = tr_get_number(&d->in, LONE_STEPS, UINT32_MAX);
        d->in.malformed |= !tr_step_is_lone(d->lone.item);
        return &d->lone;
    }
    const struct tr_context_state *context = tr_paths_context(
        d->paths, last == &d->lone
                      ? TR_NO_CONTEXT
                      : tr_path_at(d->paths, tr_step_operand(last->item))->next_context);
    last->next = context->list_start << NRANKS_BITS | MIN(context->npaths, SHORT_RANKS);
    bool is_new = code == NEW_PATH && d->next_new < d->nlisted;
    uint32_t rank = is_new ? tr_path_at(d->paths, d->next_new)->rank : code - FIRST_RANK;
    if (rank >= context->npaths) {
        d->in.malformed = true;
        return &d->lone;
    }
    struct successor *found = successor_at(d, context->list_start + rank);
    d->in.malformed |= is_new && found->item != tr_item_of_path(d->next_new++);
    return found;
}

/* Returns the end of the items. */
static tr_item *get_items(struct tr_sequence_decoder *d, tr_item *to)
{
    struct successor *lists = (void *)d->lists->data, *last = &d->lone;
    struct tr_cursor *codes = &d->in.column[CODES];
    for (const uint8_t *at = codes->at, *end = codes->end; at < end; *to++ = last->item) {
        uint32_t rank = (uint32_t)*at - FIRST_RANK, next = last->next;
        if (G_LIKELY(rank < (next & ((1U << NRANKS_BITS) - 1)))) {
            last = lists + rank + (next >> NRANKS_BITS);
            at++;
            continue;
        }
        codes->at = at;
        last = get_item(d, last);
        at = d->in.malformed ? end : codes->at;
    }
    codes->at = codes->end;
    return to;
}

const char *tr_sequence_decode(struct tr_sequence_decoder *d, uint32_t first_new,
                               const GString *payload, GArray *items)
{
    while (d->nlisted < d->paths->rows->len)
        list_path(d, d->nlisted++);
    d->next_new = first_new;
    d->lone = (struct successor){ 0 };
    tr_columns_split(&d->in, payload, SEQUENCE_COLUMNS);
    size_t nbytes = d->in.column[CODES].end - d->in.column[CODES].at;
    if (nbytes > (size_t)CODE_MAX_NBYTES * TR_MAX_CHUNK_STEPS)
        return "more steps in a chunk than the format's limit";
    tr_item *first = (void *)g_array_set_size(items, nbytes + 1)->data;
    g_array_set_size(items, get_items(d, first) - first);
    return tr_columns_done(&d->in) && d->next_new == d->nlisted ? NULL
                                                                : "a chunk's sequence is malformed";
}
