/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Few paths follow any one context, so a path is stored as its rank among those: mostly one byte,
 * in which deflate then finds what repeats.
 */
#include "path_coder.h"

#include "libtrace/format/columns.h"
#include "libtrace/format/format.h"

enum definition_column { SHAPE, CONTEXT, MISSES, BLOCK_STEPS, OTHER_STEPS, DEFINITION_COLUMNS };
enum sequence_column { CODES, LONE_STEPS, SEQUENCE_COLUMNS };
enum code { LONE_STEP, NEW_PATH, FIRST_RANK, LONG_CODE = 0xf0 };

#define LONG_CODE_MAX_NBYTES 3
#define HAS_OWN_CONTEXT 8 /* in a shape, above the number of steps less 1 */

/* Blocks are numbered as they first run, so a step's is mostly near its context's. */
static uint32_t block_of(tr_step context)
{
    return tr_step_kind(context) <= TR_STEP_GAP ? tr_step_operand(context) : 0;
}

static void put_step(struct tr_columns_out *out, tr_step context, tr_step step)
{
    uint64_t distance = tr_zigzag((uint64_t)tr_step_operand(step) - block_of(context));
    if (tr_step_is_block(step)) {
        tr_put_number(out, BLOCK_STEPS, 1 + (distance << 2 | tr_step_kind(step)));
    } else {
        tr_put_number(out, BLOCK_STEPS, 0);
        tr_put_number(out, OTHER_STEPS, step);
    }
}

static tr_step get_step(struct tr_columns_in *in, tr_step context)
{
    uint64_t number = tr_get_number(in, BLOCK_STEPS, (uint64_t)TR_MAX_BLOCKS << 3);
    if (!number--)
        return tr_get_number(in, OTHER_STEPS, UINT32_MAX);
    return tr_step_make(number & 3, block_of(context) + tr_unzigzag(number >> 2));
}

static void put_path(struct tr_columns_out *out, struct tr_paths *paths, const struct tr_path *path,
                     tr_step expected_context)
{
    tr_step context = path->context;
    uint8_t misses = 0;
    tr_put_number(out, SHAPE, path->nsteps - 1 + (context != expected_context) * HAS_OWN_CONTEXT);
    if (context != expected_context)
        tr_put_delta(out, CONTEXT, tr_context_index(context));
    for (unsigned i = 0; i < path->nsteps; context = tr_context_after(context, path->steps[i++])) {
        tr_step *guess = &tr_paths_context(paths, context)->guess;
        if (*guess == path->steps[i])
            continue;
        misses |= 1U << i;
        put_step(out, context, *guess = path->steps[i]);
    }
    tr_put_bytes(out, MISSES, &misses, 1);
}

GString *tr_path_encode_definitions(struct tr_paths *paths, uint32_t first)
{
    struct tr_columns_out out = { 0 };
    tr_step context = TR_NO_CONTEXT;
    for (uint32_t number = first; number < paths->rows->len; number++) {
        put_path(&out, paths, tr_path_at(paths, number), context);
        context = tr_path_at(paths, number)->next_context;
    }
    return tr_columns_join(&out, DEFINITION_COLUMNS);
}

static const char *get_path(struct tr_columns_in *in, struct tr_paths *paths, tr_step *context)
{
    tr_step steps[TR_PATH_MAX_STEPS];
    uint8_t shape = tr_get_number(in, SHAPE, 2 * HAS_OWN_CONTEXT - 1), misses;
    unsigned nsteps = shape % HAS_OWN_CONTEXT + 1;
    if (shape & HAS_OWN_CONTEXT)
        *context =
            tr_context_of_index(tr_get_delta(in, CONTEXT, tr_context_limit(paths->tables) - 1));
    tr_step first_context = *context;
    tr_get_bytes(in, MISSES, &misses, 1);
    in->malformed |= misses >> nsteps != 0;
    memset(steps, 0xff, sizeof steps);
    for (unsigned i = 0; i < nsteps; *context = tr_context_after(*context, steps[i++])) {
        tr_step *guess = &tr_paths_context(paths, *context)->guess;
        steps[i] = *guess = misses >> i & 1 ? get_step(in, *context) : *guess;
        const char *cause =
            in->malformed ? "malformed paths" : tr_paths_check_step(paths, steps[i]);
        if (cause)
            return cause;
    }
    return tr_paths_add(paths, first_context, steps);
}

const char *tr_path_decode_definitions(struct tr_paths *paths, const GString *payload)
{
    struct tr_columns_in in;
    tr_step context = TR_NO_CONTEXT;
    tr_columns_split(&in, payload, DEFINITION_COLUMNS);
    while (tr_columns_more(&in, SHAPE)) {
        if (paths->rows->len == TR_MAX_PATHS)
            return "more paths than the format's limit";
        const char *cause = get_path(&in, paths, &context);
        if (cause)
            return cause;
    }
    return tr_columns_done(&in) ? NULL : "malformed paths";
}

/* A long code's first byte has its top four bits; the last of those values adds a third byte. */
static inline uint8_t *put_code(uint8_t *to, uint32_t code)
{
    const uint32_t nmiddling = (UINT8_MAX - LONG_CODE) << 8;
    if (G_LIKELY(code < LONG_CODE)) {
        *to++ = code;
    } else if ((code -= LONG_CODE) < nmiddling) {
        *to++ = LONG_CODE + (code >> 8);
        *to++ = code;
    } else {
        tr_store_u32(to, (code - nmiddling) << 8 | UINT8_MAX);
        to += 4;
    }
    return to;
}

GString *tr_path_encode_sequence(const struct tr_paths *paths, uint32_t first_new,
                                 const tr_item *items, size_t nitems)
{
    struct tr_columns_out out = { 0 };
    GString *codes = out.column[CODES] = g_string_sized_new(4 * nitems);
    const struct tr_path *rows = (const void *)paths->rows->data;
    uint8_t *to = (uint8_t *)codes->str;
    for (const tr_item *item = items; item < items + nitems; item++) {
        if (G_UNLIKELY(!tr_item_is_path(*item))) {
            *to++ = LONE_STEP;
            tr_put_number(&out, LONE_STEPS, *item);
        } else if (G_UNLIKELY(tr_step_operand(*item) == first_new)) {
            *to++ = NEW_PATH;
            first_new++;
        } else {
            to = put_code(to, FIRST_RANK + rows[tr_step_operand(*item)].rank);
        }
    }
    g_string_set_size(codes, to - (uint8_t *)codes->str);
    return tr_columns_join(&out, SEQUENCE_COLUMNS);
}

/* Where a context's paths lie among all. */
struct span {
    uint32_t first, length;
};

/* A path has the span of its next context beside it, so that decoding it takes one load. */
struct successor {
    tr_item item;
    struct span next;
};

struct tr_successors {
    GArray *all;      /* struct successor, by context and then rank */
    GArray *firsts;   /* uint32_t, by context: where its span starts */
    uint32_t nlisted; /* paths in `all`, or TR_NONE */
};

struct tr_successors *tr_successors_new(void)
{
    struct tr_successors successors = { g_array_new(FALSE, FALSE, sizeof(struct successor)),
                                        g_array_new(FALSE, FALSE, sizeof(uint32_t)), TR_NONE };
    return g_memdup2(&successors, sizeof successors);
}

void tr_successors_free(struct tr_successors *s)
{
    g_array_unref(s->firsts);
    g_array_unref(s->all);
    g_free(s);
}

void tr_successors_forget(struct tr_successors *s)
{
    s->nlisted = TR_NONE;
}

static struct span span_of(const struct tr_successors *s, tr_step context)
{
    const uint32_t *first = &g_array_index(s->firsts, uint32_t, tr_context_index(context));
    return (struct span){ first[0], first[1] - first[0] };
}

static void list_successors(struct tr_successors *s, const struct tr_paths *paths)
{
    uint32_t ncontexts = tr_context_limit(paths->tables);
    uint32_t *firsts = (void *)g_array_set_size(s->firsts, ncontexts + 1)->data;
    const struct tr_context_state *contexts = (const void *)paths->contexts->data;
    firsts[0] = 0;
    for (uint32_t i = 0; i < ncontexts; i++)
        firsts[i + 1] = firsts[i] + (i < paths->contexts->len ? contexts[i].npaths : 0);
    s->nlisted = paths->rows->len;
    struct successor *all = (void *)g_array_set_size(s->all, s->nlisted)->data;
    for (uint32_t number = 0; number < s->nlisted; number++) {
        const struct tr_path *path = tr_path_at(paths, number);
        all[firsts[tr_context_index(path->context)] + path->rank] =
            (struct successor){ tr_item_of_path(number), span_of(s, path->next_context) };
    }
}

struct sequence_reader {
    const struct tr_successors *successors;
    const struct tr_paths *paths;
    struct tr_columns_in in;
    uint32_t next_new;
};

/* Any code, or a malformed one. */
static struct successor get_item(struct sequence_reader *r, struct span span)
{
    uint8_t bytes[4] = { 0 };
    tr_get_bytes(&r->in, CODES, bytes, 1);
    uint32_t code = bytes[0];
    if (code == LONE_STEP) {
        tr_step step = tr_get_number(&r->in, LONE_STEPS, UINT32_MAX);
        r->in.malformed |= !tr_step_is_lone(step);
        return (struct successor){ step, span_of(r->successors, TR_NO_CONTEXT) };
    }
    if (code >= LONG_CODE) {
        tr_get_bytes(&r->in, CODES, bytes, code == UINT8_MAX ? LONG_CODE_MAX_NBYTES : 1);
        code = LONG_CODE + ((code - LONG_CODE) << 8) + tr_load_u32(bytes);
    }
    bool is_new = code == NEW_PATH && r->next_new < r->paths->rows->len;
    uint32_t rank = is_new ? tr_path_at(r->paths, r->next_new)->rank : code - FIRST_RANK;
    struct successor found = { 0 };
    if (rank < span.length)
        found = g_array_index(r->successors->all, struct successor, span.first + rank);
    r->in.malformed |=
        rank >= span.length || (is_new && found.item != tr_item_of_path(r->next_new++));
    return found;
}

const char *tr_path_decode_sequence(struct tr_successors *successors, const struct tr_paths *paths,
                                    uint32_t first_new, const GString *payload, GArray *items)
{
    struct sequence_reader r = { successors, paths, .next_new = first_new };
    if (successors->nlisted != paths->rows->len)
        list_successors(successors, paths);
    tr_columns_split(&r.in, payload, SEQUENCE_COLUMNS);
    const uint8_t *at = r.in.column[CODES].at, *end = r.in.column[CODES].end;
    if ((size_t)(end - at) > 4 * (size_t)TR_MAX_CHUNK_STEPS)
        return "more steps in a chunk than the format's limit";

    const struct successor *all = (const void *)successors->all->data;
    tr_item *first = (void *)g_array_set_size(items, end - at)->data, *to = first;
    for (struct span span = span_of(successors, TR_NO_CONTEXT); at < end;) {
        struct successor found;
        uint32_t rank = (uint32_t)*at - FIRST_RANK;
        if (G_LIKELY(rank < span.length && rank < LONG_CODE - FIRST_RANK)) {
            found = all[span.first + rank];
            at++;
        } else {
            r.in.column[CODES].at = at;
            found = get_item(&r, span);
            at = r.in.malformed ? end : r.in.column[CODES].at;
        }
        *to++ = found.item;
        span = found.next;
    }
    r.in.column[CODES].at = end;
    g_array_set_size(items, to - first);
    return tr_columns_done(&r.in) && r.next_new == paths->rows->len
               ? NULL
               : "a chunk's sequence is malformed";
}
