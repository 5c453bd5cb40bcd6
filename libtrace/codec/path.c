/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Three levels, each tried when the one before misses: the two likeliest steps after the last
 * few, the steps that recently followed the last block, and a literal. The encoder and the decoder
 * run the same code. Every constant here is part of the format.
 */
#include "path.h"

#include <string.h>

#include "libtrace/format/columns.h"
#include "range_coder.h"

#define PREDICTION_BITS 16
#define LIST_BITS 15
#define LIST_LENGTH 15
#define LIST_CLASSES 4
#define HISTORY_SHIFT 11 /* so that 64 bits hold the last six steps */
#define FRAMES 256
#define MULTIPLIER 0x9e3779b97f4a7c15U
#define NO_STEP UINT32_MAX
#define NEW_PREDICTION_PROBABILITY 57344
#define NEW_PREDICTION_AGE 1
#define WIDTH_BITS 5
#define LEARNED_DIGITS 3
#define KINDS (1 << TR_STEP_KIND_BITS)

/* Sets of kinds. Comparisons would be compiled to an indirect jump, which is slower. */
#define PUSHES (1U << TR_STEP_BLOCK_CALL | 1U << TR_STEP_ENTER)
#define POPS (1U << TR_STEP_BLOCK_RETURN | 1U << TR_STEP_LEAVE)
#define AMOUNTS (1U << TR_STEP_GAP | 1U << TR_STEP_REPS)

struct prediction {
    tr_step step[2];
    uint16_t probability[2]; /* of step[0]; of step[1] given that step[0] missed */
    uint8_t age[2];
    uint16_t tag;
};

struct list {
    uint16_t tag, length;
    tr_step steps[LIST_LENGTH]; /* the latest first */
};

/* The probability is kept XORed with one half, so that zeroed memory is a fresh model. */
struct bit_model {
    uint16_t from_even;
    uint8_t age;
};

struct number_model {
    struct bit_model width[1 << WIDTH_BITS];
    struct bit_model digits[1 << WIDTH_BITS][1 << LEARNED_DIGITS];
};

struct context {
    uint64_t history;
    tr_step anchor; /* the step of this frame's last block */
};

struct path_state {
    struct tr_range_coder range;
    struct context context;
    enum tr_step_kind last_kind;
    uint8_t depth; /* wraps, so deep recursion overwrites the oldest frames */
};

struct tr_path {
    struct prediction predictions[1 << PREDICTION_BITS];
    struct list lists[1 << LIST_BITS];
    struct context frames[FRAMES];
    struct bit_model ranks[2][LIST_CLASSES][LIST_LENGTH];
    struct bit_model kinds[KINDS][KINDS];
    struct bit_model is_new_block[2];
    struct number_model new_block, old_block, operands[KINDS];
    uint32_t next_block; /* one past the highest that a literal has named */
    bool decoding;
    struct path_state state;
};

static bool code_bit(struct tr_path *p, struct bit_model *model, bool bit)
{
    uint16_t probability = model->from_even ^ TR_PROBABILITY_EVEN;
    bit = tr_range_code(&p->state.range, p->decoding, probability, bit);
    tr_probability_learn(&probability, &model->age, bit);
    model->from_even = probability ^ TR_PROBABILITY_EVEN;
    return bit;
}

/* The low `nbits` of `value`, highest first, each in the context of those above it. */
static uint32_t code_tree(struct tr_path *p, struct bit_model *tree, unsigned nbits, uint32_t value)
{
    uint32_t node = 1;
    for (unsigned i = nbits; i-- > 0;)
        node = node << 1 | code_bit(p, &tree[node], value >> i & 1);
    return node - (1U << nbits);
}

/* Exp-Golomb: how many binary digits follow the leading 1 of `value` + 1, then those digits. */
static uint32_t code_number(struct tr_path *p, struct number_model *model, uint32_t value)
{
    uint32_t digits = value + 1;
    unsigned width = code_tree(p, model->width, WIDTH_BITS, g_bit_storage(digits) - 1);
    unsigned learned = MIN(width, LEARNED_DIGITS), plain = width - learned;
    uint32_t result = 1U << learned | code_tree(p, model->digits[width], learned, digits >> plain);
    while (plain-- > 0)
        result = result << 1 | tr_range_code(&p->state.range, p->decoding, TR_PROBABILITY_EVEN,
                                             digits >> plain & 1);
    return result - 1;
}

/* Blocks are numbered as they first execute, so one is mostly the next new one or a neighbour. */
static uint32_t code_block(struct tr_path *p, uint32_t block)
{
    uint32_t last = tr_step_operand(p->state.context.anchor);
    if (code_bit(p, &p->is_new_block[last + 1 == p->next_block], block >= p->next_block)) {
        block = p->next_block + code_number(p, &p->new_block, block - p->next_block);
        p->next_block = block + 1;
        return block;
    }
    return last + tr_unzigzag(code_number(p, &p->old_block, tr_zigzag((uint64_t)block - last)));
}

static tr_step code_literal(struct tr_path *p, tr_step step)
{
    uint32_t operand = tr_step_operand(step);
    uint32_t kind = code_tree(p, p->kinds[p->state.last_kind], TR_STEP_KIND_BITS, step);
    if (kind <= TR_STEP_BLOCK_RETURN)
        return tr_step_make(kind, code_block(p, operand));
    return tr_step_make(kind, code_number(p, &p->operands[kind], operand));
}

/* A tag is odd, so it never matches zeroed memory. */
TR_ALWAYS_INLINE uint16_t tag_of(uint64_t hash)
{
    return (uint16_t)(hash >> 32) | 1;
}

static struct list *find_list(struct tr_path *p)
{
    uint64_t key = (uint64_t)p->state.context.anchor << TR_STEP_KIND_BITS | p->state.last_kind;
    uint64_t hash = key * MULTIPLIER;
    struct list *list = &p->lists[hash >> (64 - LIST_BITS)];
    if (list->tag != tag_of(hash)) {
        list->tag = tag_of(hash);
        list->length = 0;
    }
    return list;
}

/* `missed` is the prediction whose steps are ruled out, or NULL. */
static tr_step code_listed(struct tr_path *p, const struct prediction *missed, tr_step step)
{
    struct list *list = find_list(p);
    struct bit_model *ranks = p->ranks[missed != NULL][g_bit_storage(list->length) - 1];
    unsigned at = 0;
    for (; at < list->length; at++) {
        tr_step listed = list->steps[at];
        if (missed && (listed == missed->step[0] || listed == missed->step[1]))
            continue;
        if (code_bit(p, ranks++, step == listed))
            break;
    }
    step = at < list->length ? list->steps[at] : code_literal(p, step);
    if (at == LIST_LENGTH)
        at--;
    else if (at == list->length)
        list->length++;
    memmove(list->steps + 1, list->steps, at * sizeof step);
    list->steps[0] = step;
    return step;
}

static bool code_guess(struct tr_path *p, struct prediction *guesses, int which, tr_step step)
{
    bool hit = tr_range_code(&p->state.range, p->decoding, guesses->probability[which],
                             step == guesses->step[which]);
    tr_probability_learn(&guesses->probability[which], &guesses->age[which], hit);
    return hit;
}

/* Swaps the guesses, keeping their overall probabilities, once the second is twice as likely. */
static void reorder_guesses(struct prediction *guesses)
{
    uint32_t first = guesses->probability[0],
             second = (65536 - first) * guesses->probability[1] >> 16;
    if (second <= 2 * first)
        return;
    tr_step demoted = guesses->step[0];
    guesses->step[0] = guesses->step[1];
    guesses->step[1] = demoted;
    guesses->probability[0] = second;
    guesses->probability[1] = MIN((first << 16) / (65536 - second), TR_PROBABILITY_MAX);
}

static tr_step code_after_miss(struct tr_path *p, struct prediction *guesses, tr_step step)
{
    if (guesses->step[1] != NO_STEP && code_guess(p, guesses, 1, step)) {
        step = guesses->step[1];
        reorder_guesses(guesses);
        return step;
    }
    guesses->step[1] = code_listed(p, guesses, step);
    return guesses->step[1];
}

static tr_step code_in_new_prediction(struct tr_path *p, struct prediction *guesses, uint16_t tag,
                                      tr_step step)
{
    step = code_listed(p, NULL, step);
    *guesses =
        (struct prediction){ .step = { step, NO_STEP },
                             .probability = { NEW_PREDICTION_PROBABILITY, TR_PROBABILITY_EVEN },
                             .age = { NEW_PREDICTION_AGE, NEW_PREDICTION_AGE },
                             .tag = tag };
    return step;
}

TR_ALWAYS_INLINE void remember(struct path_state *s, tr_step step)
{
    s->context.history = (s->context.history << HISTORY_SHIFT) + (step + 1ULL) * MULTIPLIER;
}

/* After a return the caller's history comes back, and with it the block to return to. */
TR_ALWAYS_INLINE void advance(struct tr_path *p, struct path_state *s, tr_step step)
{
    enum tr_step_kind kind = tr_step_kind(step);
    s->last_kind = kind;
    if (G_LIKELY(kind <= TR_STEP_BLOCK_TAKEN)) {
        s->context.anchor = step;
        remember(s, step);
    } else if (1U << kind & PUSHES) {
        s->context.anchor = kind == TR_STEP_BLOCK_CALL ? step : s->context.anchor;
        remember(s, step);
        p->frames[s->depth++] = s->context;
    } else if (1U << kind & POPS) {
        s->depth -= kind == TR_STEP_LEAVE ? tr_step_operand(step) : 1;
        s->context = p->frames[s->depth];
        remember(s, step);
    } else {
        /* Amounts vary too much to tell what follows. */
        remember(s, 1U << kind & AMOUNTS ? kind : step);
    }
}

TR_ALWAYS_INLINE struct prediction *prediction_of(struct tr_path *p, uint64_t history)
{
    return &p->predictions[history >> (64 - PREDICTION_BITS)];
}

static tr_step code_step(struct tr_path *p, tr_step step)
{
    struct prediction *guesses = prediction_of(p, p->state.context.history);
    uint16_t tag = tag_of(p->state.context.history);
    if (guesses->tag != tag)
        step = code_in_new_prediction(p, guesses, tag, step);
    else if (code_guess(p, guesses, 0, step))
        step = guesses->step[0];
    else
        step = code_after_miss(p, guesses, step);
    advance(p, &p->state, step);
    return step;
}

/*
 * What code_step() does, for as long as first guesses hit and no byte moves. It calls nothing and
 * so keeps to registers. It reads `in` to encode or writes `out` to decode, and returns how many.
 */
TR_ALWAYS_INLINE size_t code_hits(struct tr_path *p, bool decoding, const tr_step *in, tr_step *out,
                                  size_t nsteps)
{
    struct path_state s = p->state;
    size_t i = 0;
    for (; i < nsteps; i++) {
        struct prediction *guesses = prediction_of(p, s.context.history);
        uint32_t split = tr_range_split(&s.range, guesses->probability[0]);
        tr_step step = decoding ? guesses->step[0] : in[i];
        if (guesses->tag != tag_of(s.context.history) ||
            (decoding ? s.range.code > split : step != guesses->step[0]) ||
            tr_range_has_settled_byte(s.range.low, split))
            break;
        s.range.high = split;
        tr_probability_learn(&guesses->probability[0], &guesses->age[0], true);
        advance(p, &s, step);
        if (decoding)
            out[i] = step;
    }
    p->state.range.high = s.range.high;
    p->state.context = s.context;
    p->state.last_kind = s.last_kind;
    p->state.depth = s.depth;
    return i;
}

__attribute__((noinline)) static size_t encode_hits(struct tr_path *p, const tr_step *steps,
                                                    size_t nsteps)
{
    return code_hits(p, false, steps, NULL, nsteps);
}

__attribute__((noinline)) static size_t decode_hits(struct tr_path *p, tr_step *steps,
                                                    size_t nsteps)
{
    return code_hits(p, true, NULL, steps, nsteps);
}

struct tr_path *tr_path_new(void)
{
    return g_new(struct tr_path, 1);
}

void tr_path_free(struct tr_path *path)
{
    g_free(path);
}

static void start(struct tr_path *path, GString *bytes, bool decoding)
{
    memset(path, 0, sizeof *path);
    path->decoding = decoding;
    path->state.range = (struct tr_range_coder){ .high = UINT32_MAX, .bytes = bytes };
}

void tr_path_start_encoding(struct tr_path *path, GString *bytes)
{
    start(path, g_string_truncate(bytes, 0), false);
}

void tr_path_encode(struct tr_path *path, const tr_step *steps, size_t nsteps)
{
    for (size_t i = 0; (i += encode_hits(path, steps + i, nsteps - i)) < nsteps; i++)
        code_step(path, steps[i]);
}

void tr_path_finish_encoding(struct tr_path *path)
{
    for (int shift = 24; shift >= 0; shift -= 8)
        g_string_append_c(path->state.range.bytes, (char)(path->state.range.low >> shift));
}

void tr_path_start_decoding(struct tr_path *path, GString *bytes)
{
    start(path, bytes, true);
    for (int i = 0; i < 4; i++)
        tr_range_read_byte(&path->state.range);
}

bool tr_path_decode(struct tr_path *path, tr_step *steps, size_t nsteps)
{
    for (size_t i = 0; (i += decode_hits(path, steps + i, nsteps - i)) < nsteps; i++)
        steps[i] = code_step(path, 0);
    return path->state.range.nread <= path->state.range.bytes->len;
}

bool tr_path_finish_decoding(const struct tr_path *path)
{
    return path->state.range.nread == path->state.range.bytes->len;
}
