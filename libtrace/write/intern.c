/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "intern.h"

#include <glib.h>
#include <string.h>

#include "common/hash.h"
#include "libtrace/format/rows.h"

struct tr_index_bucket {
    uint32_t hash;
    uint32_t row_plus_one; /* 0 in a free bucket */
};

struct block_key {
    const uint32_t *insns;
    uint32_t length;
};

typedef bool row_matches(const struct tr_tables *t, uint32_t row, const void *key);

void tr_index_clear(struct tr_index *index)
{
    tr_free(index->buckets);
    *index = (struct tr_index){ 0 };
}

/* The bucket of the row that matches `key`, or else the free bucket where it belongs. */
static struct tr_index_bucket *probe(const struct tr_index *index, uint32_t hash,
                                     row_matches *matches, const struct tr_tables *t,
                                     const void *key)
{
    for (size_t i = hash;; i++) {
        struct tr_index_bucket *bucket = &index->buckets[i & (index->nbuckets - 1)];
        if (!bucket->row_plus_one)
            return bucket;
        if (matches && bucket->hash == hash && matches(t, bucket->row_plus_one - 1, key))
            return bucket;
    }
}

static void make_room(struct tr_index *index)
{
    struct tr_index old = *index;
    if (old.nrows < old.nbuckets / 4 * 3)
        return;
    index->nbuckets = MAX(2 * old.nbuckets, 1024);
    index->buckets = tr_hash_new_buckets(index->nbuckets, sizeof *index->buckets);
    for (size_t i = 0; i < old.nbuckets; i++)
        if (old.buckets[i].row_plus_one)
            *probe(index, old.buckets[i].hash, NULL, NULL, NULL) = old.buckets[i];
    tr_free(old.buckets);
}

/* Half of an instruction's bytes, with zeros after the last. It calls nothing, unlike a memcpy() of
 * `nbytes`. */
static inline uint64_t word_of(const struct tr_insn *insn, unsigned half)
{
    uint64_t word;
    memcpy(&word, insn->bytes + (half ? TR_INSN_MAX_NBYTES - sizeof word : 0), sizeof word);
    int nbytes = CLAMP(insn->nbytes - 8 * (int)half, 0, 8);
    return word >> 8 * half & (nbytes == 8 ? UINT64_MAX : ~(UINT64_MAX << 8 * nbytes));
}

static bool insn_matches(const struct tr_tables *t, uint32_t row, const void *key)
{
    const struct tr_insn *a = tr_insn_at(t, row), *b = key;
    return a->vaddr == b->vaddr && a->process == b->process && a->module == b->module &&
           a->symbol == b->symbol && a->bits == b->bits && a->kind == b->kind &&
           a->is_kernel == b->is_kernel && a->nbytes == b->nbytes &&
           word_of(a, 0) == word_of(b, 0) && word_of(a, 1) == word_of(b, 1);
}

bool tr_intern_insn_is(const struct tr_tables *t, uint32_t row, const struct tr_insn *insn)
{
    return row < t->insns->len && insn_matches(t, row, insn);
}

static uint32_t hash_insn(const struct tr_insn *insn)
{
    uint64_t hash = tr_hash_mix(0, insn->vaddr);
    hash = tr_hash_mix(hash, (uint64_t)insn->process << 32 | insn->module);
    return (uint32_t)tr_hash_mix(tr_hash_mix(hash + insn->symbol, word_of(insn, 0)),
                                 word_of(insn, 1));
}

void tr_intern_expect_insn(const struct tr_index *index, const struct tr_insn *insn)
{
    if (index->nbuckets)
        __builtin_prefetch(&index->buckets[hash_insn(insn) & (index->nbuckets - 1)]);
}

const char *tr_intern_insn(struct tr_index *index, struct tr_tables *t, const struct tr_insn *insn,
                           uint32_t *row)
{
    uint32_t hash = hash_insn(insn);
    make_room(index);
    struct tr_index_bucket *bucket = probe(index, hash, insn_matches, t, insn);
    if (!bucket->row_plus_one) {
        const char *cause = tr_rows_add_insn(t, insn);
        if (cause)
            return cause;
        *bucket = (struct tr_index_bucket){ hash, ++index->nrows };
    }
    *row = bucket->row_plus_one - 1;
    return NULL;
}

static bool block_matches(const struct tr_tables *t, uint32_t row, const void *key)
{
    const struct tr_block *a = tr_block_at(t, row);
    const struct block_key *b = key;
    return a->length == b->length &&
           memcmp(tr_block_insns(t, a), b->insns, b->length * sizeof *b->insns) == 0;
}

const char *tr_intern_block(struct tr_index *index, struct tr_tables *t, const uint32_t *insns,
                            uint32_t length, uint32_t *row)
{
    uint64_t hash = length;
    for (uint32_t i = 0; i < MIN(length, TR_BLOCK_MAX_LENGTH); i++)
        hash = tr_hash_mix(hash, insns[i]);
    make_room(index);
    struct tr_index_bucket *bucket =
        probe(index, (uint32_t)hash, block_matches, t, &(struct block_key){ insns, length });
    if (!bucket->row_plus_one) {
        const char *cause = tr_rows_add_block(t, insns, length);
        if (cause)
            return cause;
        *bucket = (struct tr_index_bucket){ (uint32_t)hash, ++index->nrows };
    }
    *row = bucket->row_plus_one - 1;
    return NULL;
}

static bool mark_matches(const struct tr_tables *t, uint32_t row, const void *key)
{
    const struct tr_mark *a = tr_mark_at(t, row), *b = key;
    return a->process == b->process && a->type == b->type && a->text_status == b->text_status &&
           g_str_equal(a->name, b->name);
}

const char *tr_intern_mark(struct tr_index *index, struct tr_tables *t, const struct tr_mark *mark,
                           uint32_t *row)
{
    uint32_t hash =
        tr_hash_mix(g_str_hash(mark->name), ((uint64_t)mark->process << 8 | mark->type) << 32);
    make_room(index);
    struct tr_index_bucket *bucket = probe(index, hash, mark_matches, t, mark);
    if (!bucket->row_plus_one) {
        const char *cause = tr_rows_add_mark(t, *mark);
        if (cause)
            return cause;
        *bucket = (struct tr_index_bucket){ hash, ++index->nrows };
    }
    *row = bucket->row_plus_one - 1;
    return NULL;
}
