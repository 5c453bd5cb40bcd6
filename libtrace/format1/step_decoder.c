/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * A binary range coder under three levels of prediction, each tried when the one before misses: the
 * two likeliest steps after the last few, the steps that recently followed the last block, and a
 * literal. Every constant here is part of the format: see docs/trace-format-1.md.
 */
#include "step_decoder.h"

#include <string.h>

#include "libtrace/format/columns.h"

#define PREDICTION_BITS 16
#define LIST_BITS 15
#define LIST_LENGTH 15
#define LIST_CLASSES 4
#define HISTORY_SHIFT 11 /* so that 64 bits hold the last six steps */
#define FRAMES 256
#define MULTIPLIER 0x9e3779b97f4a7c15U
#define NO_STEP UINT32_MAX
#define PROBABILITY_EVEN 32768
#define PROBABILITY_MAX 65535
#define PROBABILITY_MAX_AGE 63
#define NEW_PREDICTION_PROBABILITY 57344
#define WIDTH_BITS 5
#define LEARNED_DIGITS 3
#define KINDS (1 << TR_STEP_KIND_BITS)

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

struct history {
    uint64_t hash;
    tr_step anchor; /* the step of this frame's last block */
};

struct tr_step_decoder {
    const struct tr_bytes *bytes;
    size_t nread; /* passes the length of `bytes` when they run out */
    uint32_t low, high, code;
    struct history history;
    enum tr_step_kind last_kind;
    uint8_t depth;       /* wraps, so deep recursion overwrites the oldest frames */
    uint32_t next_block; /* one past the highest that a literal has named */
    struct prediction predictions[1 << PREDICTION_BITS];
    struct list lists[1 << LIST_BITS];
    struct history frames[FRAMES];
    struct bit_model ranks[2][LIST_CLASSES][LIST_LENGTH];
    struct bit_model kinds[KINDS][KINDS];
    struct bit_model is_new_block[2];
    struct number_model new_block, old_block, operands[KINDS];
};

static inline void read_byte(struct tr_step_decoder *d)
{
    d->code = d->code << 8 | (d->nread < d->bytes->len ? (uint8_t)d->bytes->str[d->nread] : 0);
    d->nread++;
}

/* `probability` is that of a true bit, in 65536ths. */
static inline bool read_bit(struct tr_step_decoder *d, uint32_t probability)
{
    uint32_t split = d->low + (uint32_t)((uint64_t)(d->high - d->low) * probability >> 16);
    bool bit = d->code <= split;
    if (bit)
        d->high = split;
    else
        d->low = split + 1;
    for (; (d->low ^ d->high) < 1U << 24; read_byte(d)) {
        d->low <<= 8;
        d->high = d->high << 8 | 0xff;
    }
    return bit;
}

static inline bool read_and_learn(struct tr_step_decoder *d, uint16_t *probability, uint8_t *age)
{
    bool bit = read_bit(d, *probability);
    if (TR_LIKELY(bit && *probability == PROBABILITY_MAX))
        return bit;
    unsigned shift = 32 - __builtin_clz(*age + 1U), round_up = (1U << shift) - 1;
    if (bit)
        *probability += (PROBABILITY_MAX - *probability + round_up) >> shift;
    else
        *probability -= (*probability - 1U + round_up) >> shift;
    *age += *age < PROBABILITY_MAX_AGE;
    return bit;
}

static bool read_modelled(struct tr_step_decoder *d, struct bit_model *model)
{
    uint16_t probability = model->from_even ^ PROBABILITY_EVEN;
    bool bit = read_and_learn(d, &probability, &model->age);
    model->from_even = probability ^ PROBABILITY_EVEN;
    return bit;
}

/* Highest bit first, each in the context of those above it. */
static uint32_t read_tree(struct tr_step_decoder *d, struct bit_model *tree, unsigned nbits)
{
    uint32_t node = 1;
    for (unsigned i = 0; i < nbits; i++)
        node = node << 1 | read_modelled(d, &tree[node]);
    return node - (1U << nbits);
}

/* Exp-Golomb: how many binary digits follow the leading 1 of the value + 1, then those digits. */
static uint32_t read_number(struct tr_step_decoder *d, struct number_model *model)
{
    unsigned width = read_tree(d, model->width, WIDTH_BITS), learned = MIN(width, LEARNED_DIGITS);
    uint32_t result = 1U << learned | read_tree(d, model->digits[width], learned);
    for (unsigned i = learned; i < width; i++)
        result = result << 1 | read_bit(d, PROBABILITY_EVEN);
    return result - 1;
}

static tr_step read_literal(struct tr_step_decoder *d)
{
    uint32_t kind = read_tree(d, d->kinds[d->last_kind], TR_STEP_KIND_BITS);
    uint32_t last = tr_step_operand(d->history.anchor);
    if (kind > TR_STEP_BLOCK_RETURN)
        return tr_step_make(kind, read_number(d, &d->operands[kind]));
    if (!read_modelled(d, &d->is_new_block[last + 1 == d->next_block]))
        return tr_step_make(kind, last + tr_unzigzag(read_number(d, &d->old_block)));
    d->next_block += read_number(d, &d->new_block) + 1;
    return tr_step_make(kind, d->next_block - 1);
}

/* A tag is odd, so it never matches zeroed memory. */
static inline uint16_t tag_of(uint64_t hash)
{
    return (uint16_t)(hash >> 32) | 1;
}

/* `missed` is the prediction whose steps are ruled out, or NULL. */
static tr_step read_listed(struct tr_step_decoder *d, const struct prediction *missed)
{
    uint64_t hash = ((uint64_t)d->history.anchor << TR_STEP_KIND_BITS | d->last_kind) * MULTIPLIER;
    struct list *list = &d->lists[hash >> (64 - LIST_BITS)];
    list->length = list->tag == tag_of(hash) ? list->length : 0;
    list->tag = tag_of(hash);
    struct bit_model *ranks = d->ranks[missed != NULL][31 - __builtin_clz(list->length | 1)];
    unsigned at = 0;
    for (; at < list->length; at++) {
        tr_step listed = list->steps[at];
        bool is_ruled_out = missed && (listed == missed->step[0] || listed == missed->step[1]);
        if (!is_ruled_out && read_modelled(d, ranks++))
            break;
    }
    tr_step step = at < list->length ? list->steps[at] : read_literal(d);
    if (at == LIST_LENGTH)
        at--;
    else if (at == list->length)
        list->length++;
    memmove(list->steps + 1, list->steps, at * sizeof step);
    return list->steps[0] = step;
}

/* The guesses change places, keeping their overall odds, once the second is twice as likely. */
static tr_step read_after_miss(struct tr_step_decoder *d, struct prediction *guesses)
{
    tr_step step = guesses->step[1];
    if (step == NO_STEP || !read_and_learn(d, &guesses->probability[1], &guesses->age[1]))
        return guesses->step[1] = read_listed(d, guesses);
    uint32_t first = guesses->probability[0];
    uint32_t second = (65536 - first) * guesses->probability[1] >> 16;
    if (second > 2 * first) {
        guesses->step[1] = guesses->step[0];
        guesses->step[0] = step;
        guesses->probability[0] = second;
        guesses->probability[1] = MIN((first << 16) / (65536 - second), PROBABILITY_MAX);
    }
    return step;
}

static inline tr_step read_step(struct tr_step_decoder *d)
{
    struct prediction *guesses = &d->predictions[d->history.hash >> (64 - PREDICTION_BITS)];
    uint16_t tag = tag_of(d->history.hash);
    if (TR_UNLIKELY(guesses->tag != tag))
        *guesses = (struct prediction){ { read_listed(d, NULL), NO_STEP },
                                        { NEW_PREDICTION_PROBABILITY, PROBABILITY_EVEN },
                                        { 1, 1 },
                                        tag };
    else if (!read_and_learn(d, &guesses->probability[0], &guesses->age[0]))
        return read_after_miss(d, guesses);
    return guesses->step[0];
}

/* After a return the caller's history comes back, and with it the block to return to. */
static inline void remember(struct tr_step_decoder *d, tr_step step)
{
    enum tr_step_kind kind = d->last_kind = tr_step_kind(step);
    if (kind <= TR_STEP_BLOCK_CALL) {
        d->history.anchor = step;
    } else if (kind == TR_STEP_BLOCK_RETURN || kind == TR_STEP_LEAVE) {
        d->depth -= kind == TR_STEP_LEAVE ? tr_step_operand(step) : 1;
        d->history = d->frames[d->depth];
    } else if (kind == TR_STEP_GAP || kind == TR_STEP_REPS) {
        step = kind;
    }
    d->history.hash = (d->history.hash << HISTORY_SHIFT) + (step + 1ULL) * MULTIPLIER;
    if (kind == TR_STEP_BLOCK_CALL || kind == TR_STEP_ENTER)
        d->frames[d->depth++] = d->history;
}

struct tr_step_decoder *tr_step_decoder_new(const struct tr_bytes *bytes)
{
    struct tr_step_decoder *d = TR_NEW_ZEROED(struct tr_step_decoder, 1);
    d->bytes = bytes;
    d->high = UINT32_MAX;
    for (int i = 0; i < 4; i++)
        read_byte(d);
    return d;
}

const char *tr_step_decoder_read(struct tr_step_decoder *d, tr_step *steps, size_t nsteps)
{
    bool is_known = true;
    for (size_t i = 0; i < nsteps; i++) {
        remember(d, steps[i] = read_step(d));
        is_known &= d->last_kind <= TR_STEP_MARK;
    }
    if (d->nread > d->bytes->len)
        return "a chunk's steps are cut short";
    return is_known ? NULL : "a step is of an unknown kind";
}

bool tr_step_decoder_is_done(const struct tr_step_decoder *d)
{
    return d->nread == d->bytes->len;
}
