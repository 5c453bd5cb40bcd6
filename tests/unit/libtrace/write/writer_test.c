/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "libtrace/format/format.h"
#include "libtrace/format/sums.h"
#include "tests/unit/libtrace/expect.h"

static const struct tr_ending success = { .complete = true };
static const struct tr_insn nop = {
    16, 0, TR_NONE, TR_NONE, 64, TR_INSN_PLAIN, 1, .bytes = { 0x90 }
};

static struct sample sample;
static struct tr_writer *w;
static int fd;

static int set_up(G_GNUC_UNUSED void **state)
{
    sample_init(&sample, 21, 10, 100, 2);
    fd = file_holding("", 0);
    w = tr_writer_new(fd);
    sample_define(&sample, w);
    return 0;
}

static int tear_down(G_GNUC_UNUSED void **state)
{
    tr_writer_free(w);
    close(fd);
    sample_clear(&sample);
    return 0;
}

static struct opened open_written(unsigned flags)
{
    g_autoptr(GString) bytes = file_contents(dup(fd));
    struct opened opened = open_bytes(bytes->str, bytes->len, flags);
    assert_non_null(opened.trace);
    return opened;
}

static void write_steps(void)
{
    tr_writer_steps(w, (const void *)sample.steps->data, sample.steps->len);
}

/* The failure sticks, and the file never passes for a whole trace. */
static void expect_failure(const char *cause)
{
    expect_text(tr_writer_error(w), cause);
    write_steps();
    assert_false(tr_writer_finish(w, &success, NULL));
    expect_text(tr_writer_error(w), cause);
    g_autoptr(GString) bytes = file_contents(dup(fd));
    expect_refusal(bytes, "no end record");
}

TEST(equal_rows_get_one_number)
{
    struct tr_insn variants[] = { nop, nop, nop, nop, nop, nop, nop, nop, nop };
    uint32_t ninsns = sample.tables.insns->len, nblocks = sample.tables.blocks->len;
    variants[1].vaddr++;
    variants[2].process++;
    variants[3].module = variants[4].module = variants[4].symbol = 0;
    variants[5].bits = 32;
    variants[6].kind = TR_INSN_MARK;
    variants[7].nbytes = 2;
    variants[8].bytes[0]++;
    for (int pass = 0; pass < 2; pass++) {
        for (uint32_t i = 0; i < G_N_ELEMENTS(variants); i++) {
            variants[i].bytes[5] = pass; /* past its length, so no part of it */
            assert_int_equal(tr_writer_insn(w, &variants[i]), ninsns + i);
        }
        assert_int_equal(tr_writer_block(w, (uint32_t[]){ ninsns, ninsns + 1 }, 2), nblocks);
        assert_int_equal(tr_writer_block(w, &ninsns, 1), nblocks + 1);
    }
}

TEST(processes_share_the_code_of_a_file_and_no_other)
{
    struct tr_insn one = nop, other = nop;
    other.process = 1;
    assert_int_not_equal(tr_writer_insn(w, &one), tr_writer_insn(w, &other));
    one.module = other.module = 0;
    assert_int_equal(tr_writer_insn(w, &one), tr_writer_insn(w, &other));
}

TEST(a_killed_writer_leaves_its_closed_chunks)
{
    write_steps();
    struct opened opened = open_written(TR_OPEN_PARTIAL);
    /* The chunk ends with the path that holds step 51, a huge gap. */
    assert_in_range(expect_prefix(opened.trace, &sample), 52, 51 + TR_PATH_MAX_STEPS);
    assert_false(tr_trace_digest(opened.trace, 0, &(uint64_t){ 0 }));
    expect_text(tr_trace_damage(opened.trace)->text, "no end record");
    close_opened(&opened);
}

TEST(many_definitions_close_a_chunk)
{
    g_autofree char *value = g_strnfill(TR_MAX_STRING_NBYTES, 'x');
    tr_writer_steps(w, (const void *)sample.steps->data, 10);
    for (int i = 0; i < 16; i++)
        tr_writer_metadata(w, "warning", value);
    struct opened opened = open_written(TR_OPEN_PARTIAL);
    assert_int_equal(expect_prefix(opened.trace, &sample), 10);
    assert_string_equal(tr_tables_metadata(tr_trace_tables(opened.trace), "warning"), value);
    close_opened(&opened);
}

TEST(many_processes_close_a_chunk)
{
    tr_writer_steps(w, (const void *)sample.steps->data, 10);
    for (uint32_t i = sample.tables.processes->len; i < 32; i++)
        tr_writer_process(w, &(struct tr_process){ .parent = 0 });
    struct opened opened = open_written(TR_OPEN_PARTIAL);
    g_autoptr(GArray) steps = decode_all(opened.trace, &opened.error);
    assert_int_equal(steps->len, 10);
    close_opened(&opened);
}

TEST(an_incomplete_ending_comes_back)
{
    sample.ending = (struct tr_ending){ .exit_status = -1 };
    write_steps();
    assert_true(tr_writer_finish(w, &sample.ending, sample.digests));
    struct opened opened = open_written(0);
    expect_sample(opened.trace, &sample);
    close_opened(&opened);
}

TEST(a_disk_that_fills_is_an_error)
{
    int full = open("/dev/full", O_WRONLY);
    struct tr_writer *late = tr_writer_new(full);
    expect_text(tr_writer_error(late), "No space left");
    tr_writer_free(late);
    assert_int_equal(dup2(full, fd), fd);
    assert_false(tr_writer_finish(w, &success, NULL));
    expect_text(tr_writer_error(w), "No space left");
    close(full);
}

TEST(a_bad_step_is_an_error)
{
    tr_writer_steps(w, (tr_step[]){ STEP(THREAD, 0), STEP(BLOCK, 10) }, 2);
    expect_failure("undefined run");
}

/* It must not pass for the padding of a short path that is known. */
TEST(a_step_of_all_ones_is_an_error)
{
    tr_step steps[3 + TR_PATH_MAX_STEPS] = { STEP(THREAD, 0), STEP(GAP, 1), STEP(THREAD, 0),
                                             STEP(GAP, 1) };
    memset(steps + 4, 0xff, sizeof steps - 4 * sizeof *steps);
    tr_writer_steps(w, steps, G_N_ELEMENTS(steps));
    expect_failure("undefined cause");
}

TEST(a_block_past_a_jump_is_an_error)
{
    struct tr_insn jump = nop;
    jump.vaddr--;
    jump.kind = TR_INSN_JUMP;
    tr_writer_block(w, (uint32_t[]){ tr_writer_insn(w, &jump), tr_writer_insn(w, &nop) }, 2);
    expect_failure("past a jump");
}

TEST(a_bad_ending_is_an_error)
{
    assert_false(tr_writer_finish(w, &(struct tr_ending){ .exit_status = 256 }, NULL));
    expect_failure("exit status");
}

TEST(a_missing_digest_is_an_error)
{
    assert_false(tr_writer_finish(w, &success, g_array_set_size(sample.digests, 1)));
    expect_failure("no digest");
}

TEST(a_long_string_is_an_error)
{
    g_autofree char *value = g_strnfill(TR_MAX_STRING_NBYTES + 1, 'x');
    tr_writer_metadata(w, "warning", value);
    expect_failure("longer than the format's limit");
}

TEST(a_table_stops_at_its_limit)
{
    for (uint32_t i = SAMPLE_THREADS; i < TR_MAX_THREADS; i++)
        assert_int_equal(tr_writer_thread(w, &(struct tr_thread){ 0 }), i);
    tr_writer_thread(w, &(struct tr_thread){ 0 });
    expect_failure(
        "more threads than the format's limit: record a part of the work, or leave out --children");
}

/* Each chunk is 2^22 gaps of 2^28 - 1, so the 8193rd would pass 2^63 - 1. */
TEST(the_total_stops_at_63_bits)
{
    struct tr_thread_sum sum = { .totals.unlogged = (1ULL << 50) - (1 << 22) };
    struct tr_tally *tally = tr_tally_new(&sample.tables);
    struct tr_sums sums;
    tr_sums_init(&sums);
    sums.nsteps = 1 << 22;
    TR_ARRAY_PUSH(sums.threads, sum);
    for (int i = 0; i < 8192; i++, sums.first_instruction += sum.totals.unlogged)
        assert_null(tr_tally_accept(tally, &sums));
    expect_text(tr_tally_accept(tally, &sums), "more instructions than the format's limit");
    assert_int_equal(tr_tally_totals(tally).unlogged, (1ULL << 63) - (1ULL << 35));
    tr_sums_clear(&sums);
    tr_tally_free(tally);
}

#define WITH_WRITER(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_WRITER(equal_rows_get_one_number),
        WITH_WRITER(processes_share_the_code_of_a_file_and_no_other),
        WITH_WRITER(a_step_of_all_ones_is_an_error),
        WITH_WRITER(a_missing_digest_is_an_error),
        WITH_WRITER(a_killed_writer_leaves_its_closed_chunks),
        WITH_WRITER(many_definitions_close_a_chunk),
        WITH_WRITER(many_processes_close_a_chunk),
        WITH_WRITER(an_incomplete_ending_comes_back),
        WITH_WRITER(a_disk_that_fills_is_an_error),
        WITH_WRITER(a_bad_step_is_an_error),
        WITH_WRITER(a_block_past_a_jump_is_an_error),
        WITH_WRITER(a_bad_ending_is_an_error),
        WITH_WRITER(a_long_string_is_an_error),
        WITH_WRITER(a_table_stops_at_its_limit),
        WITH_WRITER(the_total_stops_at_63_bits),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
