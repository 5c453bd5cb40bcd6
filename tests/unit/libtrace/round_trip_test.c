/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include <unistd.h>

#include "common/io.h"
#include "expect.h"
#include "libtrace/format/columns.h"
#include "libtrace/format/format.h"

TEST(random_traces_come_back)
{
    for (uint32_t seed = 0; seed < 40; seed++) {
        struct sample sample;
        sample_init(&sample, seed, 2 + seed * seed, seed * seed * 20, 1 + seed % 5);
        g_autoptr(GString) bytes = sample_write(&sample, 1000);
        expect_bytes_hold(bytes, &sample);
        sample_clear(&sample);
    }
}

TEST(batches_leave_no_mark)
{
    struct sample sample;
    sample_init(&sample, 1, 50, 20000, 4);
    /* A loop, so that whole paths are known when they come. */
    for (guint i = 8000; i < 12000; i++)
        if (tr_step_kind(g_array_index(sample.steps, tr_step, i)) != TR_STEP_THREAD)
            g_array_index(sample.steps, tr_step, i) =
                i % 1000 ? STEP(REPS, i % 5) : STEP(SWITCH, 0);
    g_autoptr(GString) whole = sample_write(&sample, 20000);
    for (size_t batch = 1; batch < 20000; batch *= 7) {
        g_autoptr(GString) split = sample_write(&sample, batch);
        assert_true(g_string_equal(whole, split));
    }
    sample_clear(&sample);
}

TEST(chunks_may_end_anywhere)
{
    struct sample sample;
    sample_init(&sample, 9, 12, 600, 1);
    for (size_t batch = 1; batch < 20; batch += 3) {
        g_autoptr(GString) bytes = sample_write_in_chunks(&sample, batch, true);
        expect_bytes_hold(bytes, &sample);
    }
    sample_clear(&sample);
}

TEST(gunzipped_and_regzipped_read_the_same)
{
    struct sample sample;
    sample_init(&sample, 2, 3000, 100000, 3);
    g_autoptr(GString) bytes = sample_write(&sample, 4096);
    g_autoptr(GString) plain = gunzipped(bytes);
    g_autoptr(GString) again = gzipped(plain);
    expect_bytes_hold(plain, &sample);
    expect_bytes_hold(again, &sample);
    sample_clear(&sample);
}

struct feed {
    int fd;
    const GString *bytes;
};

static void *trickle(void *data)
{
    const struct feed *feed = data;
    for (size_t i = 0; i < feed->bytes->len; i++)
        tr_write_all(feed->fd, feed->bytes->str + i, 1);
    close(feed->fd);
    return NULL;
}

TEST(a_pipe_can_be_decoded_twice)
{
    struct sample sample;
    struct tr_error err;
    int ends[2];
    sample_init(&sample, 3, 20, 5000, 3);
    g_autoptr(GString) bytes = sample_write(&sample, 100);
    assert_int_equal(pipe(ends), 0);
    struct feed feed = { ends[1], bytes };
    GThread *feeder = g_thread_new("feeder", trickle, &feed);
    struct tr_trace *trace = tr_trace_open_fd(ends[0], 0, 0, &err);
    expect_sample(trace, &sample);
    expect_sample(trace, &sample);
    g_thread_join(feeder);
    tr_trace_free(trace);
    close(ends[0]);
    sample_clear(&sample);
}

TEST(members_state_their_size_and_role)
{
    static const uint8_t roles[] = { TR_MEMBER_HEADER, TR_MEMBER_TABLES,   TR_MEMBER_SUMS,
                                     TR_MEMBER_PATHS,  TR_MEMBER_SEQUENCE, TR_MEMBER_SUMS,
                                     TR_MEMBER_PATHS,  TR_MEMBER_SEQUENCE, TR_MEMBER_END };
    struct sample sample;
    sample_init(&sample, 4, 10, 100, 1);
    g_autoptr(GString) bytes = sample_write_in_chunks(&sample, 50, true);
    size_t offset = 0;
    for (size_t i = 0; i < sizeof roles; i++) {
        const uint8_t *member = (const uint8_t *)bytes->str + offset;
        assert_memory_equal(member, "\x1f\x8b\x08\x06\0\0\0\0\0\xff\x11\0TR\x0d\0", 16);
        assert_int_equal(member[20], roles[i]);
        offset += tr_load_u32(member + 16);
    }
    assert_int_equal(offset, bytes->len);
    sample_clear(&sample);
}

TEST(a_long_loop_spans_chunks_and_takes_little_room)
{
    struct sample sample;
    sample_init(&sample, 5, 2, 1, 1);
    g_array_set_size(sample.steps, TR_MAX_CHUNK_STEPS + 1000);
    for (uint32_t i = 1; i < sample.steps->len; i++)
        g_array_index(sample.steps, tr_step, i) = STEP(BLOCK, 0);
    g_autoptr(GString) bytes = sample_write(&sample, 999999);
    assert_in_range(bytes->len, 1, 3000);
    expect_bytes_hold(bytes, &sample);
    sample_clear(&sample);
}

TEST(totals_pass_32_bits)
{
    struct sample sample;
    sample_init(&sample, 6, 2, 1, 1);
    for (int i = 0; i < 20; i++)
        g_array_append_vals(sample.steps,
                            (tr_step[]){ STEP(REPS, 250000000), STEP(GAP, 250000001) }, 2);
    g_autoptr(GString) bytes = sample_write(&sample, 7);
    struct opened opened = open_bytes(bytes->str, bytes->len, 0);
    expect_sample(opened.trace, &sample);
    assert_int_equal(tr_tally_totals(tr_trace_tally(opened.trace)).unlogged, 5000000020);
    assert_int_equal(tr_tally_totals(tr_trace_tally(opened.trace)).rep_iterations, 5000000000);
    close_opened(&opened);
    sample_clear(&sample);
}

static void append_steps(struct sample *sample, const tr_step *steps, size_t nsteps)
{
    g_array_append_vals(sample->steps, steps, nsteps);
}

/* Each gap makes a path of its own after one context, so ranks take one, two and four bytes. */
TEST(paths_of_every_rank_come_back)
{
    enum { NPATHS = 4200 };
    struct sample sample;
    sample_init(&sample, 7, 2, 1, 1);
    for (uint32_t i = 0; i < 3 * NPATHS; i++)
        append_steps(&sample, (tr_step[]){ STEP(GAP, i * 11 % NPATHS), STEP(THREAD, 0) }, 2);
    for (size_t batch = 1000; batch < 100000; batch *= 30) {
        g_autoptr(GString) bytes = sample_write_in_chunks(&sample, batch, true);
        expect_bytes_hold(bytes, &sample);
    }
    sample_clear(&sample);
}

/* One fair coin picks the call site, and the callee is always the same. */
TEST(a_random_call_costs_less_than_a_byte)
{
    enum { NCALLS = 40000 };
    g_autoptr(GRand) rand = g_rand_new_with_seed(8);
    struct sample sample;
    sample_init(&sample, 8, 40, 1, 1);
    for (int i = 0; i < NCALLS; i++) {
        uint32_t site = g_rand_boolean(rand);
        append_steps(&sample, (tr_step[]){ STEP(BLOCK_CALL, site) }, 1);
        for (int block = 4; block < 14; block++)
            append_steps(&sample, (tr_step[]){ STEP(BLOCK, block) }, 1);
        append_steps(&sample, (tr_step[]){ STEP(BLOCK_RETURN, 14), STEP(BLOCK, 2 + site) }, 2);
    }
    g_autoptr(GString) bytes = sample_write(&sample, 1000);
    assert_in_range(bytes->len * 8, NCALLS, 8 * NCALLS);
    sample_clear(&sample);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_traces_come_back),
        cmocka_unit_test(batches_leave_no_mark),
        cmocka_unit_test(chunks_may_end_anywhere),
        cmocka_unit_test(gunzipped_and_regzipped_read_the_same),
        cmocka_unit_test(a_pipe_can_be_decoded_twice),
        cmocka_unit_test(members_state_their_size_and_role),
        cmocka_unit_test(a_long_loop_spans_chunks_and_takes_little_room),
        cmocka_unit_test(totals_pass_32_bits),
        cmocka_unit_test(paths_of_every_rank_come_back),
        cmocka_unit_test(a_random_call_costs_less_than_a_byte),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
