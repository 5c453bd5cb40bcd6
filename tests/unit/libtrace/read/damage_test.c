/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What accidents do to a good trace, in each form that it may be kept in. */
#include <fcntl.h>
#include <unistd.h>

#include "libtrace/format/columns.h"
#include "libtrace/format/gzip_member.h"
#include "tests/unit/libtrace/expect.h"

enum { WRITTEN, PLAIN, REGZIPPED, FORMS };

static struct sample sample;
static GString *forms[FORMS];

static int set_up(G_GNUC_UNUSED void **state)
{
    sample_init(&sample, 11, 4, 60, 3);
    forms[WRITTEN] = sample_write(&sample, 60);
    forms[PLAIN] = gunzipped(forms[WRITTEN]);
    forms[REGZIPPED] = gzipped(forms[PLAIN]);
    return 0;
}

static int tear_down(G_GNUC_UNUSED void **state)
{
    for (int form = 0; form < FORMS; form++)
        g_string_free(forms[form], TRUE);
    sample_clear(&sample);
    return 0;
}

static GString *copy_of(int form, size_t nbytes)
{
    return g_string_new_len(forms[form]->str, (gssize)MIN(nbytes, forms[form]->len));
}

/* Returns how many steps are kept. */
static size_t expect_partial(const GString *bytes)
{
    struct opened opened = open_bytes(bytes->str, bytes->len, TR_OPEN_PARTIAL);
    size_t nsteps = 0;
    if (opened.trace) {
        assert_non_null(tr_trace_damage(opened.trace));
        assert_false(tr_trace_ending(opened.trace)->complete);
        nsteps = expect_prefix(opened.trace, &sample);
    }
    close_opened(&opened);
    return nsteps;
}

TEST(every_cut_is_refused_and_keeps_whole_chunks)
{
    for (int form = 0; form < FORMS; form++) {
        size_t kept = 0, nchunks = 0;
        for (size_t nbytes = 1; nbytes < forms[form]->len; nbytes++) {
            g_autoptr(GString) cut = copy_of(form, nbytes);
            assert_true(expect_refusal(cut, "cut short") <= forms[PLAIN]->len);
            if (nbytes % 8 != 0) /* decoding is slow to start under the sanitizers */
                continue;
            size_t nsteps = expect_partial(cut);
            assert_true(nsteps >= kept);
            nchunks += nsteps > kept;
            kept = nsteps;
        }
        assert_int_equal(kept, sample.steps->len);
        assert_int_equal(nchunks, 3);
    }
}

/* Some bits of a gzip file mean nothing, such as those that pad a deflate block to a byte. */
static void expect_flip_noticed(int form, size_t bit)
{
    g_autoptr(GString) bytes = copy_of(form, SIZE_MAX);
    ((uint8_t *)bytes->str)[bit / 8] ^= 1 << bit % 8;
    struct opened opened = open_bytes(bytes->str, bytes->len, 0);
    if (opened.trace) {
        assert_int_not_equal(form, PLAIN);
        g_autoptr(GString) plain = gunzipped(bytes);
        assert_true(g_string_equal(plain, forms[PLAIN]));
    } else if (bit % 61 == 0) {
        expect_partial(bytes);
    }
    close_opened(&opened);
}

TEST(every_flipped_bit_is_refused_or_harmless)
{
    for (int form = 0; form < FORMS; form++)
        for (size_t bit = 0; bit < 8 * forms[form]->len; bit++)
            expect_flip_noticed(form, bit);
}

static size_t record_end(size_t start)
{
    const uint8_t *record = (const uint8_t *)forms[PLAIN]->str + start;
    return start + TR_RECORD_HEAD_NBYTES + tr_load_u32(record + 1) + 4;
}

TEST(a_dropped_repeated_or_swapped_record_is_noticed)
{
    const GString *plain = forms[PLAIN];
    for (size_t start = TR_HEADER_NBYTES, end; (end = record_end(start)) < plain->len;
         start = end) {
        gssize nbytes = (gssize)(end - start);
        g_autoptr(GString) bytes = g_string_erase(copy_of(PLAIN, SIZE_MAX), (gssize)start, nbytes);
        assert_int_equal(expect_refusal(bytes, "checksum"), start);
        g_string_insert_len(bytes, (gssize)record_end(end) - nbytes, plain->str + start, nbytes);
        assert_int_equal(expect_refusal(bytes, "checksum"), start);
        g_autoptr(GString) twice = copy_of(PLAIN, SIZE_MAX);
        g_string_insert_len(twice, (gssize)end, plain->str + start, nbytes);
        assert_int_equal(expect_refusal(twice, "checksum"), end);
    }
}

static size_t member_end(size_t start)
{
    struct tr_member_head head;
    assert_true(tr_member_head_load(&head, (const uint8_t *)forms[WRITTEN]->str + start));
    return start + head.member_nbytes;
}

/* Opening passes over some members without inflating them. */
TEST(a_dropped_repeated_or_swapped_gzip_member_is_noticed)
{
    const GString *file = forms[WRITTEN];
    for (size_t start = member_end(0), end; (end = member_end(start)) < file->len; start = end) {
        gssize nbytes = (gssize)(end - start);
        g_autoptr(GString) bytes =
            g_string_erase(copy_of(WRITTEN, SIZE_MAX), (gssize)start, nbytes);
        expect_refusal(bytes, "checksum");
        g_string_insert_len(bytes, (gssize)member_end(end) - nbytes, file->str + start, nbytes);
        expect_refusal(bytes, "checksum");
        g_autoptr(GString) twice = copy_of(WRITTEN, SIZE_MAX);
        g_string_insert_len(twice, (gssize)end, file->str + start, nbytes);
        expect_refusal(twice, "checksum");
    }
}

TEST(nothing_may_follow_the_end)
{
    for (int form = 0; form < FORMS; form++) {
        g_autoptr(GString) junk = g_string_append(copy_of(form, SIZE_MAX), "junk");
        g_autoptr(GString) twice = copy_of(form, SIZE_MAX);
        g_string_append_len(twice, forms[form]->str, (gssize)forms[form]->len);
        assert_int_equal(expect_refusal(junk, "the end record"), forms[PLAIN]->len);
        assert_int_equal(expect_refusal(twice, "follows the end record"), forms[PLAIN]->len);
    }
}

static void expect_no_trace(const GString *bytes, const char *cause, uint64_t offset)
{
    struct opened opened = open_bytes(bytes->str, bytes->len, TR_OPEN_PARTIAL);
    assert_null(opened.trace);
    assert_int_equal(expect_refusal(bytes, cause), offset);
    close_opened(&opened);
}

TEST(empty_foreign_and_newer_files_are_named)
{
    g_autoptr(GString) empty = g_string_new("");
    g_autoptr(GString) text = g_string_new("hi\n");
    g_autoptr(GString) gzip = gzipped(text);
    g_autoptr(GString) newer = copy_of(PLAIN, SIZE_MAX);
    newer->str[TR_MAGIC_NBYTES] = 99;
    expect_no_trace(empty, "empty", 0);
    expect_no_trace(text, "not a trace", 0);
    expect_no_trace(gzip, "not a trace", 0);
    expect_no_trace(newer, "version 99 is newer", TR_MAGIC_NBYTES);
}

TEST(a_directory_or_an_endless_device_is_refused)
{
    static const char *const cases[][2] = { { ".", "directory" }, { "/dev/zero", "not a trace" } };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        struct tr_error err;
        int fd = open(cases[i][0], O_RDONLY);
        assert_null(tr_trace_open_fd(fd, TR_OPEN_PARTIAL, 0, &err));
        expect_text(err.text, cases[i][1]);
        close(fd);
    }
}

TEST(a_file_replaced_after_opening_fails_to_decode)
{
    struct opened opened = open_bytes(forms[WRITTEN]->str, forms[WRITTEN]->len, 0);
    struct sample other;
    sample_init(&other, 11, 4, 60, 3);
    g_array_append_vals(other.steps, (tr_step[]){ STEP(DIVERT, 0) }, 1);
    g_autoptr(GString) bytes = sample_write(&other, 60);
    assert_int_equal(pwrite(opened.fd, bytes->str, bytes->len, 0), bytes->len);
    assert_null(decode_all(opened.trace, &opened.error));
    expect_text(opened.error.text, "changed");
    sample_clear(&other);
    close_opened(&opened);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_cut_is_refused_and_keeps_whole_chunks),
        cmocka_unit_test(every_flipped_bit_is_refused_or_harmless),
        cmocka_unit_test(a_dropped_repeated_or_swapped_record_is_noticed),
        cmocka_unit_test(a_dropped_repeated_or_swapped_gzip_member_is_noticed),
        cmocka_unit_test(nothing_may_follow_the_end),
        cmocka_unit_test(empty_foreign_and_newer_files_are_named),
        cmocka_unit_test(a_directory_or_an_endless_device_is_refused),
        cmocka_unit_test(a_file_replaced_after_opening_fails_to_decode),
    };
    return cmocka_run_group_tests(tests, set_up, tear_down);
}
