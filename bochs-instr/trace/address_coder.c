/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * An address takes one bit when its site's favoured guess is right, and deflate squeezes the
 * patterns in those. No branch of the encoder depends on an address, as misses come at random and
 * the encoder has to keep up with the emulator. Every constant but GROUP is part of the format.
 */
#include "address_coder.h"

#include <string.h>

#define AREA_SHIFT 27
#define AREA_COUNT 256
#define GROUP 56 /* so that its bits fit in a word, wherever in a byte they start */

enum column { MISSES = TR_FIRST_ADDRESS_COLUMN, SELECTORS, DISTANCES };
enum { SELECTOR_BITS = 4, SELECTOR_WIDTH = 7, SELECTOR_NEAR = 8, OTHER_GUESS = SELECTOR_NEAR };

/* One access of one instruction. */
struct site {
    uint64_t last;
    uint64_t delta;  /* of `last` from the address before it */
    uint64_t stride; /* the last delta that came twice running */
    uint64_t offset; /* of `last` from its neighbour */
    uint8_t favours_offset;
};

struct model {
    /* By area, so that the heap's accesses leave the stack's offsets alone. */
    uint64_t latest[AREA_COUNT];
    struct site sites[TR_SITE_COUNT];
};

struct outcomes {
    uint64_t from_last[GROUP], from_near[GROUP];
    uint8_t is_guessed[GROUP]; /* of a miss: by the other guess */
};

struct bit_reader {
    unsigned bits, nbits;
};

struct tr_address_coder {
    struct model model;
    GString *misses, *selectors, *distances; /* a selector fills a byte until the finish */
    size_t naccesses;
    struct bit_reader miss_reader, selector_reader;
};

static inline uint64_t *latest_near(struct model *model, uint64_t vaddr)
{
    return &model->latest[(vaddr >> AREA_SHIFT) % AREA_COUNT];
}

/* Compilers turn a conditional expression into a branch. */
static inline uint64_t choose(bool condition, uint64_t if_true, uint64_t if_false)
{
    return if_false ^ ((if_true ^ if_false) & -(uint64_t)condition);
}

static inline void learn(struct model *model, struct site *site, uint64_t near, uint64_t vaddr)
{
    uint64_t delta = vaddr - site->last;
    site->stride = choose(delta == site->delta, delta, site->stride);
    site->delta = delta;
    site->offset = vaddr - near;
    site->last = *latest_near(model, vaddr) = vaddr;
}

/* Returns a bit for each access, set if it missed. Inlined, it runs out of registers. */
static __attribute__((noinline)) uint64_t predict(struct model *model, const uint16_t *sites,
                                                  const struct tr_access *accesses, size_t n,
                                                  struct outcomes *outcomes)
{
    uint64_t hits = 0;
    for (size_t i = 0; i < n; i++) {
        struct site *site = &model->sites[sites[i]];
        uint64_t vaddr = accesses[i].vaddr, from_last = vaddr - site->last;
        uint64_t near = *latest_near(model, site->last), from_near = vaddr - near;
        uint8_t by_stride = from_last == site->stride, by_offset = from_near == site->offset;
        uint8_t favoured = site->favours_offset, differ = by_stride ^ by_offset;
        learn(model, site, near, vaddr);
        site->favours_offset = favoured ^ ((favoured ^ by_offset) & differ);
        outcomes->from_last[i] = from_last;
        outcomes->from_near[i] = from_near;
        outcomes->is_guessed[i] = differ;
        hits = hits >> 1 | (uint64_t)(by_stride ^ (differ & favoured)) << 63;
    }
    return ~hits >> (64 - n);
}

static inline void store_word(char *to, uint64_t word)
{
    word = GUINT64_TO_LE(word);
    memcpy(to, &word, sizeof word);
}

/* Returns the end of `bytes`, after which `nbytes` more may be written. */
static inline char *reserve(GString *bytes, size_t nbytes)
{
    size_t length = bytes->len;
    if (G_UNLIKELY(length + nbytes >= bytes->allocated_len))
        g_string_truncate(g_string_set_size(bytes, length + nbytes), length);
    return bytes->str + length;
}

static inline unsigned width_nbytes(unsigned width)
{
    return width + (width == SELECTOR_WIDTH);
}

static void put_corrections(struct tr_address_coder *c, const struct outcomes *outcomes,
                            uint64_t misses)
{
    char *selector = reserve(c->selectors, GROUP);
    char *distance = reserve(c->distances, GROUP * sizeof(uint64_t));
    for (; misses; misses &= misses - 1) {
        unsigned i = __builtin_ctzll(misses);
        uint64_t from_last = tr_zigzag(outcomes->from_last[i]);
        uint64_t from_near = tr_zigzag(outcomes->from_near[i]);
        unsigned is_near = from_near < from_last, is_guessed = outcomes->is_guessed[i];
        uint64_t number = MIN(from_last, from_near);
        unsigned width = (unsigned)(71 - __builtin_clzll(number | 1)) / 8 - !from_last;
        width = (width - width / 8) & (is_guessed - 1U);
        *selector++ = (char)(width | (is_near | is_guessed) * SELECTOR_NEAR);
        store_word(distance, number);
        distance += width_nbytes(width);
    }
    c->selectors->len = selector - c->selectors->str;
    c->distances->len = distance - c->distances->str;
}

static void put_misses(struct tr_address_coder *c, uint64_t misses, unsigned n)
{
    unsigned nused = c->naccesses % 8;
    char *at = reserve(c->misses, sizeof misses) - (nused > 0);
    store_word(at, (nused ? (uint8_t)*at : 0) | misses << nused);
    c->naccesses += n;
    c->misses->len = (c->naccesses + 7) / 8;
}

void tr_address_encode(struct tr_address_coder *c, const uint16_t *sites,
                       const struct tr_access *accesses, size_t naccesses)
{
    struct outcomes outcomes;
    for (size_t done = 0; done < naccesses; done += GROUP) {
        unsigned n = MIN(naccesses - done, GROUP);
        uint64_t misses = predict(&c->model, sites + done, accesses + done, n, &outcomes);
        put_misses(c, misses, n);
        put_corrections(c, &outcomes, misses);
    }
}

void tr_address_finish_encoding(struct tr_address_coder *c, GString *payload)
{
    size_t nbytes = (c->selectors->len + 1) / 2;
    char *selectors = g_string_append_c(c->selectors, 0)->str;
    for (size_t i = 0; i < nbytes; i++)
        selectors[i] = (char)(selectors[2 * i] | selectors[2 * i + 1] << SELECTOR_BITS);
    tr_columns_append(payload, c->misses->str, c->misses->len);
    tr_columns_append(payload, selectors, nbytes);
    tr_columns_append(payload, c->distances->str, c->distances->len);
}

static inline uint8_t get_byte(struct tr_columns_in *in, enum column column)
{
    struct tr_cursor *from = &in->column[column];
    if (G_LIKELY(from->at < from->end))
        return *from->at++;
    in->malformed = true;
    return 0;
}

/* `nbits` divides 8. */
static inline unsigned get_bits(struct bit_reader *reader, struct tr_columns_in *in,
                                enum column column, unsigned nbits)
{
    if (!reader->nbits)
        *reader = (struct bit_reader){ get_byte(in, column), 8 };
    unsigned bits = reader->bits & ((1U << nbits) - 1);
    *reader = (struct bit_reader){ reader->bits >> nbits, reader->nbits - nbits };
    return bits;
}

static inline uint64_t get_distance(struct tr_columns_in *in, unsigned width)
{
    uint64_t number = 0;
    for (unsigned i = 0; i < width_nbytes(width); i++)
        number |= (uint64_t)get_byte(in, DISTANCES) << 8 * i;
    return tr_unzigzag(number);
}

static inline uint64_t get_address(struct tr_address_coder *c, struct tr_columns_in *in,
                                   struct site *site, uint64_t near)
{
    if (get_bits(&c->miss_reader, in, MISSES, 1)) {
        unsigned selector = get_bits(&c->selector_reader, in, SELECTORS, SELECTOR_BITS);
        if (selector != OTHER_GUESS)
            return choose(selector & SELECTOR_NEAR, near, site->last) +
                   get_distance(in, selector & SELECTOR_WIDTH);
        site->favours_offset = !site->favours_offset;
    }
    return choose(site->favours_offset, near + site->offset, site->last + site->stride);
}

void tr_address_decode(struct tr_address_coder *c, struct tr_columns_in *in, const uint16_t *sites,
                       struct tr_access *accesses, size_t naccesses)
{
    for (size_t i = 0; i < naccesses; i++) {
        struct site *site = &c->model.sites[sites[i]];
        uint64_t near = *latest_near(&c->model, site->last);
        accesses[i].vaddr = get_address(c, in, site, near);
        learn(&c->model, site, near, accesses[i].vaddr);
    }
}

bool tr_address_finish_decoding(const struct tr_address_coder *c)
{
    return !c->miss_reader.bits && !c->selector_reader.bits;
}

void tr_address_start(struct tr_address_coder *c)
{
    memset(&c->model, 0, sizeof c->model);
    g_string_truncate(c->misses, 0);
    g_string_truncate(c->selectors, 0);
    g_string_truncate(c->distances, 0);
    c->naccesses = 0;
    c->miss_reader = c->selector_reader = (struct bit_reader){ 0 };
}

struct tr_address_coder *tr_address_coder_new(void)
{
    struct tr_address_coder *c = g_new0(struct tr_address_coder, 1);
    c->misses = g_string_new(NULL);
    c->selectors = g_string_new(NULL);
    c->distances = g_string_new(NULL);
    return c;
}

void tr_address_coder_free(struct tr_address_coder *c)
{
    g_string_free(c->misses, TRUE);
    g_string_free(c->selectors, TRUE);
    g_string_free(c->distances, TRUE);
    g_free(c);
}
