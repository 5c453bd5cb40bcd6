/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Marks' operands, data accesses, and seeking past them. */
#include <string.h>
#include <unistd.h>

#include "expect.h"
#include "libtrace/format/columns.h"
#include "libtrace/format/gzip_member.h"
#include "libtrace/format/operands.h"
#include "script.h"

static void expect_access(const struct tr_access *got, const struct tr_access *wanted)
{
    assert_true(got->vaddr == wanted->vaddr && got->count == wanted->count &&
                got->nbytes == wanted->nbytes && got->kind == wanted->kind &&
                got->insn == wanted->insn && got->descends == wanted->descends);
}

static void expect_step(const struct tr_steps *batch, size_t i, const struct script *script,
                        size_t at)
{
    assert_true(at < script->sample.steps->len);
    assert_int_equal(batch->steps[i], g_array_index(script->sample.steps, tr_step, at));
    if (script_has_operand(script, at)) {
        struct tr_mark_operand wanted = g_array_index(script->operands, struct tr_mark_operand, at);
        assert_int_equal(batch->operands[i].number, wanted.number);
        assert_int_equal(batch->operands[i].text_status, wanted.text_status);
        assert_int_equal(g_strcmp0(batch->operands[i].text, wanted.text), 0);
    }
    const uint32_t *first = &g_array_index(script->first_access, uint32_t, at);
    assert_int_equal(batch->first_access[i + 1] - batch->first_access[i], first[1] - first[0]);
    for (uint32_t n = 0; n < first[1] - first[0]; n++)
        expect_access(&batch->accesses[batch->first_access[i] + n],
                      &g_array_index(script->accesses, struct tr_access, first[0] + n));
}

/* How many steps a decoder gives from there, and where the first leaves it. */
static size_t count_steps(struct tr_trace *trace, uint32_t process, uint64_t at, uint64_t *retired,
                          tr_step *first)
{
    struct tr_decoder *decoder = tr_decoder_new(trace);
    struct tr_steps batch;
    struct tr_error err;
    size_t nsteps = 0;
    tr_decoder_seek(decoder, tr_decoder_chunks_before(decoder, process, at), retired);
    for (; tr_decoder_next(decoder, &batch, &err) == TR_DECODE_STEPS; nsteps += batch.nsteps)
        *first = nsteps ? *first : batch.steps[0];
    assert_int_equal(tr_decoder_next(decoder, &batch, &err), TR_DECODE_END);
    tr_decoder_free(decoder);
    return nsteps;
}

/* Returns the thread that is current after the script's first steps. */
static uint32_t add_up(const struct script *script, size_t nsteps, uint64_t retired[2])
{
    uint32_t thread = 0;
    for (size_t i = 0; i < nsteps; i++) {
        tr_step step = g_array_index(script->sample.steps, tr_step, i);
        uint32_t operand = tr_step_operand(step);
        thread = tr_step_kind(step) == TR_STEP_THREAD ? operand : thread;
        if (tr_step_is_block(step))
            retired[thread % 2] += tr_block_at(&script->sample.tables, operand)->length;
        retired[thread % 2] += tr_step_kind(step) == TR_STEP_GAP ? operand : 0;
    }
    return thread;
}

static void expect_rest(struct tr_trace *trace, uint32_t process, uint64_t at,
                        const struct script *script, size_t nskipped)
{
    struct tr_decoder *decoder = tr_decoder_new(trace);
    struct tr_steps batch;
    struct tr_error err;
    size_t next = nskipped, lead = nskipped > 0;
    assert_true(tr_decoder_want_accesses(decoder));
    tr_decoder_seek(decoder, tr_decoder_chunks_before(decoder, process, at), (uint64_t[2]){ 0 });
    for (; tr_decoder_next(decoder, &batch, &err) == TR_DECODE_STEPS; lead = 0)
        for (size_t i = lead; i < batch.nsteps; i++)
            expect_step(&batch, i, script, next++);
    assert_int_equal(tr_decoder_next(decoder, &batch, &err), TR_DECODE_END);
    assert_int_equal(next, script->sample.steps->len);
    tr_decoder_free(decoder);
}

/* Returns how many steps the seek passed over. */
static size_t expect_seek(struct tr_trace *trace, uint32_t process, uint64_t at,
                          const struct script *script)
{
    uint64_t retired[2] = { 0 }, wanted[2] = { 0 };
    tr_step first = 0;
    size_t nsteps = count_steps(trace, process, at, retired, &first);
    size_t nskipped = script->sample.steps->len - nsteps + (nsteps && (retired[0] || retired[1]));
    uint32_t thread = add_up(script, nskipped, wanted);
    assert_memory_equal(retired, wanted, sizeof wanted);
    assert_true(!nsteps || first == STEP(THREAD, thread));
    for (uint32_t i = 0; i < 2; i++)
        assert_true(!nskipped || retired[i] < at || process == 1 - i);
    expect_rest(trace, process, at, script, nskipped);
    return nskipped;
}

TEST(operands_and_accesses_come_back_however_they_were_handed_over)
{
    for (uint32_t seed = 0; seed < 6; seed++) {
        struct script script;
        script_init(&script, seed, 2 + 20 * seed, 2000 * seed + 1, 1 + seed % 3);
        g_autoptr(GString) bytes = script_write(&script, 1000), singly = script_write(&script, 1);
        assert_true(g_string_equal(bytes, singly));
        struct opened opened = open_bytes(bytes->str, bytes->len, 0);
        assert_int_equal(expect_seek(opened.trace, TR_NONE, 0, &script), 0);
        assert_int_equal(expect_prefix(opened.trace, &script.sample), script.sample.steps->len);
        close_opened(&opened);
        script_clear(&script);
    }
}

TEST(a_seek_lands_before_its_instruction_in_every_form_of_file)
{
    struct script script;
    script_init(&script, 7, 30, 600, 8);
    g_autoptr(GString) written = script_write(&script, 100), plain = gunzipped(written),
                       again = gzipped(plain);
    const GString *forms[] = { written, plain, again };
    for (size_t i = 0; i < G_N_ELEMENTS(forms); i++) {
        struct opened opened = skim_bytes(forms[i]);
        size_t last = 0;
        for (uint64_t at = 1; at < 1ULL << 31; at += 3ULL << 27) {
            size_t nskipped = expect_seek(opened.trace, TR_NONE, at, &script);
            assert_true(nskipped >= last && nskipped <= expect_seek(opened.trace, 1, at, &script));
            last = nskipped;
        }
        assert_true(last > 300);
        assert_int_equal(expect_seek(opened.trace, 0, UINT64_MAX, &script), 600);
        close_opened(&opened);
    }
    script_clear(&script);
}

static void damage_first_member(GString *bytes, enum tr_member_role role)
{
    uint8_t *member = (uint8_t *)bytes->str;
    struct tr_member_head head;
    while (tr_member_head_load(&head, member) && head.role != role)
        member += head.member_nbytes;
    member[head.member_nbytes - TR_MEMBER_TRAILER_NBYTES] ^= 1;
}

TEST(what_a_seek_passes_over_is_never_read)
{
    struct script script;
    script_init(&script, 8, 30, 600, 8);
    for (enum tr_member_role role = TR_MEMBER_SEQUENCE; role <= TR_MEMBER_SIDE; role += 2) {
        g_autoptr(GString) bytes = script_write(&script, 100);
        damage_first_member(bytes, role);
        expect_refusal(bytes, "damaged");
        struct opened opened = skim_bytes(bytes);
        assert_true(expect_seek(opened.trace, TR_NONE, 1ULL << 29, &script) > 0);
        assert_null(decode_all(opened.trace, &opened.error));
        close_opened(&opened);
    }
    script_clear(&script);
}

TEST(a_skim_refuses_a_trace_that_is_cut_anywhere)
{
    struct script script;
    script_init(&script, 9, 4, 30, 3);
    g_autoptr(GString) bytes = script_write(&script, 100);
    while (bytes->len) {
        struct opened opened =
            skim_bytes(g_string_truncate(bytes, bytes->len - MIN(bytes->len, 3)));
        assert_null(opened.trace);
        close_opened(&opened);
    }
    script_clear(&script);
}

/* As in a chunk that has no record of operands. */
TEST(an_event_with_no_operand_is_malformed)
{
    struct tr_columns_in none = { 0 };
    assert_string_equal(tr_operand_get(&none, TR_MARK_EVENT).text, "");
    assert_true(none.malformed);
}

static const struct {
    tr_step step;
    struct tr_access access; /* none unless it has a size or a kind */
    const char *cause;
} misuses[] = {
    { STEP(MARK, 6), { 0 }, "undefined mark" },
    { STEP(MARK, 1), { 0 }, "another address space" },
    { STEP(MARK, 2), { 0 }, "lacks its operand" },
    { STEP(GAP, 1), { .count = 1, .nbytes = 1, .kind = 1 }, "impossible data" },
    { STEP(BLOCK, 0), { .count = 0, .nbytes = 1, .kind = 1 }, "impossible data" },
    { STEP(BLOCK, 0), { .count = 1, .nbytes = 0, .kind = 1 }, "impossible data" },
    { STEP(BLOCK, 0), { .count = 1, .nbytes = 1, .kind = 5 }, "impossible data" },
    { STEP(BLOCK, 0), { .count = 1, .nbytes = 1, .kind = 255 }, "impossible data" },
    { STEP(BLOCK, 0), { .count = 1, .nbytes = 1, .kind = 1, .insn = 64 }, "impossible data" },
};

TEST(the_writer_refuses_what_breaks_the_rules)
{
    struct script script;
    script_init(&script, 1, 2, 0, 1);
    for (size_t i = 0; i < G_N_ELEMENTS(misuses); i++) {
        int fd = file_holding("", 0);
        struct tr_writer *w = tr_writer_new(fd);
        const struct tr_access *access = &misuses[i].access;
        struct tr_access_lists lists = { (uint32_t[1]){ 0 }, (uint64_t[1]){ 0 },
                                         (uint64_t[1]){ 0 } };
        tr_access_store(&lists, 0, access);
        sample_define(&script.sample, w);
        tr_writer_want_accesses(w);
        tr_writer_steps_with_accesses(w, (tr_step[]){ STEP(THREAD, 0), misuses[i].step }, 2, &lists,
                                      (uint32_t[]){ 0, 0, access->nbytes || access->kind });
        assert_false(tr_writer_finish(w, &script.sample.ending, NULL));
        expect_text(tr_writer_error(w), misuses[i].cause);
        tr_writer_free(w);
        close(fd);
    }
    script_clear(&script);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(operands_and_accesses_come_back_however_they_were_handed_over),
        cmocka_unit_test(a_seek_lands_before_its_instruction_in_every_form_of_file),
        cmocka_unit_test(what_a_seek_passes_over_is_never_read),
        cmocka_unit_test(a_skim_refuses_a_trace_that_is_cut_anywhere),
        cmocka_unit_test(an_event_with_no_operand_is_malformed),
        cmocka_unit_test(the_writer_refuses_what_breaks_the_rules),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
