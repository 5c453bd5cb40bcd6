/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * A block mostly has the same access descriptors as the last time, so only changes are stored. They
 * also give each access its site, by which address_coder.c predicts the address.
 */
#include "access_coder.h"

#include <string.h>

#include "address_queue.h"
#include "libtrace/format/format.h"

#define SITE_SPREAD 0x2f31 /* between the sites of one instruction */
#define BATCH_STEPS 128
#define BATCH_ACCESSES 2048
#define COPY_LENGTH 8 /* descriptors are copied this many at a time, so few blocks need a loop */

enum access_column { DESCRIPTORS, COUNTS, COLUMNS };
enum { STORED_KIND = 3, STORED_REPEATS = 4, STORED_DESCENDS = 8, STORED_SIZE_SHIFT = 4 };

/* A block's accesses as they were the last time: the same range of `descriptors` and of `sites`. */
struct pattern {
    uint32_t first;
    uint16_t length, capacity;
    bool repeats;
};

struct tr_access_coder {
    const struct tr_tables *tables;
    struct tr_address_coder *addresses;
    struct tr_address_queue queue;
    struct tr_array *blocks;                          /* struct pattern */
    struct tr_array *descriptors, *sites;             /* of all blocks, and COPY_LENGTH to spare */
    struct tr_array *batch_descriptors, *batch_sites; /* of the steps being decoded */
    /* Blocks since the last change of descriptors when encoding, until the next when decoding. */
    uint64_t nunchanged;
    struct tr_columns_out out;
    struct tr_bytes *payload; /* kept from chunk to chunk, as new pages are slow to come by */
    struct tr_columns_in in;
    uint32_t expected[BATCH_ACCESSES + COPY_LENGTH];
    uint16_t expected_sites[BATCH_ACCESSES + COPY_LENGTH];
};

TR_STATIC_ASSERT(COLUMNS == TR_FIRST_ADDRESS_COLUMN);

static inline uint32_t *descriptors_of(const struct tr_access_coder *c, const struct pattern *block)
{
    return &TR_ARRAY_AT(c->descriptors, uint32_t, block->first);
}

static inline uint16_t *sites_of(const struct tr_access_coder *c, const struct pattern *block)
{
    return &TR_ARRAY_AT(c->sites, uint16_t, block->first);
}

static void resize_lists(struct tr_access_coder *c, uint32_t length)
{
    tr_array_resize(c->descriptors, length);
    tr_array_resize(c->sites, length);
}

static void resize_block(struct tr_access_coder *c, struct pattern *block, unsigned length)
{
    if (length > block->capacity) {
        block->capacity = MAX(length, 2U * block->capacity);
        block->first = c->descriptors->len - COPY_LENGTH;
        resize_lists(c, c->descriptors->len + block->capacity);
    }
    block->length = length;
}

/* Returns false for descriptors that no block can have. */
static bool assign_sites(struct tr_access_coder *c, uint32_t number, struct pattern *block)
{
    const struct tr_block *row = tr_block_at(c->tables, number);
    block->repeats = false;
    for (unsigned i = 0, nth = 0, insn = 0; i < block->length; i++, nth++) {
        struct tr_access access = tr_access_of_descriptor(descriptors_of(c, block)[i], 0);
        nth = access.insn == insn ? nth : 0;
        if (access.insn < insn || access.insn >= row->length || nth >= TR_INSN_MAX_ACCESSES ||
            !access.nbytes)
            return false;
        insn = access.insn;
        sites_of(c, block)[i] =
            (tr_block_insns(c->tables, row)[insn] + nth * SITE_SPREAD) % TR_SITE_COUNT;
        block->repeats |= (descriptors_of(c, block)[i] & TR_DESCRIPTOR_REPEATS) != 0;
    }
    return true;
}

static bool put_descriptors(struct tr_access_coder *c, uint32_t number, struct pattern *block,
                            const uint32_t *descriptors, unsigned length)
{
    if (length > TR_BLOCK_MAX_ACCESSES)
        return false;
    resize_block(c, block, length);
    tr_put_number(&c->out, DESCRIPTORS, c->nunchanged);
    tr_put_number(&c->out, DESCRIPTORS, length);
    c->nunchanged = 0;
    for (unsigned i = 0; i < length; i++) {
        struct tr_access access =
            tr_access_of_descriptor(descriptors_of(c, block)[i] = descriptors[i], 0);
        tr_put_number(&c->out, DESCRIPTORS, access.insn);
        tr_put_number(&c->out, DESCRIPTORS,
                      access.nbytes << STORED_SIZE_SHIFT | access.descends * STORED_DESCENDS |
                          (descriptors[i] & TR_DESCRIPTOR_REPEATS ? STORED_REPEATS : 0) |
                          access.kind);
    }
    return assign_sites(c, number, block);
}

static bool encode_step(struct tr_access_coder *c, tr_step step,
                        const struct tr_access_lists *accesses, uint32_t first, uint32_t end)
{
    const uint32_t *descriptors = accesses->descriptors + first, length = end - first;
    if (!tr_step_is_block(step))
        return !length;
    struct pattern *block = &TR_ARRAY_AT(c->blocks, struct pattern, tr_step_operand(step));
    if (length == block->length &&
        memcmp(descriptors, descriptors_of(c, block), length * sizeof *descriptors) == 0)
        c->nunchanged++;
    else if (!put_descriptors(c, tr_step_operand(step), block, descriptors, length))
        return false;
    for (uint32_t i = first; block->repeats && i < end; i++) {
        if (!(accesses->descriptors[i] & TR_DESCRIPTOR_REPEATS))
            continue;
        if (accesses->counts[i] < 2)
            return false;
        tr_put_number(&c->out, COUNTS, accesses->counts[i]);
    }
    tr_address_queue_add(&c->queue, sites_of(c, block), accesses->vaddrs + first, length);
    return true;
}

/* Lines up the steps' last descriptors. Stops at a REP, or at a changed number of accesses. */
static size_t expect_descriptors(struct tr_access_coder *c, const tr_step *steps, size_t nsteps,
                                 const uint32_t *first, size_t *nblocks)
{
    static const struct pattern none;
    const struct pattern *blocks = (const void *)c->blocks->data;
    const uint32_t *descriptors = (const void *)c->descriptors->data;
    const uint16_t *sites = (const void *)c->sites->data;
    size_t i = 0, nothers = 0;
    for (uint32_t start = first[0]; i < nsteps; i++) {
        const struct pattern *block = &none;
        if (TR_LIKELY(tr_step_is_block(steps[i])))
            block = &blocks[tr_step_operand(steps[i])];
        uint32_t at = first[i] - start, end = first[i + 1] - start, from = block->first;
        if (TR_UNLIKELY(end - at != block->length || end > BATCH_ACCESSES || block->repeats))
            break;
        nothers += block == &none;
        do {
            memcpy(c->expected + at, descriptors + from, COPY_LENGTH * sizeof *descriptors);
            memcpy(c->expected_sites + at, sites + from, COPY_LENGTH * sizeof *sites);
            from += COPY_LENGTH;
            at += COPY_LENGTH;
        } while (at < end);
    }
    *nblocks = i - nothers;
    return i;
}

/* Does what encode_step() does while no descriptor changes, in one comparison for all the steps. */
static size_t encode_unchanged(struct tr_access_coder *c, const tr_step *steps, size_t nsteps,
                               const struct tr_access_lists *accesses, const uint32_t *first)
{
    size_t nblocks;
    const uint32_t *descriptors = accesses->descriptors + first[0];
    nsteps = expect_descriptors(c, steps, nsteps, first, &nblocks);
    if (memcmp(descriptors, c->expected, (first[nsteps] - first[0]) * sizeof *descriptors) != 0) {
        uint32_t nmatched = 0;
        while (descriptors[nmatched] == c->expected[nmatched])
            nmatched++;
        while (first[nsteps] - first[0] > nmatched)
            nblocks -= tr_step_is_block(steps[--nsteps]);
    }
    tr_address_queue_add(&c->queue, c->expected_sites, accesses->vaddrs + first[0],
                         first[nsteps] - first[0]);
    c->nunchanged += nblocks;
    return nsteps;
}

bool tr_access_encode(struct tr_access_coder *c, const tr_step *steps, size_t nsteps,
                      const struct tr_access_lists *accesses, const uint32_t *first)
{
    tr_array_resize(c->blocks, c->tables->blocks->len);
    /* Batches shrink where changes are close together, as each wastes the rest of its batch. */
    for (size_t i = 0, limit = BATCH_STEPS; i < nsteps;) {
        size_t nwanted = MIN(nsteps - i, limit);
        size_t ntaken = encode_unchanged(c, steps + i, nwanted, accesses, first + i);
        limit = MIN(2 * ntaken + 1, BATCH_STEPS);
        i += ntaken;
        if (ntaken == nwanted)
            continue;
        if (!encode_step(c, steps[i], accesses, first[i], first[i + 1]))
            return false;
        i++;
    }
    return true;
}

static void get_next_change(struct tr_access_coder *c)
{
    c->nunchanged = tr_get_number(&c->in, DESCRIPTORS, TR_MAX_CHUNK_STEPS);
}

static bool get_descriptors(struct tr_access_coder *c, uint32_t number, struct pattern *block)
{
    resize_block(c, block, tr_get_number(&c->in, DESCRIPTORS, TR_BLOCK_MAX_ACCESSES));
    for (unsigned i = 0; i < block->length; i++) {
        uint8_t insn = tr_get_number(&c->in, DESCRIPTORS, UINT8_MAX);
        uint32_t bits =
            tr_get_number(&c->in, DESCRIPTORS, ((UINT16_MAX + 1U) << STORED_SIZE_SHIFT) - 1);
        struct tr_access access = {
            0,    bits & STORED_REPEATS ? 2 : 1, bits >> STORED_SIZE_SHIFT, bits & STORED_KIND,
            insn, bits & STORED_DESCENDS
        };
        descriptors_of(c, block)[i] = tr_access_descriptor(&access);
    }
    get_next_change(c);
    return !c->in.malformed && assign_sites(c, number, block);
}

/* Puts the block's descriptors and sites at index `at` of the batch's. Returns how many. */
static inline unsigned line_up(struct tr_access_coder *c, uint32_t number, uint32_t at)
{
    struct pattern *block = &TR_ARRAY_AT(c->blocks, struct pattern, number);
    if (TR_LIKELY(c->nunchanged)) {
        c->nunchanged--;
    } else if (!get_descriptors(c, number, block)) {
        c->in.malformed = true;
        return block->length = 0;
    }
    const uint32_t *descriptors = descriptors_of(c, block), length = block->length;
    const uint16_t *sites = sites_of(c, block);
    uint32_t *to_descriptors = &TR_ARRAY_AT(c->batch_descriptors, uint32_t, at), i = 0;
    uint16_t *to_sites = &TR_ARRAY_AT(c->batch_sites, uint16_t, at);
    do {
        memcpy(to_descriptors + i, descriptors + i, COPY_LENGTH * sizeof *descriptors);
        memcpy(to_sites + i, sites + i, COPY_LENGTH * sizeof *sites);
    } while ((i += COPY_LENGTH) < length);
    return length;
}

static void decode_lined_up(struct tr_access_coder *c, struct tr_access *accesses, size_t naccesses)
{
    const uint32_t *descriptors = (const void *)c->batch_descriptors->data;
    for (size_t i = 0; i < naccesses; i++) {
        uint32_t descriptor = descriptors[i];
        accesses[i] = tr_access_of_descriptor(descriptor, 0);
        if (TR_UNLIKELY(descriptor & TR_DESCRIPTOR_REPEATS)) {
            accesses[i].count = tr_get_number(&c->in, COUNTS, UINT64_MAX);
            c->in.malformed |= accesses[i].count < 2;
        }
    }
    tr_address_decode(c->addresses, &c->in, (const void *)c->batch_sites->data, accesses,
                      naccesses);
}

struct tr_access_coder *tr_access_coder_new(const struct tr_tables *tables)
{
    struct tr_access_coder *c = TR_NEW_ZEROED(struct tr_access_coder, 1);
    c->tables = tables;
    c->queue.coder = c->addresses = tr_address_coder_new();
    c->blocks = TR_ARRAY_NEW_ZEROED(struct pattern);
    c->payload = tr_bytes_new();
    c->descriptors = TR_ARRAY_NEW_ZEROED(uint32_t);
    c->sites = TR_ARRAY_NEW_ZEROED(uint16_t);
    c->batch_descriptors = TR_ARRAY_NEW(uint32_t);
    c->batch_sites = TR_ARRAY_NEW(uint16_t);
    return c;
}

void tr_access_coder_free(struct tr_access_coder *c)
{
    if (!c)
        return;
    tr_bytes_free(tr_columns_join(&c->out, COLUMNS));
    tr_bytes_free(c->payload);
    tr_array_free(c->batch_sites);
    tr_array_free(c->batch_descriptors);
    tr_array_free(c->sites);
    tr_array_free(c->descriptors);
    tr_array_free(c->blocks);
    tr_address_coder_free(c->addresses);
    tr_free(c);
}

void tr_access_encoder_free(struct tr_access_coder *c)
{
    if (c)
        tr_address_queue_clear(&c->queue);
    tr_access_coder_free(c);
}

static void forget(struct tr_access_coder *c)
{
    tr_address_start(c->addresses);
    tr_array_resize(c->blocks, 0);
    resize_lists(c, COPY_LENGTH);
    c->nunchanged = 0;
}

void tr_access_start_encoding(struct tr_access_coder *c)
{
    tr_address_queue_drain(&c->queue);
    forget(c);
}

const struct tr_bytes *tr_access_finish_encoding(struct tr_access_coder *c)
{
    tr_put_number(&c->out, DESCRIPTORS, c->nunchanged);
    TR_AUTO_BYTES columns = tr_columns_join(&c->out, COLUMNS);
    tr_bytes_append(tr_bytes_resize(c->payload, 0), columns->str, columns->len);
    tr_address_queue_drain(&c->queue);
    tr_address_finish_encoding(c->addresses, c->payload);
    return c->payload;
}

void tr_access_start_decoding(struct tr_access_coder *c, const struct tr_bytes *payload)
{
    forget(c);
    tr_array_resize(c->blocks, c->tables->blocks->len);
    tr_columns_split(&c->in, payload, TR_ACCESS_COLUMNS);
    get_next_change(c);
}

size_t tr_access_decode(struct tr_access_coder *c, const tr_step *steps, size_t nsteps,
                        struct tr_access *accesses, size_t room, uint32_t *first)
{
    size_t i = 0;
    uint32_t naccesses = first[0] = 0;
    tr_array_resize(c->batch_descriptors, room + COPY_LENGTH);
    tr_array_resize(c->batch_sites, room + COPY_LENGTH);
    while (i < nsteps && naccesses + TR_BLOCK_MAX_ACCESSES <= room && !c->in.malformed) {
        if (tr_step_is_block(steps[i]))
            naccesses += line_up(c, tr_step_operand(steps[i]), naccesses);
        first[++i] = naccesses;
    }
    decode_lined_up(c, accesses, naccesses);
    return c->in.malformed ? 0 : i;
}

bool tr_access_finish_decoding(const struct tr_access_coder *c)
{
    return tr_columns_done(&c->in) && !c->nunchanged && tr_address_finish_decoding(c->addresses);
}
