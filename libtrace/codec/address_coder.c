/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * An address takes one bit when its site's favoured guess is right: the last address plus a stride,
 * or a neighbour's plus an offset. Deflate squeezes the patterns in those bits. No branch of the
 * encoder depends on an address, as misses come at random and the encoder has to keep up with the
 * emulator. Every constant but GROUP is part of the format.
 */
#include "address_coder.h"

#include <endian.h>
#include <string.h>

#define AREA_SHIFT 27
#define AREA_COUNT 256
#define GROUP 56 /* so that its bits fit in a word, wherever in a byte they start */

enum address_column { MISSES = TR_FIRST_ADDRESS_COLUMN, SELECTORS, DISTANCES };
enum { SELECTOR_BITS = 4, SELECTOR_WIDTH = 7, SELECTOR_NEAR = 8, OTHER_GUESS = SELECTOR_NEAR };

/* What became of a site's last access. */
enum { FAVOURS_OFFSET = 4, GUESSED = 8 /* by one guess alone */, MISSED = 128 };

/* An access site: the nth access of one instruction, over all its executions. */
struct site {
    uint64_t last;
    uint64_t delta;  /* of `last` from the address before it */
    uint64_t stride; /* the last delta that came twice running */
    uint64_t offset; /* of `last` from its neighbour, the latest address in its area */
};

struct outcomes {
    uint64_t from_last[GROUP], from_near[GROUP];
    uint8_t results[GROUP];
};

/* In one struct, so that the encoder needs one register for all of it. */
struct model {
    struct site sites[TR_SITE_COUNT];
    uint8_t results[TR_SITE_COUNT];
    /* By area, so that the heap's accesses leave the stack's offsets alone. */
    uint64_t latest[AREA_COUNT];
    struct outcomes outcomes;
};

struct bit_reader {
    uint64_t bits;
    unsigned nbits;
};

struct tr_address_coder {
    struct model model;
    struct tr_bytes *misses, *selectors, *distances; /* a selector fills a byte until the finish */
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

static inline void learn(struct site *site, uint64_t near, uint64_t vaddr)
{
    uint64_t delta = vaddr - site->last;
    site->stride = choose(delta == site->delta, delta, site->stride);
    site->delta = delta;
    site->offset = vaddr - near;
    site->last = vaddr;
}

/* By FAVOURS_OFFSET, plus 1 if the stride was right and 2 if the offset was. */
static const uint8_t results[] = {
    MISSED,
    GUESSED,
    MISSED | GUESSED | FAVOURS_OFFSET,
    0,
    MISSED | FAVOURS_OFFSET,
    MISSED | GUESSED,
    GUESSED | FAVOURS_OFFSET,
    FAVOURS_OFFSET,
};

static inline __attribute__((always_inline)) void judge(struct model *model, size_t i,
                                                        size_t number, uint64_t vaddr)
{
    struct site *site = &model->sites[number];
    uint64_t near = *latest_near(model, site->last);
    uint64_t from_last = vaddr - site->last, from_near = vaddr - near;
    uint8_t result = results[(model->results[number] & FAVOURS_OFFSET) +
                             (from_last == site->stride) + 2 * (from_near == site->offset)];
    learn(site, near, vaddr);
    *latest_near(model, vaddr) = vaddr;
    model->results[number] = model->outcomes.results[i] = result;
    model->outcomes.from_last[i] = from_last;
    model->outcomes.from_near[i] = from_near;
}

/* Fetches each access a turn early: a host may stall loads until earlier stores have addresses. */
static __attribute__((noinline)) void predict(struct model *model, const uint16_t *sites,
                                              const uint64_t *vaddrs, size_t n)
{
    size_t site = sites[0];
    uint64_t vaddr = vaddrs[0];
    for (size_t i = 1; i < n; i++) {
        size_t next_site = sites[i];
        uint64_t next_vaddr = vaddrs[i];
        judge(model, i - 1, site, vaddr);
        site = next_site;
        vaddr = next_vaddr;
    }
    judge(model, n - 1, site, vaddr);
}

/* A bit for each access. The product gathers the top bits of eight bytes. */
static uint64_t gather_misses(const struct outcomes *outcomes, unsigned n)
{
    uint64_t misses = 0;
    for (unsigned i = 0; i < GROUP; i += 8) {
        uint64_t eight;
        memcpy(&eight, outcomes->results + i, sizeof eight);
        misses |= (le64toh(eight) & 0x8080808080808080) * 0x0002040810204081 >> 56 << i;
    }
    return misses & ((UINT64_C(1) << n) - 1);
}

static inline void store_word(char *to, uint64_t word)
{
    word = htole64(word);
    memcpy(to, &word, sizeof word);
}

/* Returns the end of `bytes`, after which `nbytes` more may be written. */
static inline char *reserve(struct tr_bytes *bytes, size_t nbytes)
{
    size_t length = bytes->len;
    if (TR_UNLIKELY(length + nbytes >= bytes->capacity))
        tr_bytes_resize(tr_bytes_resize(bytes, length + nbytes), length);
    return bytes->str + length;
}

static inline unsigned width_nbytes(unsigned width)
{
    return width + (width == SELECTOR_WIDTH);
}

static void put_corrections(struct tr_address_coder *c, uint64_t misses)
{
    const struct outcomes *outcomes = &c->model.outcomes;
    char *selector = reserve(c->selectors, GROUP);
    char *distance = reserve(c->distances, GROUP * sizeof(uint64_t));
    for (; misses; misses &= misses - 1) {
        unsigned i = __builtin_ctzll(misses);
        uint64_t from_last = tr_zigzag(outcomes->from_last[i]);
        uint64_t from_near = tr_zigzag(outcomes->from_near[i]);
        unsigned is_near = from_near < from_last, is_guessed = outcomes->results[i] / GUESSED % 2;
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

void tr_address_encode(struct tr_address_coder *c, const uint16_t *sites, const uint64_t *vaddrs,
                       size_t naccesses)
{
    for (size_t done = 0; done < naccesses; done += GROUP) {
        unsigned n = MIN(naccesses - done, GROUP);
        predict(&c->model, sites + done, vaddrs + done, n);
        uint64_t misses = gather_misses(&c->model.outcomes, n);
        put_misses(c, misses, n);
        put_corrections(c, misses);
    }
}

void tr_address_finish_encoding(struct tr_address_coder *c, struct tr_bytes *payload)
{
    size_t nbytes = (c->selectors->len + 1) / 2;
    char *selectors = tr_bytes_push(c->selectors, 0)->str;
    for (size_t i = 0; i < nbytes; i++)
        selectors[i] = (char)(selectors[2 * i] | selectors[2 * i + 1] << SELECTOR_BITS);
    tr_columns_append(payload, c->misses->str, c->misses->len);
    tr_columns_append(payload, selectors, nbytes);
    tr_columns_append(payload, c->distances->str, c->distances->len);
}

static inline uint8_t get_byte(struct tr_column *from, bool *malformed)
{
    if (TR_LIKELY(from->at < from->end))
        return *from->at++;
    *malformed = true;
    return 0;
}

/* At most GROUP bits. */
static inline uint64_t get_bits(struct bit_reader *reader, struct tr_column *from, unsigned nbits,
                                bool *malformed)
{
    for (; reader->nbits < nbits; reader->nbits += 8)
        reader->bits |= (uint64_t)get_byte(from, malformed) << reader->nbits;
    uint64_t bits = reader->bits & ((UINT64_C(1) << nbits) - 1);
    *reader = (struct bit_reader){ reader->bits >> nbits, reader->nbits - nbits };
    return bits;
}

static inline uint64_t get_distance(struct tr_column *from, unsigned nbytes, bool *malformed)
{
    uint64_t number = 0;
    if (TR_LIKELY(from->end - from->at >= (ptrdiff_t)sizeof number)) {
        memcpy(&number, from->at, sizeof number);
        from->at += nbytes;
        return tr_unzigzag(le64toh(number) & ((UINT64_C(1) << 4 * nbytes << 4 * nbytes) - 1));
    }
    for (unsigned i = 0; i < nbytes; i++)
        number |= (uint64_t)get_byte(from, malformed) << 8 * i;
    return tr_unzigzag(number);
}

/* What the trace says of a group's accesses. For one that was guessed, the selector is 0. */
struct corrections {
    uint8_t selectors[GROUP];  /* plus MISSED */
    uint64_t distances[GROUP]; /* stale where the selector is 0 */
};

static void get_corrections(struct tr_address_coder *c, struct tr_columns_in *in, unsigned n,
                            struct corrections *corrections)
{
    struct tr_column selectors = in->column[SELECTORS], distances = in->column[DISTANCES];
    struct bit_reader reader = c->selector_reader;
    bool malformed = false;
    memset(corrections->selectors, 0, sizeof corrections->selectors);
    uint64_t misses = get_bits(&c->miss_reader, &in->column[MISSES], n, &malformed);
    for (; misses; misses &= misses - 1) {
        unsigned i = __builtin_ctzll(misses);
        unsigned selector = get_bits(&reader, &selectors, SELECTOR_BITS, &malformed);
        corrections->selectors[i] = MISSED | selector;
        corrections->distances[i] =
            get_distance(&distances, width_nbytes(selector & SELECTOR_WIDTH), &malformed);
    }
    c->selector_reader = reader;
    in->column[SELECTORS] = selectors;
    in->column[DISTANCES] = distances;
    in->malformed |= malformed;
}

static inline __attribute__((always_inline)) uint64_t correct(struct model *model, size_t number,
                                                              unsigned selector, uint64_t distance)
{
    struct site *site = &model->sites[number];
    uint64_t *latest = latest_near(model, site->last), near = *latest;
    bool is_other = selector == (MISSED | OTHER_GUESS), is_guessed = is_other | !selector;
    uint8_t result = model->results[number] ^ is_other * FAVOURS_OFFSET;
    uint64_t guess = choose(result, near + site->offset, site->last + site->stride);
    uint64_t vaddr =
        choose(is_guessed, guess, choose(selector & SELECTOR_NEAR, near, site->last) + distance);
    model->results[number] = result;
    /* A site seldom changes its area, so this store's address need not wait for `vaddr`. */
    *latest = vaddr;
    if (TR_UNLIKELY(latest_near(model, vaddr) != latest)) {
        *latest = near;
        *latest_near(model, vaddr) = vaddr;
    }
    learn(site, near, vaddr);
    return vaddr;
}

/* Fetches each site a turn early, as predict() does. */
static __attribute__((noinline)) void apply(struct model *model,
                                            const struct corrections *corrections,
                                            const uint16_t *sites, struct tr_access *accesses,
                                            size_t n)
{
    size_t site = sites[0];
    for (size_t i = 0; i < n; i++) {
        size_t next_site = sites[MIN(i + 1, n - 1)];
        accesses[i].vaddr =
            correct(model, site, corrections->selectors[i], corrections->distances[i]);
        site = next_site;
    }
}

void tr_address_decode(struct tr_address_coder *c, struct tr_columns_in *in, const uint16_t *sites,
                       struct tr_access *accesses, size_t naccesses)
{
    struct corrections corrections = { 0 };
    for (size_t done = 0; done < naccesses; done += GROUP) {
        unsigned n = MIN(naccesses - done, GROUP);
        get_corrections(c, in, n, &corrections);
        apply(&c->model, &corrections, sites + done, accesses + done, n);
    }
}

bool tr_address_finish_decoding(const struct tr_address_coder *c)
{
    return !c->miss_reader.bits && !c->selector_reader.bits;
}

void tr_address_start(struct tr_address_coder *c)
{
    memset(&c->model, 0, sizeof c->model);
    tr_bytes_resize(c->misses, 0);
    tr_bytes_resize(c->selectors, 0);
    tr_bytes_resize(c->distances, 0);
    c->naccesses = 0;
    c->miss_reader = c->selector_reader = (struct bit_reader){ 0 };
}

struct tr_address_coder *tr_address_coder_new(void)
{
    struct tr_address_coder *c = TR_NEW_ZEROED(struct tr_address_coder, 1);
    c->misses = tr_bytes_new();
    c->selectors = tr_bytes_new();
    c->distances = tr_bytes_new();
    return c;
}

void tr_address_coder_free(struct tr_address_coder *c)
{
    tr_bytes_free(c->misses);
    tr_bytes_free(c->selectors);
    tr_bytes_free(c->distances);
    tr_free(c);
}
