/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "libtrace/format/format.h"
#include "libtrace/format/rows.h"
#include "tests/unit/libtrace/expect.h"

/* Blocks 0, 1 and 2 end in a plain instruction, a REP and a mark; 3 in a branch; 4 in a jump. */
static void make_tables(struct tr_tables *t)
{
    tr_tables_init(t);
    assert_null(tr_rows_add_process(t, (struct tr_process){ .parent = TR_NONE }));
    assert_null(tr_rows_add_mark(t, (struct tr_mark){ .name = "" }));
    for (uint32_t i = 0; i <= TR_INSN_JUMP; i++) {
        struct tr_insn insn = { i, 0, TR_NONE, TR_NONE, .bits = 64, .kind = i, .nbytes = 1 };
        assert_null(tr_rows_add_thread(t, (struct tr_thread){ 0 }));
        assert_null(tr_rows_add_insn(t, &insn));
        assert_null(tr_rows_add_block(t, &i, 1));
    }
}

/* A word is a letter for the kind, in the order of enum tr_step_kind, and a digit. */
static void add_steps(struct tr_tally *tally, const char *text, bool one_by_one)
{
    static const char letters[] = "rkcngpTELSRDXM";
    g_auto(GStrv) words = g_strsplit(text, " ", 0);
    tr_step steps[32];
    size_t nsteps = g_strv_length(words);
    for (size_t i = 0; i < nsteps; i++)
        steps[i] = tr_step_make(strchr(letters, words[i][0]) - letters, words[i][1] - '0');
    for (size_t i = 0, batch = one_by_one ? 1 : nsteps; i < nsteps; i += batch)
        tr_tally_add(tally, steps + i, batch);
}

static void expect_fallthroughs(const struct tr_tally *tally, const char *name, const char *wanted)
{
    g_autoptr(GArray) fallthroughs = tr_tally_fallthroughs(tally);
    g_autoptr(GString) got = g_string_new(NULL);
    for (uint32_t i = 0; i < fallthroughs->len; i++) {
        struct tr_fallthrough fallthrough = g_array_index(fallthroughs, struct tr_fallthrough, i);
        g_string_append_printf(got, "%s%u>%u x%ju", i ? "; " : "", fallthrough.from, fallthrough.to,
                               fallthrough.count);
    }
    if (strcmp(got->str, wanted) != 0)
        fail_msg("%s: expected \"%s\", got \"%s\"", name, wanted, got->str);
}

static const struct {
    const char *name, *steps, *fallthroughs;
} cases[] = {
    { "only an open run joins", "T0 r0 r1 r2 r3 r4 r0", "0>1 x1; 1>2 x1; 2>3 x1" },
    { "counted and sorted", "T0 r1 k3 r0 r4 r0 r3 r0 r4 r0 r4", "0>3 x1; 0>4 x3; 1>3 x1" },
    { "a loop that changes course", "T0 r0 r1 r0 r1 r0 r1 r0 r0 r0 r1", "0>0 x2; 0>1 x4; 1>0 x3" },
    { "a gap comes between", "T0 r0 g5 r1", "" },
    { "an empty gap does not", "T0 r0 g0 r1", "0>1 x1" },
    { "nor do amounts, frames or marks", "T0 r0 p9 E0 L2 M0 r1", "0>1 x1" },
    { "nor does another thread", "T0 r0 T1 r2 g1 T0 r1", "0>1 x1" },
    { "each thread joins its own", "T0 r0 T1 r2 T0 r4 T1 r4", "0>4 x1; 2>4 x1" },
    { "a diversion comes between", "T0 r0 D0 r1", "" },
    { "so does an exec", "T0 r0 X0 r1", "" },
    { "a handler that resumes", "T0 r0 S0 r2 r4 g2 R1 r1", "0>1 x1; 2>4 x1" },
    { "a handler that moves on", "T0 r0 S0 r2 R0 r1", "" },
    { "nested handlers", "T0 r0 S0 r1 S0 r4 R1 r2 R1 r3", "0>3 x1; 1>2 x1" },
    { "the inner one moves on", "T0 r0 S0 r1 S0 r4 R0 r2 R1 r3", "0>3 x1" },
    { "handlers back to back", "T0 r0 S0 r4 R1 S0 r4 R1 r1", "0>1 x1" },
    { "an abandoned handler", "T0 r0 S0 r4 r1 S0 r4 R1 r2", "1>2 x1" },
    { "a return with no handler", "T0 r0 R1 r1", "" },
    { "exec forgets handlers", "T0 r0 S0 X0 R1 r1", "" },
    { "handlers are a thread's own", "T0 r0 S0 T1 R1 r2 T0 R1 r1", "0>1 x1" },
};

TEST(fallthroughs_follow_the_rules)
{
    struct tr_tables tables;
    make_tables(&tables);
    for (size_t i = 0; i < 2 * G_N_ELEMENTS(cases); i++) {
        struct tr_tally *tally = tr_tally_new(&tables);
        add_steps(tally, cases[i / 2].steps, i % 2);
        expect_fallthroughs(tally, cases[i / 2].name, cases[i / 2].fallthroughs);
        tr_tally_free(tally);
    }
    tr_tables_clear(&tables);
}

static void repeat(struct tr_tally *tally, tr_step step, size_t count)
{
    g_autofree tr_step *steps = g_new(tr_step, count);
    for (size_t i = 0; i < count; i++)
        steps[i] = step;
    tr_tally_add(tally, steps, count);
}

TEST(a_flood_of_handlers_forgets_the_oldest)
{
    struct tr_tables tables;
    make_tables(&tables);
    struct tr_tally *tally = tr_tally_new(&tables);
    add_steps(tally, "T0 r0", false);
    repeat(tally, STEP(SIGNAL, 0), TR_MAX_OPEN_HANDLERS);
    add_steps(tally, "r1 S0 r4 R1 r2", false);
    repeat(tally, STEP(SIGRETURN, 1), TR_MAX_OPEN_HANDLERS);
    add_steps(tally, "r3", false);
    expect_fallthroughs(tally, "flood", "1>2 x1");
    tr_tally_free(tally);
    tr_tables_clear(&tables);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(fallthroughs_follow_the_rules),
        cmocka_unit_test(a_flood_of_handlers_forgets_the_oldest),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
