/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What an outline keeps of a chunk's steps, and which outlines are refused. */
#include "libtrace/format/rows.h"
#include "libtrace/write/outliner.h"
#include "tests/unit/libtrace/expect.h"

#define NBLOCKS 10

/* By kind of step. A word is one of these and an operand, which may be left out if it is 0. */
static const char letters[] = "rtcxg?TelsuDEma";
static const char *const names[] = { "a", "a", "b", "b", "", "", "", "" };
static const enum tr_mark_type types[] = { TR_MARK_BEGIN, TR_MARK_END,    TR_MARK_BEGIN,
                                           TR_MARK_END,   TR_MARK_TOGGLE, TR_MARK_START,
                                           TR_MARK_STOP,  TR_MARK_IR };

/* Threads 0 and 1 and all code are in one process, and thread 2 in another. */
static void define(struct tr_tables *t)
{
    tr_tables_init(t);
    for (uint32_t i = 0; i < 3; i++) {
        assert_null(tr_rows_add_process(t, (struct tr_process){ .parent = TR_NONE }));
        assert_null(tr_rows_add_thread(t, (struct tr_thread){ .process = i / 2 }));
    }
    assert_null(tr_rows_add_insn(t, &(struct tr_insn){ 0, 0, TR_NONE, TR_NONE, 64, .nbytes = 1 }));
    for (uint32_t i = 0; i < NBLOCKS; i++)
        assert_null(tr_rows_add_block(t, &(uint32_t){ 0 }, 1));
    for (size_t i = 0; i < G_N_ELEMENTS(types); i++)
        assert_null(tr_rows_add_mark(t, (struct tr_mark){ 0, types[i], .name = names[i] }));
}

static GArray *parse(const char *text)
{
    g_auto(GStrv) words = g_strsplit(text, " ", -1);
    GArray *steps = g_array_new(FALSE, FALSE, sizeof(tr_step));
    for (char **word = words; *word; word++) {
        tr_step step =
            tr_step_make(strchr(letters, **word) - letters, g_ascii_strtoull(*word + 1, NULL, 10));
        g_array_append_val(steps, step);
    }
    return steps;
}

static void append_word(GString *text, tr_step step)
{
    g_string_append_printf(text, "%s%c", text->len ? " " : "", letters[tr_step_kind(step)]);
    if (tr_step_operand(step))
        g_string_append_printf(text, "%u", tr_step_operand(step));
}

/* The steps, then the marks, as they come back from the stored form. */
static char *outline_of(const struct tr_tables *t, const char *text)
{
    g_autoptr(GArray) steps = parse(text);
    struct tr_chunk_steps chunk = { t, 0, (const void *)steps->data, steps->len, NULL };
    struct tr_outline outline;
    tr_outline_init(&outline);
    tr_outline_frames(&chunk, outline.steps);
    tr_outline_marks(&chunk, outline.marks);
    g_autoptr(GString) payload = tr_outline_encode(&outline);
    assert_true(tr_outline_decode(&outline, t, payload));
    GString *result = g_string_new(NULL);
    for (guint i = 0; i < outline.steps->len; i++)
        append_word(result, g_array_index(outline.steps, tr_step, i));
    for (guint i = 0; i < outline.marks->len; i++)
        append_word(result, g_array_index(outline.marks, struct tr_outline_mark, i).step);
    tr_outline_clear(&outline);
    return g_string_free(result, FALSE);
}

/* Worked out from docs/trace-format.md. */
static const struct {
    const char *steps, *outline;
} cases[] = {
    { "r1 t2 g7 g8 r3", "T r1 r2 g1 r3" },
    { "r1 c2 r3 c4 x5 x6 r7", "T r1 c2 l1 r7" },
    { "r1 x2 r3 l2 r4 c5 r6", "T l3 r4 c5 r6" },
    { "r1 g5 e r2 x3 g5 e r2", "T r1 g1 D e r2" },
    { "r1 r4 r3 r4 r2 r3 r5 r5 r6", "T r1 r4 a2 a3 a4 r3 r5 a5 r5 r6" },
    { "r1 c2 x3 r1 c2 r1", "T r1 a1 a2 c2 r1" },
    { "r1 s r2 c3 u1 r4 s r2 u r5 s r6", "T r1 r4 D r5 s r6" },
    { "r1 u1 r2 x3 u1 r4", "T u1 u1 r4" },
    { "c1 r2 E r3", "T E r3 E" },
    { "c1 T1 r2 T x3 T1 r2", "T c1 l1 T1 r2 a2 r2" },
    { "m1 m m2 m1 m m7", "T m1 m2 m" },
    { "m T1 m1", "T T1 m m1" },
    { "m4 m4 m4 m5 T1 m6 m5 m5", "T T1 m4 m6 m5" },
    { "m E m1", "T E m E m1" },
};

TEST(an_outline_keeps_what_the_format_says)
{
    struct tr_tables t;
    define(&t);
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *outline = outline_of(&t, cases[i].steps);
        assert_string_equal(outline, cases[i].outline);
    }
    tr_tables_clear(&t);
}

static bool is_accepted(const struct tr_tables *t, const char *steps, struct tr_outline_mark mark)
{
    struct tr_outline outline = { parse(steps), g_array_new(FALSE, FALSE, sizeof mark) };
    g_array_append_val(outline.marks, mark);
    g_autoptr(GString) payload = tr_outline_encode(&outline);
    bool accepted = tr_outline_decode(&outline, t, payload);
    tr_outline_clear(&outline);
    return accepted;
}

TEST(an_outline_that_names_what_it_may_not_is_refused)
{
    static const char *const bad_steps[] = { "r1",    "l1",    "T3",   "T r10",
                                             "T a10", "T2 c1", "T x1", "T m" };
    const struct tr_outline_mark good = { 1, STEP(MARK, 1), 0 };
    const struct tr_outline_mark bad_marks[] = { { 3, STEP(MARK, 1), 0 },
                                                 { 2, STEP(MARK, 1), 0 },
                                                 { 0, STEP(MARK, 7), 0 },
                                                 { 0, STEP(MARK, 8), 0 },
                                                 { 0, STEP(BLOCK, 1), 0 } };
    struct tr_tables t;
    define(&t);
    assert_true(is_accepted(&t, "T r9", good));
    for (size_t i = 0; i < G_N_ELEMENTS(bad_steps); i++)
        assert_false(is_accepted(&t, bad_steps[i], good));
    for (size_t i = 0; i < G_N_ELEMENTS(bad_marks); i++)
        assert_false(is_accepted(&t, "T r9", bad_marks[i]));
    tr_tables_clear(&t);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_outline_keeps_what_the_format_says),
        cmocka_unit_test(an_outline_that_names_what_it_may_not_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
