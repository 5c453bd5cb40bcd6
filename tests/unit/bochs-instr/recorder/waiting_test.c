/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Spins and the signs of a fixed time, from made-up pauses and reads of the clock. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <stdio.h>

#include "bochs-instr/recorder/fixed_time.h"
#include "bochs-instr/recorder/spins.h"
#include "libtrace/format/tables.h"

#define START_UP_NINSNS 5000000
#define SET_UP_NINSNS 2000

/* An instruction takes a nanosecond. */
static void read_after(struct tb_fixed_time *signs, uint64_t *count, uint64_t ninsns)
{
    *count += ninsns;
    tb_fixed_time_add_read(signs, (struct tb_clock_read){ *count, *count });
}

static void trials_show_a_fixed_time_only_when_they_grow_as_a_harness_makes_them(void **state)
{
    (void)state;
    static const struct {
        uint64_t thousands[9]; /* of instructions in each trial */
        bool is_timed;
    } cases[] = {
        { { 500, 5000, 50000, 700000 }, true },
        { { 10, 1000, 100000, 1200000 }, true },
        { { 100, 200, 400, 800, 1600, 3200, 6400 }, true },
        { { 100, 200, 500, 1000, 2000, 5000, 10000 }, true },
        { { 500, 5000, 50000, 500000 }, false },
        { { 500, 6600, 83000, 1000000 }, false },
        { { 1000, 2000, 4000, 8000 }, false },
        { { 9000, 9000, 9000, 9000 }, false },
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree struct tb_fixed_time *signs = tb_fixed_time_new();
        uint64_t count = 0;
        for (const uint64_t *trial = cases[i].thousands; *trial; trial++) {
            read_after(signs, &count, SET_UP_NINSNS);
            read_after(signs, &count, 100);
            read_after(signs, &count, *trial * 1000);
        }
        uint64_t ninsns = tb_fixed_time_finish(signs);
        assert_in_range(ninsns, cases[i].is_timed ? count / 2 : 0, cases[i].is_timed ? count : 0);
    }
}

static uint64_t poll_for(uint64_t nanoseconds, uint64_t lap)
{
    g_autofree struct tb_fixed_time *signs = tb_fixed_time_new();
    uint64_t count = 0;
    read_after(signs, &count, 0);
    read_after(signs, &count, START_UP_NINSNS);
    while (count - START_UP_NINSNS < nanoseconds)
        read_after(signs, &count, lap);
    return tb_fixed_time_finish(signs);
}

static void polling_shows_a_fixed_time_only_when_it_ends_on_a_round_one(void **state)
{
    (void)state;
    assert_in_range(poll_for(250000000, 7001), 250000000, 250007000);
    assert_in_range(poll_for(3000000000, 1234567), 3000000000, 3001234566);
    assert_int_equal(poll_for(273000000, 7001), 0);
    assert_int_equal(poll_for(1000000000, 30000000), 0); /* too few reads to tell */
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
        cmocka_unit_test(trials_show_a_fixed_time_only_when_they_grow_as_a_harness_makes_them),
        cmocka_unit_test(polling_shows_a_fixed_time_only_when_it_ends_on_a_round_one),
        cmocka_unit_test(many_spins_keep_their_sum_in_a_short_list),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
