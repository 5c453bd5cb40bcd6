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

struct tr_bytes *tr_sequence_encode(const struct tr_paths *paths, uint32_t first_new,
                                    const tr_item *items, size_t nitems)
{
    struct tr_columns_out out = { 0 };
    struct tr_bytes *codes = out.column[CODES] =
        tr_bytes_resize(tr_bytes_new(), CODE_MAX_NBYTES * nitems);
    const struct tr_path *rows = (const void *)paths->rows->data;
    uint8_t *to = (uint8_t *)codes->str;
    for (const tr_item *item = items; item < items + nitems; item++) {
        uint32_t number = tr_step_operand(*item);
        if (TR_UNLIKELY(!tr_item_is_path(*item))) {
            *to++ = LONE_STEP;
            tr_put_number(&out, LONE_STEPS, *item);
        } else if (TR_UNLIKELY(number == first_new)) {
            *to++ = NEW_PATH;
            first_new++;
        } else if (TR_LIKELY(rows[number].rank < SHORT_RANKS)) {
            *to++ = FIRST_RANK + rows[number].rank;
        } else {
            to = put_long_code(to, FIRST_RANK + rows[number].rank);
        }
    }
    tr_bytes_resize(codes, to - (uint8_t *)codes->str);
    return tr_columns_join(&out, SEQUENCE_COLUMNS);
}

/*
 * Each context has a list of its paths, by rank. An entry also tells where the list of its path's
 * next context was when last seen, so that decoding takes one load. A list that grows is copied,
 * so the old place stays right for the ranks that it had.
 */
struct successor {
    uint32_t item : 24;
    uint32_t nnext : 8; /* how many short ranks that list had */
    uint32_t next;      /* its start */
};

TR_STATIC_ASSERT(TR_MAX_PATHS << TR_STEP_KIND_BITS <= 1U << 24);

struct tr_sequence_decoder {
    struct tr_paths *paths;
    struct tr_array *lists; /* struct successor */
    uint32_t nlisted;       /* paths */

    /* Of the chunk in hand. */
    struct tr_columns_in in;
    uint32_t next_new, end_new;
    struct successor lone; /* stands in for an entry, after a lone step */
    tr_step lone_step;
};

struct tr_sequence_decoder *tr_sequence_decoder_new(struct tr_paths *paths)
{
    struct tr_sequence_decoder *d = TR_NEW_ZEROED(struct tr_sequence_decoder, 1);
    d->paths = paths;
    d->lists = TR_ARRAY_NEW(struct successor);
    return d;
}

void tr_sequence_decoder_reset(struct tr_sequence_decoder *d)
{
    tr_array_resize(d->lists, d->nlisted = 0);
}

void tr_sequence_decoder_free(struct tr_sequence_decoder *d)
{
    tr_array_free(d->lists);
    tr_free(d);
}

static struct successor *successor_at(const struct tr_sequence_decoder *d, uint32_t index)
{
    return &TR_ARRAY_AT(d->lists, struct successor, index);
}

static struct successor make_successor(tr_item item, const struct tr_context_state *next)
{
    return (struct successor){ item, MIN(next->npaths, SHORT_RANKS), next->list_start };
}

/* For all the context's paths, of which `nlisted` are in its list so far. */
static void make_room(struct tr_sequence_decoder *d, struct tr_context_state *context,
                      uint32_t nlisted)
{
    uint32_t start = d->lists->len;
    context->list_capacity = MAX(context->npaths, 2 * context->list_capacity);
    tr_array_resize(d->lists, start + context->list_capacity);
    memcpy(successor_at(d, start), successor_at(d, context->list_start),
           nlisted * sizeof(struct successor));
    context->list_start = start;
}

static void list_paths(struct tr_sequence_decoder *d)
{
    uint32_t npaths = d->paths->rows->len;
    for (uint32_t number = d->nlisted; number < npaths; number++) {
        const struct tr_path *path = tr_path_at(d->paths, number);
        struct tr_context_state *context = tr_paths_context(d->paths, path->context);
        if (context->npaths > context->list_capacity)
            make_room(d, context, path->rank);
    }
    for (uint32_t number = d->nlisted; number < npaths; number++) {
        const struct tr_path *path = tr_path_at(d->paths, number);
        uint32_t start = tr_paths_context(d->paths, path->context)->list_start;
        *successor_at(d, start + path->rank) =
            make_successor(tr_item_of_path(number), tr_paths_context(d->paths, path->next_context));
    }
    d->nlisted = npaths;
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
        d->lone_step = tr_get_number(&d->in, LONE_STEPS, UINT32_MAX);
        d->in.malformed |= !tr_step_is_lone(d->lone_step);
        return &d->lone;
    }
    const struct tr_context_state *context = tr_paths_context(
        d->paths, last == &d->lone
                      ? TR_NO_CONTEXT
                      : tr_path_at(d->paths, tr_step_operand(last->item))->next_context);
    *last = make_successor(last->item, context);
    bool is_new = code == NEW_PATH && d->next_new < d->end_new;
    uint32_t rank = is_new ? tr_path_at(d->paths, d->next_new)->rank : code - FIRST_RANK;
    if (rank >= context->npaths) {
        d->in.malformed = true;
        return &d->lone;
    }
    struct successor *found = successor_at(d, context->list_start + rank);
    d->in.malformed |= is_new && found->item != tr_item_of_path(d->next_new++);
    return found;
}

/* The hot loop. Each item waits for the one before, but only for one load. */
static inline const uint8_t *get_short_ranks(struct successor *lists, struct successor **last,
                                             const uint8_t *at, const uint8_t *end, tr_item **to)
{
    struct successor *found = *last;
    for (size_t rank; at < end && (rank = (size_t)*at - FIRST_RANK) < found->nnext; at++) {
        struct successor *ranked = lists + rank;
        __asm__("" : "+r"(ranked)); /* or the compiler adds the rank after that load */
        found = ranked + found->next;
        *(*to)++ = found->item;
    }
    *last = found;
    return at;
}

/* The entry of the next new path, if that is next. It has the right context if it is in the list.
 */
static struct successor *get_new_path(struct tr_sequence_decoder *d, const struct successor *last)
{
    struct tr_column *codes = &d->in.column[CODES];
    if (*codes->at != NEW_PATH || d->next_new == d->end_new)
        return NULL;
    uint32_t rank = tr_path_at(d->paths, d->next_new)->rank;
    if (rank >= last->nnext ||
        successor_at(d, last->next + rank)->item != tr_item_of_path(d->next_new))
        return NULL;
    d->next_new++;
    codes->at++;
    return successor_at(d, last->next + rank);
}

/* Returns the end of the items. */
static tr_item *get_items(struct tr_sequence_decoder *d, tr_item *to)
{
    struct successor *lists = (void *)d->lists->data, *last = &d->lone;
    struct tr_column *codes = &d->in.column[CODES];
    while (!d->in.malformed &&
           (codes->at = get_short_ranks(lists, &last, codes->at, codes->end, &to)) < codes->end) {
        struct successor *new = get_new_path(d, last);
        last = new ? new : get_item(d, last);
        *to++ = last == &d->lone ? d->lone_step : last->item;
    }
    return to;
}

static bool has_later_path(const tr_item *item, const tr_item *end, uint32_t npaths)
{
    for (; item < end; item++)
        if (tr_item_is_path(*item) && tr_step_operand(*item) >= npaths)
            return true;
    return false;
}

const char *tr_sequence_decode(struct tr_sequence_decoder *d, uint32_t first_new, uint32_t end_new,
                               const struct tr_bytes *payload, struct tr_array *items)
{
    list_paths(d);
    d->next_new = first_new;
    d->end_new = end_new;
    d->lone = (struct successor){ 0 };
    tr_columns_split(&d->in, payload, SEQUENCE_COLUMNS);
    size_t nbytes = d->in.column[CODES].end - d->in.column[CODES].at;
    if (nbytes > (size_t)CODE_MAX_NBYTES * TR_MAX_CHUNK_STEPS)
        return "more steps in a chunk than the format's limit";
    uint32_t nold = items->len;
    tr_item *first = &TR_ARRAY_AT(tr_array_resize(items, nold + nbytes + 1), tr_item, nold);
    tr_item *end = get_items(d, first);
    d->in.malformed |= end_new < d->nlisted && has_later_path(first, end, end_new);
    tr_array_resize(items, nold + (end - first));
    return tr_columns_done(&d->in) && d->next_new == end_new ? NULL
                                                             : "a chunk's sequence is malformed";
}
