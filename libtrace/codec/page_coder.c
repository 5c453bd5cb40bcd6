/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "page_coder.h"

#include "libtrace/format/format.h"

#define CHUNK_NBYTES (1U << 22)
#define MAX_PAGE_NUMBER (UINT64_MAX >> TR_PAGE_BITS)
#define NRECENT 256

enum { NBLOCKS, LINEAR_PAGE, PHYSICAL_PAGE, NCOLUMNS };

struct tr_page_encoder {
    const struct tr_tables *tables;
    const struct tr_page_map *pages;
    struct tr_page_map written; /* as a reader of this chunk has it */
    uint64_t nblocks;           /* since the last change */
    struct tr_columns_out out;
    /* Pages in which both maps agree, with the call that found so in their low bits. */
    uint64_t recent[NRECENT];
    unsigned call;
};

struct tr_page_encoder *tr_page_encoder_new(const struct tr_tables *tables,
                                            const struct tr_page_map *pages)
{
    struct tr_page_encoder *e = TR_NEW_ZEROED(struct tr_page_encoder, 1);
    e->tables = tables;
    e->pages = pages;
    tr_page_map_init(&e->written);
    return e;
}

void tr_page_encoder_free(struct tr_page_encoder *e)
{
    if (!e)
        return;
    tr_bytes_free(tr_columns_join(&e->out, NCOLUMNS));
    tr_page_map_clear(&e->written);
    tr_free(e);
}

static void put_change(struct tr_page_encoder *e, uint64_t vaddr, uint64_t paddr)
{
    tr_put_number(&e->out, NBLOCKS, e->nblocks);
    tr_put_delta(&e->out, LINEAR_PAGE, vaddr >> TR_PAGE_BITS);
    tr_put_delta(&e->out, PHYSICAL_PAGE, paddr == TR_NO_PADDR ? 0 : (paddr >> TR_PAGE_BITS) + 1);
    tr_page_map_set(&e->written, vaddr, paddr);
    e->nblocks = 0;
}

/* These two return whether a reader has all the pages, which they may first write. */
static inline bool cover(struct tr_page_encoder *e, struct tr_page_span span, bool may_write)
{
    for (uint64_t vaddr = span.vaddr; span.npages--; vaddr += TR_PAGE_NBYTES) {
        uint64_t *recent = &e->recent[vaddr / TR_PAGE_NBYTES % NRECENT];
        if (*recent == (vaddr | e->call))
            continue;
        uint64_t paddr = tr_page_map_paddr(e->pages, vaddr);
        if (paddr != tr_page_map_paddr(&e->written, vaddr)) {
            if (!may_write)
                return false;
            put_change(e, vaddr, paddr);
        }
        *recent = vaddr | e->call;
    }
    return true;
}

static bool cover_block(struct tr_page_encoder *e, const struct tr_block *block,
                        const struct tr_access_lists *accesses, const uint32_t *first,
                        bool may_write)
{
    const uint32_t *insns = tr_block_insns(e->tables, block);
    const struct tr_insn *last = tr_insn_at(e->tables, insns[block->length - 1]);
    uint64_t start = tr_insn_at(e->tables, insns[0])->vaddr;
    bool is_covered = cover(e, tr_page_span(start, last->vaddr + last->nbytes - start), may_write);
    for (uint32_t i = first[0]; is_covered && i < first[1]; i++) {
        struct tr_access access = tr_access_load(accesses, i);
        is_covered =
            cover(e, tr_page_span(tr_access_lowest_vaddr(&access), access.count * access.nbytes),
                  may_write);
    }
    return is_covered;
}

/* Only the first step writes, so that the chunk can end with the very step that fills it. */
size_t tr_page_encode(struct tr_page_encoder *e, const tr_step *steps, size_t nsteps,
                      const struct tr_access_lists *accesses, const uint32_t *first)
{
    if (++e->call == TR_PAGE_NBYTES) {
        memset(e->recent, 0, sizeof e->recent);
        e->call = 1;
    }
    for (size_t i = 0; i < nsteps; i++) {
        if (!tr_step_is_block(steps[i]) || tr_step_operand(steps[i]) >= e->tables->blocks->len)
            continue;
        if (!cover_block(e, tr_block_at(e->tables, tr_step_operand(steps[i])), accesses, first + i,
                         i == 0))
            return i;
        e->nblocks++;
        if (i == 0 && tr_page_encoder_is_full(e))
            return 1;
    }
    return nsteps;
}

bool tr_page_encoder_is_full(const struct tr_page_encoder *e)
{
    return tr_columns_nbytes(&e->out) >= CHUNK_NBYTES;
}

struct tr_bytes *tr_page_finish_encoding(struct tr_page_encoder *e)
{
    tr_page_map_clear(&e->written);
    tr_page_map_init(&e->written);
    e->nblocks = 0;
    return tr_columns_join(&e->out, NCOLUMNS);
}

static void find_next_change(struct tr_page_decoder *d)
{
    d->nblocks_left = tr_columns_more(&d->in, NBLOCKS)
                          ? tr_get_number(&d->in, NBLOCKS, TR_MAX_CHUNK_STEPS)
                          : UINT64_MAX;
}

void tr_page_start_decoding(struct tr_page_decoder *d, const struct tr_bytes *payload)
{
    tr_page_map_clear(&d->pages);
    tr_page_map_init(&d->pages);
    tr_columns_split(&d->in, payload, NCOLUMNS);
    find_next_change(d);
}

size_t tr_page_decode(struct tr_page_decoder *d, const tr_step *steps, size_t nsteps)
{
    for (; !d->nblocks_left; find_next_change(d)) {
        uint64_t linear = tr_get_delta(&d->in, LINEAR_PAGE, MAX_PAGE_NUMBER);
        uint64_t physical = tr_get_delta(&d->in, PHYSICAL_PAGE, MAX_PAGE_NUMBER);
        tr_page_map_set(&d->pages, linear << TR_PAGE_BITS,
                        physical ? (physical - 1) << TR_PAGE_BITS : TR_NO_PADDR);
    }
    if (d->in.malformed)
        return 0;
    size_t i = 0;
    for (uint64_t left = d->nblocks_left; i < nsteps && left; i++)
        left -= tr_step_is_block(steps[i]);
    return i;
}

void tr_page_decoder_pass(struct tr_page_decoder *d, const tr_step *steps, size_t nsteps)
{
    for (size_t i = 0; i < nsteps && d->nblocks_left != UINT64_MAX; i++)
        d->nblocks_left -= tr_step_is_block(steps[i]);
}

bool tr_page_finish_decoding(const struct tr_page_decoder *d)
{
    return tr_columns_done(&d->in);
}
