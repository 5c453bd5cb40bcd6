/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Spins and the signs of a fixed time, from made-up pauses and reads of the clock. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <stdio.h>

#include "bochs-instr/recorder/deadlines.h"
#include "bochs-instr/recorder/spins.h"
#include "bochs-instr/recorder/trials.h"
#include "libtrace/format/tables.h"

#define START_UP_NINSNS 5000000
#define SET_UP_NINSNS 2000

enum depth { STARTS, STOPS, ELSEWHERE };

/* An instruction takes a nanosecond. */
static struct tb_clock_read read_after(uint64_t *count, uint64_t ninsns, enum depth depth)
{
    *count += ninsns;
    return (struct tb_clock_read){ *count, *count, depth };
}

static uint64_t finish(struct tb_timed *timed)
{
    uint64_t ninsns = tb_timed_ninsns(timed);
    tb_timed_clear(timed);
    return ninsns;
}

struct run {
    uint64_t thousands[9]; /* of instructions in each trial */
    uint64_t set_up;       /* before each */
    bool has_one_depth, reads_in_trials;
};

/* The percentage of the trials' instructions, at most 100, that show a sign. */
static uint64_t share_timed(const struct run *run)
{
    struct tb_timed timed = { 0 };
    struct tb_trials *trials = tb_trials_new(&timed);
    uint64_t count = 0, total = 0;
    for (const uint64_t *trial = run->thousands; *trial; total += *trial++ * 1000) {
        uint64_t early = run->reads_in_trials ? 777 : 0;
        tb_trials_add_read(trials, read_after(&count, MAX(run->set_up, SET_UP_NINSNS), STARTS));
        if (early)
            tb_trials_add_read(trials, read_after(&count, early, ELSEWHERE));
        tb_trials_add_read(
            trials, read_after(&count, *trial * 1000 - early, run->has_one_depth ? STARTS : STOPS));
    }
    tb_trials_free(trials);
    return MIN(100 * finish(&timed) / total, 100);
}

static void trials_that_grow_as_a_harness_makes_them_show_a_fixed_time(void **state)
{
    (void)state;
    static const struct run runs[] = {
        { .thousands = { 500, 5000, 50000, 700000 } },
        { .thousands = { 500, 5000, 50000, 700000 }, .set_up = 9000000, .has_one_depth = true },
        { .thousands = { 10, 1000, 100000, 1200000 }, .reads_in_trials = true },
        { .thousands = { 3000, 30000, 141000 } },             /* 47 passes for 0.1 s */
        { .thousands = { 100000, 700000 } },                  /* one slow pass, then seven */
        { .thousands = { 40, 500, 6000, 70000, 250000 } },    /* a pass grows dearer */
        { .thousands = { 30, 300, 3000, 9900, 9900, 9900 } }, /* repetitions */
        { .thousands = { 100, 200, 400, 800, 1600, 3200, 6400 } },
        { .thousands = { 100, 200, 500, 1000, 2000, 5000, 10000 }, .has_one_depth = true },
    };
    for (size_t i = 0; i < G_N_ELEMENTS(runs); i++)
        assert_int_equal(share_timed(&runs[i]), 100);
}

static void fixed_work_on_growing_sizes_shows_none(void **state)
{
    (void)state;
    static const struct run runs[] = {
        { .thousands = { 500, 5000, 50000, 500000 } },
        { .thousands = { 70, 700, 7000, 14000 } },
        { .thousands = { 23, 280, 3280, 38000, 210000 } }, /* n log n, and then five times n */
        { .thousands = { 10000, 100000 } },                /* a warm-up, and ten passes */
        { .thousands = { 100, 200, 400, 800, 1600, 3200, 6400 }, .set_up = 16000 },
        { .thousands = { 1000, 2000, 4000, 8000 } },
        { .thousands = { 9000, 9000, 9000, 9000 } },
    };
    for (size_t i = 0; i < G_N_ELEMENTS(runs); i++)
        assert_int_equal(share_timed(&runs[i]), 0);
}

/* Each pass sets up with the timer paused. Returns whether most of the run shows a sign. */
static bool is_timed_with_pauses(const int npasses[static 4])
{
    struct tb_timed timed = { 0 };
    struct tb_trials *trials = tb_trials_new(&timed);
    uint64_t count = 0;
    for (int trial = 0; trial < 4; trial++) {
        for (int pass = 0; pass <= npasses[trial]; pass++) {
            tb_trials_add_read(trials, read_after(&count, pass ? 18000 : SET_UP_NINSNS, STARTS));
            tb_trials_add_read(trials, read_after(&count, pass ? 20000 + pass : 100, STOPS));
        }
    }
    tb_trials_free(trials);
    return finish(&timed) > count / 2;
}

static void trials_that_pause_are_known_by_their_numbers_of_passes(void **state)
{
    (void)state;
    assert_true(is_timed_with_pauses((int[]){ 1, 10, 100, 437 }));
    assert_false(is_timed_with_pauses((int[]){ 100, 100, 100, 100 }));
    assert_false(is_timed_with_pauses((int[]){ 8, 64, 512, 4096 }));
}

/* Other code reads the clock at once after the loop. */
static uint64_t poll_for(uint64_t nanoseconds, uint64_t lap)
{
    struct tb_timed timed = { 0 };
    g_autofree struct tb_deadlines *deadlines = tb_deadlines_new(&timed);
    uint64_t count = 0;
    tb_deadlines_add_read(deadlines, read_after(&count, 0, ELSEWHERE));
    tb_deadlines_add_read(deadlines, read_after(&count, START_UP_NINSNS, STARTS));
    while (count - START_UP_NINSNS < nanoseconds)
        tb_deadlines_add_read(deadlines, read_after(&count, lap, STOPS));
    for (int i = 0; i < 1000; i++)
        tb_deadlines_add_read(deadlines, read_after(&count, lap / 100 * 97, ELSEWHERE));
    tb_deadlines_finish(deadlines);
    return finish(&timed);
}

static void polling_shows_a_fixed_time_only_when_it_ends_on_a_round_one(void **state)
{
    (void)state;
    /* From the loop's first read to its last. */
    assert_int_equal(poll_for(250000000, 7001), 250000000 / 7001 * 7001);
    assert_int_equal(poll_for(3000000000, 765432), 3000000000 / 765432 * 765432);
    assert_int_equal(poll_for(273000000, 7001), 0);
    assert_int_equal(poll_for(1000000000, 30000000), 0); /* too few reads to tell */
}

static void fixed_work_that_polls_seldom_ends_on_a_round_time(void **state)
{
    (void)state;
    enum { NRUNS = 200, MAX_PERCENT = 5 };
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    int ntimed = 0;
    for (int run = 0; run < NRUNS; run++) {
        struct tb_timed timed = { 0 };
        g_autofree struct tb_deadlines *deadlines = tb_deadlines_new(&timed);
        uint64_t count = START_UP_NINSNS, lap = g_rand_int_range(random, 10000, 100000);
        for (int pass = 0; pass < 5000; pass++) {
            /* A collector interrupts, and reads the clock too. */
            if (pass % 100 == 50)
                tb_deadlines_add_read(deadlines, read_after(&count, 9 * lap, ELSEWHERE));
            tb_deadlines_add_read(deadlines, read_after(&count, lap, STOPS));
        }
        tb_deadlines_finish(deadlines);
        ntimed += finish(&timed) > 0;
    }
    assert_in_range(ntimed, 0, NRUNS * MAX_PERCENT / 100);
}

static void many_spins_keep_their_sum_in_a_short_list(void **state)
{
    (void)state;
    enum { NSPINS = 100000, PASS = 5, MAX_ITEMS = 1024 };
    struct tb_spins spins = { 0 };
    for (uint64_t i = 0, count = 0; i < NSPINS; i++) {
        count += 1001 + i % 5000;
        for (int pause = 0; pause < 3; pause++, count += PASS)
            tb_spins_add_pause(&spins, count, 2 * count);
    }
    FILE *file = tmpfile();
    struct tr_writer *writer = tr_writer_new(fileno(file));
    tb_spins_write(&spins, 0, writer);
    const struct tr_tables *tables = tr_writer_tables(writer);
    uint64_t total = 0;
    for (uint32_t i = 0; i < tables->metadata->len; i++)
        total += g_ascii_strtoull(strrchr(tr_metadata_at(tables, i)->value, ',') + 1, NULL, 10);
    assert_int_equal(total, NSPINS * 2 * PASS);
    assert_in_range(tables->metadata->len, 1, MAX_ITEMS);
    tr_writer_free(writer);
    fclose(file);
    tb_spins_clear(&spins);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(trials_that_grow_as_a_harness_makes_them_show_a_fixed_time),
        cmocka_unit_test(fixed_work_on_growing_sizes_shows_none),
        cmocka_unit_test(trials_that_pause_are_known_by_their_numbers_of_passes),
        cmocka_unit_test(polling_shows_a_fixed_time_only_when_it_ends_on_a_round_one),
        cmocka_unit_test(fixed_work_that_polls_seldom_ends_on_a_round_time),
        cmocka_unit_test(many_spins_keep_their_sum_in_a_short_list),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
