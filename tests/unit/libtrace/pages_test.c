/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Physical addresses, through the writer and the reader. */
#include "expect.h"
#include "libtrace/codec/page_coder.h"

#define NSTEPS 40
#define NROUNDS 2
#define REP_NPAGES 8192

/* Scattered, so that each costs many bytes, and elsewhere in each round. */
static uint64_t paddr_in(unsigned round, uint64_t vaddr)
{
    return (tr_hash_mix(round, vaddr / TR_PAGE_NBYTES) >> 1 & -TR_PAGE_NBYTES) +
           vaddr % TR_PAGE_NBYTES;
}

/* Each step is a REP over pages of its own. */
static struct tr_access access_of(unsigned step)
{
    return (struct tr_access){ (1 + 2 * step) * REP_NPAGES * TR_PAGE_NBYTES + 1,
                               REP_NPAGES * TR_PAGE_NBYTES / 2,
                               2,
                               TR_ACCESS_WRITE,
                               0,
                               step % 2 };
}

static struct tr_page_span pages_of(const struct tr_access *access)
{
    return tr_page_span(tr_access_lowest_vaddr(access), access->count * access->nbytes);
}

static void map_span(struct tr_page_map *map, unsigned round, struct tr_page_span span)
{
    for (; span.npages--; span.vaddr += TR_PAGE_NBYTES)
        tr_page_map_set(map, span.vaddr, paddr_in(round, span.vaddr));
}

static uint64_t code_vaddr(const struct tr_tables *t)
{
    return tr_insn_at(t, *tr_block_insns(t, tr_block_at(t, 0)))->vaddr;
}

static GString *write_rounds(const struct sample *sample, size_t batch)
{
    tr_step steps[NSTEPS];
    uint32_t descriptors[NSTEPS], first[NSTEPS + 1] = { 0 };
    uint64_t vaddrs[NSTEPS], counts[NSTEPS];
    struct tr_access_lists lists = { descriptors, vaddrs, counts };
    struct tr_page_map map;
    int fd = file_holding("", 0);
    struct tr_writer *w = tr_writer_new(fd);
    tr_page_map_init(&map);
    sample_define(sample, w);
    tr_writer_want_accesses(w);
    tr_writer_want_pages(w, &map);
    tr_writer_steps(w, &(tr_step){ STEP(THREAD, 0) }, 1);
    for (unsigned round = 0; round < NROUNDS; round++) {
        map_span(&map, round, tr_page_span(code_vaddr(&sample->tables), 1));
        for (unsigned i = 0; i < NSTEPS; i++) {
            struct tr_access access = access_of(i);
            steps[i] = STEP(BLOCK, 0);
            first[i + 1] = i + 1;
            tr_access_store(&lists, i, &access);
            map_span(&map, round, pages_of(&access));
        }
        for (size_t i = 0; i < NSTEPS; i += batch)
            tr_writer_steps_with_accesses(w, steps + i, batch, &lists, first + i);
    }
    assert_true(tr_writer_finish(w, &sample->ending, NULL));
    tr_writer_free(w);
    tr_page_map_clear(&map);
    return file_contents(fd);
}

static void expect_pages(const struct tr_steps *batch, unsigned round, struct tr_page_span span)
{
    for (uint64_t vaddr = span.vaddr + 5; span.npages--; vaddr += TR_PAGE_NBYTES)
        if (tr_page_map_paddr(batch->pages, vaddr) != paddr_in(round, vaddr))
            fail();
}

TEST(pages_come_back_across_the_chunks_that_they_fill_however_steps_were_handed_over)
{
    struct sample sample;
    sample_init(&sample, 1, 2, 0, 1);
    g_autoptr(GString) bytes = write_rounds(&sample, NSTEPS), singly = write_rounds(&sample, 1);
    assert_true(g_string_equal(bytes, singly));
    struct opened opened = open_bytes(bytes->str, bytes->len, 0);
    struct tr_decoder *decoder = tr_decoder_new(opened.trace);
    struct tr_steps batch;
    unsigned nblocks = 0;
    assert_true(tr_decoder_chunks_through(decoder, TR_NONE) > 1);
    assert_true(tr_decoder_want_accesses(decoder));
    while (tr_decoder_next(decoder, &batch, &opened.error) == TR_DECODE_STEPS) {
        for (uint32_t n = 0; n < batch.first_access[batch.nsteps]; n++, nblocks++) {
            expect_pages(&batch, nblocks / NSTEPS, pages_of(&batch.accesses[n]));
            expect_pages(&batch, nblocks / NSTEPS, tr_page_span(code_vaddr(&sample.tables), 1));
        }
    }
    assert_int_equal(tr_decoder_next(decoder, &batch, &opened.error), TR_DECODE_END);
    assert_int_equal(nblocks, NROUNDS * NSTEPS);
    tr_decoder_free(decoder);
    close_opened(&opened);
    sample_clear(&sample);
}

/* Whether the payload is right for a chunk of two block steps. */
static bool decodes(const char *bytes, size_t nbytes)
{
    static const tr_step steps[] = { STEP(BLOCK, 0), STEP(BLOCK, 0) };
    g_autoptr(GString) payload = g_string_new_len(bytes, (gssize)nbytes);
    struct tr_page_decoder decoder;
    size_t done = 0, taken = 1;
    tr_page_map_init(&decoder.pages);
    tr_page_start_decoding(&decoder, BYTES_OF(payload));
    for (; taken && done < G_N_ELEMENTS(steps); done += taken) {
        taken = tr_page_decode(&decoder, steps + done, G_N_ELEMENTS(steps) - done);
        tr_page_decoder_pass(&decoder, steps + done, taken);
    }
    tr_page_map_clear(&decoder.pages);
    return taken && tr_page_finish_decoding(&decoder);
}

#define DECODES(literal) decodes(literal, sizeof(literal) - 1)

TEST(a_record_that_is_missing_or_malformed_is_refused)
{
    assert_true(DECODES("\1\1\1\2\1\2"));
    assert_false(DECODES(""));
    assert_false(DECODES("\1\2\1\2\1\2")); /* after the last step */
    assert_false(DECODES("\1\1\1\2\0"));   /* no physical page */
    assert_false(DECODES("\1\1\1\1\1\2")); /* page -1 */
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(
            pages_come_back_across_the_chunks_that_they_fill_however_steps_were_handed_over),
        cmocka_unit_test(a_record_that_is_missing_or_malformed_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
