/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * A run mostly makes the same kinds of access as the last time, which takes one bit, and each
 * address is mostly one of four guesses. What is not predicted goes into plain columns, as coding
 * it bit by bit would slow the recording. Every constant here is part of the format.
 */
#include "access_coder.h"

#include <string.h>

#include "columns.h"
#include "range_coder.h"

#define SITE_BITS 15
#define SITE_SPREAD 0x2f31 /* between the sites of one instruction */
#define AREA_SHIFT 28
#define AREA_BITS 6
#define MULTIPLIER 0x9e3779b97f4a7c15U
#define SELECTOR_BITS 3
#define WHOLE_ADDRESS 6 /* a selector; the lower ones are 2 * alignment + base */

enum column { BITS, LITERALS, FORMS, COLUMNS };
enum guess { STRIDE, OFFSET, DELTA, SAME, GUESSES };
enum { FORM_KIND = 3, FORM_REPEATS = 4, FORM_DESCENDS = 8, FORM_SIZE_SHIFT = 4 };

static const unsigned alignments[] = { 0, 2, 3 };

/* The chance is kept as its distance from even, so that zeroed memory is a fresh model. */
struct odds {
    uint16_t lean;
    uint8_t age;
};

/* One access of one instruction. */
struct site {
    uint64_t vaddr; /* the last */
    /* What each guess adds to its base. DELTA is the distance from the address before the last,
     * STRIDE the last one that came twice running, and SAME is 0. OFFSET's base is the previous
     * access to the same area, by any instruction. */
    uint64_t addends[GUESSES];
    uint64_t count;
    struct odds hit;
    uint8_t guess;   /* the one to try first */
    uint64_t unused; /* fills a cache line, so that finding a site is a shift */
};

/* All of an access but its address and count. */
struct form {
    uint32_t bits;
    uint16_t site;
    uint8_t insn;
};

struct run_forms {
    uint32_t first;
    uint16_t length, capacity;
    struct odds same;
};

struct model {
    struct site sites[1 << SITE_BITS];
    uint64_t
        latest[1 << AREA_BITS]; /* so that the heap's accesses leave the stack's offsets alone */
    struct odds others[GUESSES][GUESSES], same_count;
};

struct tr_access_coder {
    const struct tr_tables *tables;
    GArray *runs;  /* struct run_forms */
    GArray *forms; /* struct form */
    GString *bits;
    struct tr_range_coder range;
    struct tr_columns_out out;
    struct tr_columns_in in;
    struct model model;
};

TR_ALWAYS_INLINE bool code_bit(struct tr_range_coder *range, bool decoding, struct odds *odds,
                               bool bit)
{
    uint16_t chance = odds->lean ^ TR_CHANCE_EVEN;
    bit = tr_range_code(range, decoding, chance, bit);
    tr_chance_learn(&chance, &odds->age, bit);
    odds->lean = chance ^ TR_CHANCE_EVEN;
    return bit;
}

TR_ALWAYS_INLINE uint64_t *latest_near(struct tr_access_coder *c, uint64_t vaddr)
{
    return &c->model.latest[(vaddr >> AREA_SHIFT) * MULTIPLIER >> (64 - AREA_BITS)];
}

static void put_literal(struct tr_access_coder *c, const uint64_t bases[2], uint64_t vaddr)
{
    unsigned base = tr_zigzag(vaddr - bases[1]) < tr_zigzag(vaddr - bases[0]);
    uint64_t distance = vaddr - bases[base];
    unsigned alignment = !(distance & 3) + !(distance & 7);
    uint64_t number = tr_zigzag((int64_t)distance >> alignments[alignment]);
    if (number >> (64 - SELECTOR_BITS)) {
        tr_put_number(&c->out, LITERALS, WHOLE_ADDRESS);
        tr_put_number(&c->out, LITERALS, vaddr);
    } else {
        tr_put_number(&c->out, LITERALS, number << SELECTOR_BITS | alignment << 1 | base);
    }
}

static uint64_t get_literal(struct tr_access_coder *c, const uint64_t bases[2])
{
    uint64_t number = tr_get_number(&c->in, LITERALS, UINT64_MAX);
    unsigned selector = number & ((1U << SELECTOR_BITS) - 1);
    if (selector < WHOLE_ADDRESS)
        return bases[selector & 1] +
               (tr_unzigzag(number >> SELECTOR_BITS) << alignments[selector >> 1]);
    c->in.malformed |= number != WHOLE_ADDRESS;
    return tr_get_number(&c->in, LITERALS, UINT64_MAX);
}

/* A guess that equals one that has already missed is passed over. */
TR_ALWAYS_INLINE uint64_t code_after_miss(struct tr_access_coder *c, struct tr_range_coder *range,
                                          bool decoding, struct site *site, uint64_t missed,
                                          uint64_t vaddr)
{
    const uint64_t bases[2] = { site->vaddr, *latest_near(c, site->vaddr) };
    uint64_t guesses[GUESSES];
#pragma GCC unroll 4
    for (unsigned i = 0; i < GUESSES; i++) {
        guesses[i] = bases[i == OFFSET] + site->addends[i];
        bool is_new = guesses[i] != missed;
        for (unsigned before = 0; before < i; before++)
            is_new &= guesses[i] != guesses[before];
        if (is_new &&
            code_bit(range, decoding, &c->model.others[site->guess][i], vaddr == guesses[i])) {
            site->guess = i;
            return guesses[i];
        }
    }
    if (decoding)
        return get_literal(c, bases);
    put_literal(c, bases, vaddr);
    return vaddr;
}

TR_ALWAYS_INLINE uint64_t code_address(struct tr_access_coder *c, struct tr_range_coder *range,
                                       bool decoding, struct site *site, uint64_t vaddr)
{
    uint64_t last = site->vaddr, previous = *latest_near(c, last);
    uint64_t guess = (site->guess == OFFSET ? previous : last) + site->addends[site->guess];
    if (code_bit(range, decoding, &site->hit, vaddr == guess))
        vaddr = decoding ? guess : vaddr;
    else
        vaddr = code_after_miss(c, range, decoding, site, guess, vaddr);

    uint64_t *latest = latest_near(c, vaddr);
    uint64_t delta = vaddr - last, stride = site->addends[STRIDE];
    site->addends[STRIDE] = delta == site->addends[DELTA] ? delta : stride;
    site->addends[DELTA] = delta;
    site->addends[OFFSET] = vaddr - *latest;
    return site->vaddr = *latest = vaddr;
}

TR_ALWAYS_INLINE uint64_t code_count(struct tr_access_coder *c, struct tr_range_coder *range,
                                     bool decoding, struct site *site, uint64_t count)
{
    if (code_bit(range, decoding, &c->model.same_count, count == site->count))
        count = site->count;
    else if (decoding)
        count = tr_get_number(&c->in, LITERALS, UINT64_MAX);
    else
        tr_put_number(&c->out, LITERALS, count);
    return site->count = count;
}

TR_ALWAYS_INLINE uint32_t form_bits(const struct tr_access *access)
{
    return (uint32_t)access->nbytes << FORM_SIZE_SHIFT | access->descends * FORM_DESCENDS |
           (access->count != 1) * FORM_REPEATS | access->kind;
}

TR_ALWAYS_INLINE struct form *forms_of(const struct tr_access_coder *c, const struct run_forms *run)
{
    return &g_array_index(c->forms, struct form, run->first);
}

static void resize_forms(struct tr_access_coder *c, struct run_forms *run, unsigned length)
{
    if (length > run->capacity) {
        run->capacity = MAX(length, 2U * run->capacity);
        run->first = c->forms->len;
        g_array_set_size(c->forms, c->forms->len + run->capacity);
    }
    run->length = length;
}

/* Returns false for forms that no run can have. */
static bool assign_sites(struct tr_access_coder *c, uint32_t number, const struct run_forms *run)
{
    const struct tr_run *row = tr_run_at(c->tables, number);
    struct form *forms = forms_of(c, run);
    for (unsigned i = 0, nth = 0, insn = 0; i < run->length; insn = forms[i++].insn, nth++) {
        nth = forms[i].insn == insn ? nth : 0;
        if (forms[i].insn < insn || forms[i].insn >= row->length || nth >= TR_INSN_MAX_ACCESSES ||
            !(forms[i].bits & FORM_KIND) || !(forms[i].bits >> FORM_SIZE_SHIFT))
            return false;
        uint32_t site = tr_run_insns(c->tables, row)[forms[i].insn] + nth * SITE_SPREAD;
        forms[i].site = site & ((1U << SITE_BITS) - 1);
    }
    return true;
}

static bool put_forms(struct tr_access_coder *c, uint32_t number, struct run_forms *run,
                      const struct tr_access *accesses, unsigned length)
{
    if (length > TR_RUN_MAX_ACCESSES)
        return false;
    resize_forms(c, run, length);
    tr_put_number(&c->out, FORMS, length);
    for (unsigned i = 0; i < length; i++) {
        if (accesses[i].kind > TR_ACCESS_MODIFY)
            return false;
        forms_of(c, run)[i] = (struct form){ form_bits(&accesses[i]), .insn = accesses[i].insn };
        tr_put_number(&c->out, FORMS, accesses[i].insn);
        tr_put_number(&c->out, FORMS, form_bits(&accesses[i]));
    }
    return assign_sites(c, number, run);
}

static bool get_forms(struct tr_access_coder *c, uint32_t number, struct run_forms *run)
{
    resize_forms(c, run, tr_get_number(&c->in, FORMS, TR_RUN_MAX_ACCESSES));
    for (unsigned i = 0; i < run->length; i++) {
        struct form *form = &forms_of(c, run)[i];
        form->insn = tr_get_number(&c->in, FORMS, UINT8_MAX);
        form->bits = tr_get_number(&c->in, FORMS, ((UINT16_MAX + 1U) << FORM_SIZE_SHIFT) - 1);
    }
    return !c->in.malformed && assign_sites(c, number, run);
}

TR_ALWAYS_INLINE bool encode_run(struct tr_access_coder *c, struct tr_range_coder *range,
                                 uint32_t number, const struct tr_access *accesses, unsigned length)
{
    struct run_forms *run = &g_array_index(c->runs, struct run_forms, number);
    const struct form *forms = forms_of(c, run);
    uint32_t changes = length ^ run->length;
    for (unsigned i = 0; i < MIN(length, run->length); i++)
        changes |= (forms[i].bits ^ form_bits(&accesses[i])) | (forms[i].insn ^ accesses[i].insn) |
                   accesses[i].kind >> 2;
    if (!code_bit(range, false, &run->same, !changes) &&
        !put_forms(c, number, run, accesses, length))
        return false;
    forms = forms_of(c, run);
    for (unsigned i = 0; i < length; i++) {
        struct site *site = &c->model.sites[forms[i].site];
        code_address(c, range, false, site, accesses[i].vaddr);
        if (G_UNLIKELY(accesses[i].count != 1) &&
            code_count(c, range, false, site, accesses[i].count) < 2)
            return false;
    }
    return true;
}

/* Returns how many accesses. */
TR_ALWAYS_INLINE unsigned decode_run(struct tr_access_coder *c, struct tr_range_coder *range,
                                     uint32_t number, struct tr_access *accesses)
{
    struct run_forms *run = &g_array_index(c->runs, struct run_forms, number);
    if (!code_bit(range, true, &run->same, false) && !get_forms(c, number, run)) {
        c->in.malformed = true;
        return run->length = 0;
    }
    const struct form *forms = forms_of(c, run);
    for (unsigned i = 0; i < run->length; i++) {
        struct site *site = &c->model.sites[forms[i].site];
        accesses[i] = (struct tr_access){ .vaddr = code_address(c, range, true, site, 0),
                                          .count = 1,
                                          .nbytes = forms[i].bits >> FORM_SIZE_SHIFT,
                                          .kind = forms[i].bits & FORM_KIND,
                                          .insn = forms[i].insn,
                                          .descends = forms[i].bits & FORM_DESCENDS };
        if (G_UNLIKELY(forms[i].bits & FORM_REPEATS)) {
            accesses[i].count = code_count(c, range, true, site, 0);
            c->in.malformed |= accesses[i].count < 2;
        }
    }
    return run->length;
}

struct tr_access_coder *tr_access_coder_new(const struct tr_tables *tables)
{
    struct tr_access_coder *c = g_new0(struct tr_access_coder, 1);
    c->tables = tables;
    c->runs = g_array_new(FALSE, TRUE, sizeof(struct run_forms));
    c->forms = g_array_sized_new(FALSE, FALSE, sizeof(struct form), TR_RUN_MAX_ACCESSES);
    c->bits = g_string_new(NULL);
    return c;
}

void tr_access_coder_free(struct tr_access_coder *c)
{
    if (!c)
        return;
    g_string_free(tr_columns_join(&c->out, COLUMNS), TRUE);
    g_string_free(c->bits, TRUE);
    g_array_unref(c->forms);
    g_array_unref(c->runs);
    g_free(c);
}

void tr_access_start_encoding(struct tr_access_coder *c)
{
    memset(&c->model, 0, sizeof c->model);
    g_array_set_size(c->runs, 0);
    g_array_set_size(c->forms, 0);
    c->range =
        (struct tr_range_coder){ .high = UINT32_MAX, .bytes = g_string_truncate(c->bits, 0) };
}

bool tr_access_encode(struct tr_access_coder *c, const tr_step *steps, size_t nsteps,
                      const struct tr_access *accesses, const uint32_t *first)
{
    g_array_set_size(c->runs, c->tables->runs->len);
    struct tr_range_coder range = c->range; /* a copy, which can stay in registers */
    for (size_t i = 0; i < nsteps; i++) {
        unsigned length = first[i + 1] - first[i];
        if (tr_step_is_run(steps[i])
                ? !encode_run(c, &range, tr_step_operand(steps[i]), accesses + first[i], length)
                : length)
            return false;
    }
    c->range = range;
    return true;
}

GString *tr_access_finish_encoding(struct tr_access_coder *c)
{
    for (int shift = 24; shift >= 0; shift -= 8)
        g_string_append_c(c->bits, (char)(c->range.low >> shift));
    tr_put_bytes(&c->out, BITS, c->bits->str, c->bits->len);
    return tr_columns_join(&c->out, COLUMNS);
}

void tr_access_start_decoding(struct tr_access_coder *c, const GString *payload)
{
    tr_access_start_encoding(c);
    g_array_set_size(c->runs, c->tables->runs->len);
    tr_columns_split(&c->in, payload, COLUMNS);
    const struct tr_cursor *bits = &c->in.column[BITS];
    g_string_set_size(c->bits, bits->end - bits->at);
    tr_get_bytes(&c->in, BITS, c->bits->str, c->bits->len);
    for (int i = 0; i < 4; i++)
        tr_range_read_byte(&c->range);
}

size_t tr_access_decode(struct tr_access_coder *c, const tr_step *steps, size_t nsteps,
                        struct tr_access *accesses, size_t room, uint32_t *first)
{
    struct tr_range_coder range = c->range;
    size_t i = 0;
    uint32_t naccesses = first[0] = 0;
    while (i < nsteps && naccesses + TR_RUN_MAX_ACCESSES <= room && !c->in.malformed) {
        if (tr_step_is_run(steps[i]))
            naccesses += decode_run(c, &range, tr_step_operand(steps[i]), accesses + naccesses);
        first[++i] = naccesses;
    }
    c->range = range;
    return c->in.malformed || c->range.nread > c->bits->len ? 0 : i;
}

bool tr_access_finish_decoding(const struct tr_access_coder *c)
{
    return tr_columns_done(&c->in) && c->range.nread == c->bits->len;
}
