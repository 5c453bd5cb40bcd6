/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The decoder's items and their dictionary, which fills up and starts again. */
#include "libtrace/format/format.h"
#include "tests/unit/libtrace/expect.h"

static void append_item(GArray *steps, const struct tr_paths *paths, tr_item item)
{
    if (!tr_item_is_path(item)) {
        g_array_append_val(steps, item);
        return;
    }
    const struct tr_path *path = tr_path_at(paths, tr_step_operand(item));
    g_array_append_vals(steps, path->steps, path->nsteps);
}

TEST(passing_and_expanding_may_take_turns)
{
    struct sample sample;
    sample_init(&sample, 1, 20, 5000, 5);
    g_autoptr(GString) bytes = sample_write(&sample, 100);
    g_autoptr(GArray) steps = g_array_new(FALSE, FALSE, sizeof(tr_step));
    struct opened opened = skim_bytes(bytes);
    struct tr_decoder *decoder = tr_decoder_new(opened.trace);
    struct tr_items items;
    struct tr_steps batch;
    for (size_t turn = 0; tr_decoder_peek(decoder, &items, &opened.error) == TR_DECODE_STEPS;
         turn++) {
        size_t nitems = MIN(turn % 5, items.nitems);
        for (size_t i = 0; i < nitems; i++)
            append_item(steps, items.paths, items.items[i]);
        tr_decoder_pass(decoder, nitems);
        if (tr_decoder_expand(decoder, 1 + turn % 3, &batch, &opened.error) == TR_DECODE_STEPS)
            g_array_append_vals(steps, batch.steps, batch.nsteps);
    }
    assert_int_equal(steps->len, sample.steps->len);
    assert_memory_equal(steps->data, sample.steps->data, steps->len * sizeof(tr_step));
    tr_decoder_free(decoder);
    close_opened(&opened);
    sample_clear(&sample);
}

static size_t count_steps(struct tr_decoder *decoder)
{
    struct tr_steps batch;
    struct tr_error err;
    size_t nsteps = 0;
    while (tr_decoder_next(decoder, &batch, &err) == TR_DECODE_STEPS)
        nsteps += batch.nsteps;
    assert_int_equal(tr_decoder_next(decoder, &batch, &err), TR_DECODE_END);
    tr_decoder_free(decoder);
    return nsteps;
}

/* Five chunks of two steps. Process 1 runs only in the second and third. */
TEST(decoding_may_start_within_a_chunk_and_end_after_another)
{
    static const uint32_t threads[] = { 0, 1, 1, 2, 0 };
    struct sample sample;
    sample_init(&sample, 2, 2, 0, 1);
    for (size_t i = 0; i < G_N_ELEMENTS(threads); i++)
        g_array_append_vals(sample.steps, (tr_step[]){ STEP(THREAD, threads[i]), STEP(GAP, 9) }, 2);
    g_autoptr(GString) bytes = sample_write_in_chunks(&sample, 2, true);
    struct opened opened = skim_bytes(bytes);
    struct tr_decoder *decoder = tr_decoder_new(opened.trace);
    tr_decoder_narrow(decoder, 0, 0, tr_decoder_chunks_through(decoder, 1));
    assert_int_equal(count_steps(decoder), 6);
    tr_decoder_narrow(decoder = tr_decoder_new(opened.trace), 1, 1, 4);
    assert_int_equal(count_steps(decoder), 5);
    close_opened(&opened);
    sample_clear(&sample);
}

/* Stops after at most `nbatches`, and returns whether it came to the end. */
static bool expect_steps_from(struct tr_decoder *decoder, const struct sample *sample, size_t first,
                              unsigned nbatches)
{
    struct tr_steps batch;
    struct tr_error err;
    enum tr_decode_result result = TR_DECODE_STEPS;
    for (bool names_thread = first; nbatches-- && result == TR_DECODE_STEPS; names_thread = false) {
        assert_int_not_equal(result = tr_decoder_next(decoder, &batch, &err), TR_DECODE_FAILED);
        size_t nsteps = batch.nsteps - names_thread;
        assert_in_range(first + nsteps, first, sample->steps->len);
        assert_memory_equal(batch.steps + names_thread,
                            &g_array_index(sample->steps, tr_step, first),
                            nsteps * sizeof(tr_step));
        first += nsteps;
    }
    return result == TR_DECODE_END && first == sample->steps->len;
}

/* Each takes over the dictionary and the chunks that the last one, or a wrong hint, has left. */
TEST(decoders_may_follow_and_overlap_each_other_anywhere)
{
    enum { CHUNK_NSTEPS = 500, NCHUNKS = 8 };
    struct sample sample;
    sample_init(&sample, 4, 20, CHUNK_NSTEPS * NCHUNKS, 1);
    g_autoptr(GString) bytes = sample_write_in_chunks(&sample, CHUNK_NSTEPS, true);
    g_autoptr(GRand) rand = g_rand_new_with_seed(1);
    struct opened opened = skim_bytes(bytes);
    tr_decoder_expect(opened.trace, TR_NONE, tr_tally_totals(tr_trace_tally(opened.trace)).logged);
    struct tr_decoder *decoders[2] = { 0 };
    for (unsigned turn = 0; turn < 200; turn++) {
        struct tr_decoder **decoder = &decoders[g_rand_int_range(rand, 0, 2)];
        uint32_t chunk = g_rand_int_range(rand, 0, NCHUNKS);
        bool goes_to_end = turn % 4 == 0;
        tr_decoder_free(*decoder);
        tr_decoder_seek(*decoder = tr_decoder_new(opened.trace), chunk, (uint64_t[2]){ 0 });
        assert_true(expect_steps_from(*decoder, &sample, (size_t)chunk * CHUNK_NSTEPS,
                                      goes_to_end ? UINT_MAX : turn % 4) ||
                    !goes_to_end);
    }
    tr_decoder_free(decoders[0]);
    tr_decoder_free(decoders[1]);
    close_opened(&opened);
    sample_clear(&sample);
}

#define NSPARE 1000

/* A lone step, then a path of one step that has no equal until the numbers wrap. */
static void add_short_paths(struct sample *sample, uint32_t npaths)
{
    tr_step *steps = (void *)g_array_set_size(sample->steps, 2 * npaths)->data;
    for (size_t i = 0; i < npaths; i++) {
        steps[2 * i] = STEP(THREAD, 0);
        steps[2 * i + 1] = STEP(REPS, 1 + i % (TR_MAX_PATHS + NSPARE / 2));
    }
}

/* Returns the steps from that chunk on, and counts the dictionaries that end there. */
static GArray *steps_from(struct tr_trace *trace, uint32_t chunk, unsigned *nends)
{
    GArray *steps = g_array_new(FALSE, FALSE, sizeof(tr_step));
    struct tr_decoder *decoder = tr_decoder_new(trace);
    struct tr_items items;
    struct tr_error err;
    tr_decoder_seek(decoder, chunk, (uint64_t[2]){ 0 });
    for (*nends = 0; tr_decoder_peek(decoder, &items, &err) == TR_DECODE_STEPS;) {
        assert_true(items.paths->rows->len <= TR_MAX_PATHS);
        *nends += items.end_dictionary;
        for (size_t i = 0; i < items.nitems; i++)
            append_item(steps, items.paths, items.items[i]);
        tr_decoder_pass(decoder, items.nitems);
    }
    assert_int_equal(tr_decoder_peek(decoder, &items, &err), TR_DECODE_END);
    tr_decoder_free(decoder);
    return steps;
}

/* A chunk has 2^19 items, so the dictionary is full after four. */
TEST(a_full_dictionary_starts_again_and_a_seek_may_land_on_either_side)
{
    struct sample sample;
    unsigned nends;
    sample_init(&sample, 3, 2, 0, 1);
    add_short_paths(&sample, TR_MAX_PATHS + NSPARE);
    g_autoptr(GString) bytes = sample_write(&sample, 77777);
    struct opened opened = skim_bytes(bytes);
    for (uint32_t chunk = 3; chunk <= 4; chunk++) {
        g_autoptr(GArray) steps = steps_from(opened.trace, chunk, &nends);
        size_t nskipped = (size_t)chunk << 19;
        assert_int_equal(nends, chunk == 3);
        assert_int_equal(steps->len - 1, sample.steps->len - nskipped);
        assert_memory_equal(&g_array_index(steps, tr_step, 1),
                            &g_array_index(sample.steps, tr_step, nskipped),
                            (steps->len - 1) * sizeof(tr_step));
    }
    close_opened(&opened);
    sample_clear(&sample);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(passing_and_expanding_may_take_turns),
        cmocka_unit_test(decoding_may_start_within_a_chunk_and_end_after_another),
        cmocka_unit_test(decoders_may_follow_and_overlap_each_other_anywhere),
        cmocka_unit_test(a_full_dictionary_starts_again_and_a_seek_may_land_on_either_side),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
