/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include <string.h>
#include <unistd.h>

#include "libtrace/format/format.h"
#include "tests/unit/libtrace/expect.h"

struct writing {
    int fd;
    struct tr_writer *writer;
};

/* Blocks 0, 1 and 2 end in a plain instruction, a REP and a mark; 3 in a branch; 4 in a jump. */
static struct writing start_writing(void)
{
    int fd = file_holding("", 0);
    struct tr_writer *w = tr_writer_new(fd);
    tr_writer_process(w, &(struct tr_process){ .parent = TR_NONE });
    tr_writer_mark(w, &(struct tr_mark){ .name = "" });
    for (uint32_t i = 0; i <= TR_INSN_JUMP; i++) {
        struct tr_insn insn = { i, 0, TR_NONE, TR_NONE, .bits = 64, .kind = i, .nbytes = 1 };
        tr_writer_thread(w, &(struct tr_thread){ 0 });
        tr_writer_insn(w, &insn);
        tr_writer_block(w, &i, 1);
    }
    return (struct writing){ fd, w };
}

/* A word is a letter for the kind, in the order of enum tr_step_kind, and a digit. */
static void add_steps(struct writing writing, const char *text, bool ends_chunks)
{
    static const char letters[] = "rkcngpTELSRDXMW";
    g_auto(GStrv) words = g_strsplit(text, " ", 0);
    for (char **word = words; *word; word++) {
        tr_step step = tr_step_make(strchr(letters, **word) - letters, (*word)[1] - '0');
        tr_writer_steps(writing.writer, &step, 1);
        if (ends_chunks)
            tr_writer_close_chunk(writing.writer);
    }
}

static int by_blocks(const void *left, const void *right)
{
    const struct tr_fallthrough *a = left, *b = right;
    return (int)(10 * a->from + a->to) - (int)(10 * b->from + b->to);
}

/* Ends the writing. */
static void expect_fallthroughs(struct writing writing, const char *name, const char *wanted)
{
    assert_true(tr_writer_finish(writing.writer, &(struct tr_ending){ 0 }, NULL));
    tr_writer_free(writing.writer);
    g_autoptr(GString) bytes = file_contents(writing.fd), got = g_string_new(NULL);
    struct opened opened = open_bytes(bytes->str, bytes->len, 0);
    const struct tr_array *stored = tr_trace_tally(opened.trace)->fallthroughs;
    g_autoptr(GArray) edges = g_array_new(FALSE, FALSE, stored->row_nbytes);
    g_array_append_vals(edges, stored->data, stored->len);
    g_array_sort(edges, by_blocks);
    for (uint32_t i = 0; i < edges->len; i++) {
        struct tr_fallthrough edge = g_array_index(edges, struct tr_fallthrough, i);
        g_string_append_printf(got, "%s%u>%u x%ju", i ? "; " : "", edge.from, edge.to, edge.count);
    }
    if (strcmp(got->str, wanted) != 0)
        fail_msg("%s: expected \"%s\", got \"%s\"", name, wanted, got->str);
    close_opened(&opened);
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
    { "nor does a switch of stacks", "T0 r0 W0 W5 r1", "0>1 x1" },
    { "nor a path with no block", "T0 r0 T0 p1 p2 p3 p4 p5 p6 p7 p8 p9 r1", "0>1 x1" },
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
    for (size_t i = 0; i < 2 * G_N_ELEMENTS(cases); i++) {
        struct writing writing = start_writing();
        add_steps(writing, cases[i / 2].steps, i % 2);
        expect_fallthroughs(writing, cases[i / 2].name, cases[i / 2].fallthroughs);
    }
}

static void repeat(struct writing writing, tr_step step, size_t count)
{
    g_autofree tr_step *steps = g_new(tr_step, count);
    for (size_t i = 0; i < count; i++)
        steps[i] = step;
    tr_writer_steps(writing.writer, steps, count);
}

TEST(a_flood_of_handlers_forgets_the_oldest)
{
    struct writing writing = start_writing();
    add_steps(writing, "T0 r0", false);
    repeat(writing, STEP(SIGNAL, 0), TR_MAX_OPEN_HANDLERS);
    add_steps(writing, "r1 S0 r4 R1 r2", false);
    repeat(writing, STEP(SIGRETURN, 1), TR_MAX_OPEN_HANDLERS);
    add_steps(writing, "r3", false);
    expect_fallthroughs(writing, "flood", "1>2 x1");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(fallthroughs_follow_the_rules),
        cmocka_unit_test(a_flood_of_handlers_forgets_the_oldest),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
