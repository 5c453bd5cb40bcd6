/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Traces spelled out field by field from docs/trace-format.md, with sound checksums. */
#include <zlib.h>

#include "libtrace/format/columns.h"
#include "libtrace/format/format.h"
#include "tests/unit/libtrace/expect.h"

enum {
    METADATA,
    PROCESSES,
    EXECS,
    THREADS,
    MODULES,
    SYMBOLS,
    INSNS,
    BLOCKS,
    SUMS,
    PATHS,
    SEQUENCE,
    END,
    RECORDS
};

static const uint8_t types[RECORDS] = { 1, 2, 3, 4, 5, 6, 7, 8, 0x20, 0x24, 0x21, 0x7f };

/*
 * Bars part the columns. 7 is a number, +7 or -7 a delta, x90 a byte, and 'abc a string.
 * Blocks 0 and 1 are a nop and a branch in process 0; block 2 is a nop in process 1. The steps are
 * a lone one and one path. Its first step is the guess, 0, and so is not spelled out.
 */
static const char *const good[RECORDS] = {
    [METADATA] = "'cpu | 'any",
    [PROCESSES] = "+5 +1 | +0 +1 | 1 0",
    [EXECS] = "+1 | 4096 | 'prog",
    [THREADS] = "+1 +1 | +5 +1",
    [MODULES] = "'prog | 'ab | ' | 0 | 0",
    [SYMBOLS] = "+1 +0 | +0 +1 | +16 +1 | 3 0 | 0 1 | 'f '.L1 | +0 +0",
    [INSNS] = "+16 +0 +0 | +1 +0 +1 | +1 +0 +0 | +1 +0 +0 | 64 64 64 | x01 x90 x32 x75 xfd x01 x90",
    [BLOCKS] = "1 1 1 | +0 +1 +1 |",
    [SUMS] = "7 0 0 1 | +0 | 4 | 9 | 3 | +0 +1 | 2 2 | 0 2 | +0 | +1 | 2 | | | +0 +0 | +0",
    [PATHS] = "5 | | x3a | 10 9 0 0 | 148 53",
    [SEQUENCE] = "x00 x01 | 6",
    [END] = "1 1 0 1 4 9 3 | 77 0",
};

static const tr_step good_steps[] = { STEP(THREAD, 0), STEP(BLOCK, 0), STEP(BLOCK_TAKEN, 1),
                                      STEP(BLOCK, 0),  STEP(BLOCK, 1), STEP(GAP, 9),
                                      STEP(REPS, 3) };

static void put_word(struct tr_columns_out *out, int column, const char *word)
{
    uint64_t number =
        g_ascii_strtoull(word + !g_ascii_isdigit(*word), NULL, *word == 'x' ? 16 : 10);
    if (*word == '\'')
        tr_put_string(out, column, word + 1);
    else if (*word == 'x')
        tr_put_bytes(out, column, &(uint8_t){ number }, 1);
    else
        tr_put_number(out, column,
                      *word == '+'   ? 2 * number
                      : *word == '-' ? 2 * number - 1
                                     : number);
}

static GString *spell(const char *text)
{
    g_auto(GStrv) words = g_strsplit(text, " ", 0);
    struct tr_columns_out out = { 0 };
    int column = 0;
    for (char **word = words; *word; word++)
        if (**word == '|')
            column++;
        else
            put_word(&out, column, *word);
    return string_from(tr_columns_join(&out, column + 1));
}

struct draft {
    GString *bytes;
    uint32_t check;
};

static struct draft start_draft(void)
{
    static const char header[] = "\x89TRF\r\n\x1a\n\2\0\0\0";
    return (struct draft){ g_string_new_len(header, 12), crc32(0, (const Bytef *)header, 12) };
}

/* Frees `payload`. */
static void add_record(struct draft *draft, uint8_t type, GString *payload)
{
    uint8_t head[5] = { type }, tail[4];
    tr_store_u32(head + 1, payload->len);
    g_string_prepend_len(payload, (const char *)head, sizeof head);
    draft->check = crc32(draft->check, (const Bytef *)payload->str, payload->len);
    tr_store_u32(tail, draft->check);
    g_string_append_len(payload, (const char *)tail, sizeof tail);
    g_string_append_len(draft->bytes, payload->str, (gssize)payload->len);
    g_string_free(payload, TRUE);
}

static void add_good(struct draft *draft, int first, int limit)
{
    for (int i = first; i < limit; i++)
        add_record(draft, types[i], spell(good[i]));
}

static GString *replacing(int record, GString *payload)
{
    struct draft draft = start_draft();
    add_good(&draft, 0, record);
    add_record(&draft, types[record], payload);
    add_good(&draft, record + 1, RECORDS);
    return draft.bytes;
}

static GString *inserting(int before, uint8_t type, GString *payload)
{
    struct draft draft = start_draft();
    add_good(&draft, 0, before);
    add_record(&draft, type, payload);
    add_good(&draft, before, RECORDS);
    return draft.bytes;
}

/* The good record with its first `from` changed to `to`. */
static GString *edited(int record, const char *from, const char *to)
{
    g_autoptr(GString) text = g_string_new(good[record]);
    assert_int_equal(g_string_replace(text, from, to, 1), 1);
    return replacing(record, spell(text->str));
}

TEST(the_good_trace_reads_with_a_skippable_record_anywhere)
{
    for (int before = 0; before < RECORDS; before++) {
        g_autoptr(GString) bytes = inserting(before, 0xc5, spell("'later"));
        struct opened opened = open_bytes(bytes->str, bytes->len, 0);
        assert_non_null(opened.trace);
        const struct tr_tables *t = tr_trace_tables(opened.trace);
        assert_string_equal(tr_tables_metadata(t, "cpu"), "any");
        assert_null(tr_tables_metadata(t, "seed"));
        assert_int_equal(tr_insn_at(t, 2)->vaddr, 19);
        assert_int_equal(tr_tally_block(tr_trace_tally(opened.trace), 1).taken, 1);
        uint64_t digest;
        assert_true(tr_trace_digest(opened.trace, 0, &digest) && digest == 77);
        g_autoptr(GArray) steps = decode_all(opened.trace, &opened.error);
        assert_non_null(steps);
        assert_memory_equal(steps->data, good_steps, sizeof good_steps);
        close_opened(&opened);
    }
}

static const struct bad_field {
    int record;
    const char *from, *to, *cause;
} bad_fields[] = {
    { METADATA, "'any", "x61", "malformed" },
    { METADATA, "'any", "'any 'more", "malformed" },
    { METADATA, "'any", "'any | 1", "malformed" },
    { METADATA, " | 'any", "", "malformed" },
    { PROCESSES, "+5", "+4294967296", "malformed" },
    { PROCESSES, "+5", "x8a x00", "malformed" },
    { PROCESSES, "+0 +1", "+1 +0", "undefined parent" },
    { PROCESSES, "1 0", "2 0", "malformed" },
    { EXECS, "+1", "+3", "undefined address space" },
    { EXECS, "4096", "xff xff xff xff xff xff xff xff xff x02", "malformed" },
    { THREADS, "+1", "+0", "undefined address space" },
    { MODULES, "'ab", "'../x", "hexadecimal" },
    { MODULES, "' |", "'g |", "hexadecimal" },
    { SYMBOLS, "+1 +0", "+2 +0", "undefined module" },
    { SYMBOLS, "+1 +0", "+1 -1", "no owner" },
    { SYMBOLS, "+0 +1", "+0 +2", "no owner" },
    { SYMBOLS, "+16 +1", "+16 +4", "outside its owner" },
    { SYMBOLS, "+16 +1", "+16 -1", "outside its owner" },
    { SYMBOLS, "+16", "-2", "end of the address space" },
    { SYMBOLS, "3 0", "3 1", "an owner and an extent" },
    { SYMBOLS, "0 1 |", "0 3 |", "unknown kind" },
    { INSNS, "+16", "-1", "end of the address space" },
    { INSNS, "+1 +0 +1", "+1 +0 +2", "undefined address space" },
    { INSNS, "+1 | +1", "+1 | +2", "undefined module" },
    { INSNS, "+0 | 64", "+1 | 64", "no owner" },
    { INSNS, "+0 | 64", "+2 | 64", "no owner" },
    { INSNS, "+1 +0 +1 | +1", "+0 +1 +1 | +0", "no file and no address space" },
    { INSNS, "64", "8", "CPU mode" },
    { INSNS, "x01", "xb1", "unknown kind" },
    { INSNS, "x01", "x00", "impossible length" },
    { INSNS, "x01", "x0f", "malformed" },
    { INSNS, "x32", "x42", "no branch is taken" },
    { BLOCKS, "1", "0", "impossible length" },
    { BLOCKS, "1", "65", "malformed" },
    { BLOCKS, "+0", "+3", "undefined instruction" },
    { BLOCKS, "1 1 1 | +0 +1 +1 |", "2 | +0 | +0", "not adjacent" },
    { BLOCKS, "1 1 1 | +0 +1 +1 |", "2 | +1 | +1", "two address spaces" },
    { SUMS, "7", "0", "malformed" },
    { SUMS, "7", "5", "more steps than it has" },
    { SUMS, "7", "4194305", "limit" },
    { SUMS, "7 0", "7 1", "does not start where" },
    { SUMS, "7 0 0", "7 0 1", "wrong thread" },
    { SUMS, "7 0 0 1", "7 0 0 2", "malformed" },
    { SUMS, "| | +0 +0", "| | +0 +1", "wrong address space" },
    { SUMS, "| | +0 +0", "| | +2 +0", "wrong address space" },
    { SUMS, "| | +0 +0", "| | +1 -1", "malformed" },
    { SUMS, "| | +0 +0", "| | +0", "malformed" },
    { SUMS, "+0 +0 | +0", "+0 +0 | +1", "cannot join" },
    { SUMS, "+0", "+2", "undefined thread" },
    { SUMS, "+0", "+1", "disagree with the runs" },
    { SUMS, "4", "5", "disagree with the runs" },
    { SUMS, "4", "18446744073709551615", "more steps than it has" },
    { SUMS, "9", "18446744073709551615", "more steps than it has" },
    { SUMS, "3", "18446744073709551615", "more steps than it has" },
    { SUMS, "+0 | 4 | 9 | 3", "+0 +0 | 2 2 | 9 0 | 3 0", "malformed" },
    { SUMS, "+0 +1", "+0 +0", "malformed" },
    { SUMS, "+0 +1", "+0 +3", "undefined run" },
    { SUMS, "2 2", "0 2", "malformed" },
    { SUMS, "2 2", "4294967298 2", "malformed" },
    { SUMS, "0 2", "0 3", "malformed" },
    { SUMS, "0 2", "1 2", "no branch is taken" },
    { SUMS, "+0 | +1 | 2", "+0 | +1 | 3", "more often" },
    { SUMS, "+0 | +1 | 2 | | | +0 +0 | +0", "+0 +0 | +0 +1 | 1 2 | | | +0 +0 | +0 +0",
      "more often" },
    { SUMS, "+0 | +1 | 2 | | | +0 +0 | +0", "+0 +0 | +1 +1 | 1 1 | | | +0 +0 | +0 +0",
      "malformed" },
    { SUMS, "+0 | +1 | 2", "+0 | +1 | 0", "malformed" },
    { SUMS, "+0 | +1 | 2", "+0 | +2 | 1", "cannot join" },
    { SUMS, "+0 | +1 | 2", "+1 | -1 | 1", "cannot join" },
    { SUMS, "+0 | +1 | 2", "+0 | +3 | 1", "undefined run" },
    { SUMS, "2 | | |", "2 | +0 | 1 |", "undefined mark" },
    { SUMS, "2 | | |", "2 | +0 | 0 |", "malformed" },
    { SUMS, "| | +0 +0 | +0", "| | +0 +0 | +0 | +0 | +0 | 1 | 5", "undefined thread or cause" },
    { SUMS, "| | +0 +0 | +0", "| | +0 +0 | +0 | +0 | +0 | 0 | 0", "malformed" },
    { SUMS, "| | +0 +0 | +0", "| | +0 +0 | +0 | +0 | +0", "malformed" },
    { SUMS, "+0", "+1048576", "disagree with the runs" },
    { INSNS, "64 64 64", "65 65 65", "disagree with the runs" },
    { END, "1", "2", "malformed" },
    { END, "1 1", "1 257", "malformed" },
    { END, "0", "256", "malformed" },
    { END, "0 1", "0 2", "totals disagree" },
    { END, "4", "5", "totals disagree" },
    { END, "9", "8", "totals disagree" },
    { END, "3", "2", "totals disagree" },
    { END, "77 0", "77", "malformed" },
    { END, "77 0", "77 0 0", "malformed" },
    { END, "77", "2305843009213693951", "malformed" },
};

TEST(each_bad_field_is_named)
{
    for (size_t i = 0; i < G_N_ELEMENTS(bad_fields); i++) {
        g_autoptr(GString) bytes =
            edited(bad_fields[i].record, bad_fields[i].from, bad_fields[i].to);
        expect_refusal(bytes, bad_fields[i].cause);
    }
}

TEST(records_keep_their_order)
{
    static const int cases[][2] = { { SUMS, 0x21 },    { SUMS, 0x22 },  { SUMS, 0x24 },
                                    { END, 0x23 },     { PATHS, 0x20 }, { PATHS, 1 },
                                    { SEQUENCE, 0x7f } };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GString) bytes = inserting(cases[i][0], cases[i][1], spell(good[METADATA]));
        expect_refusal(bytes, "out of place");
    }
}

/* So a later release can add what would change the counts. */
TEST(an_unknown_record_that_is_not_skippable_is_refused)
{
    static const int cases[][2] = {
        { METADATA, 0 }, { SUMS, 0x0b }, { PATHS, 0x25 }, { END, 0x7e }
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GString) bytes = inserting(cases[i][0], cases[i][1], spell(good[METADATA]));
        expect_refusal(bytes, "a later release may read it");
    }
}

static const struct bad_field bad_steps[] = {
    { PATHS, "5", "16", "malformed paths" },
    { PATHS, "5", "4", "malformed paths" },
    { PATHS, "5", "6", "disagree with its sums" },
    { PATHS, "5 |", "13 | +17", "malformed paths" },
    { PATHS, "5 |", "13 | +2", "sequence is malformed" },
    { PATHS, "9 0 0 | 148 53", "9 0 | 148", "malformed paths" },
    { PATHS, "53", "53 53", "malformed paths" },
    { PATHS, "10", "25", "undefined run" },
    { PATHS, "10", "5", "undefined run" },
    { PATHS, "10", "17", "another address space" },
    { PATHS, "10", "2", "no branch is taken" },
    { PATHS, "10 9", "10 10", "disagree with its sums" },
    { PATHS, "148", "132", "disagree with its sums" },
    { PATHS, "148", "13", "undefined mark" },
    { PATHS, "148", "6", "unknown kind" },
    { PATHS, "148", "15", "undefined cause" },
    { PATHS, "53", "4294967295", "undefined cause" },
    { SEQUENCE, "x00 x01 | 6", "x01 |", "names no thread" },
    { SEQUENCE, "x00 x01 | 6", "x00 x01 | 9", "names no thread" },
    { SEQUENCE, "x00 x01 | 6", "x00 x00 x01 | 6 42", "unknown kind" },
    { SEQUENCE, "6", "38", "undefined thread" },
    { SEQUENCE, "6", "16777222", "disagree with its sums" },
    { SEQUENCE, "6", "33554438", "undefined thread" },
    { SEQUENCE, "6", "22", "another address space" },
    { SEQUENCE, "6", "4", "sequence is malformed" },
    { SEQUENCE, "6", "6 6", "sequence is malformed" },
    { SEQUENCE, " x01", "", "sequence is malformed" },
    { SEQUENCE, "x01", "x02", "sequence is malformed" },
    { SEQUENCE, "x01", "x01 x01", "sequence is malformed" },
    { SEQUENCE, "x01", "x01 x02", "sequence is malformed" },
    { SEQUENCE, "x01", "x01 x00", "sequence is malformed" },
    { SEQUENCE, "x01", "x01 xf0", "sequence is malformed" },
    { SEQUENCE, "x01", "x01 xff xff xff xff", "sequence is malformed" },
    { SEQUENCE, "x01 | 6", "x01 x00 x02 | 6 6", "disagree with its sums" },
};

static void expect_decode_fails(const GString *bytes, const char *cause)
{
    struct opened opened = open_bytes(bytes->str, bytes->len, 0);
    assert_non_null(opened.trace);
    assert_null(decode_all(opened.trace, &opened.error));
    expect_text(opened.error.text, cause);
    close_opened(&opened);
}

TEST(bad_steps_fail_to_decode)
{
    for (size_t i = 0; i < G_N_ELEMENTS(bad_steps); i++) {
        g_autoptr(GString) bytes = edited(bad_steps[i].record, bad_steps[i].from, bad_steps[i].to);
        expect_decode_fails(bytes, bad_steps[i].cause);
    }
}

static GString *zeros(size_t nbytes)
{
    GString *bytes = g_string_set_size(g_string_new(NULL), nbytes);
    memset(bytes->str, 0, nbytes);
    return bytes;
}

TEST(a_huge_record_is_refused_unread)
{
    g_autoptr(GString) bytes = g_string_append(start_draft().bytes, "\x80\xff\xff\xff\xff");
    assert_int_equal(expect_refusal(bytes, "larger than the format's limit"), 12);
}

TEST(a_table_stops_at_its_limit)
{
    struct tr_columns_out out = { 0 };
    g_autoptr(GString) column = zeros(TR_MAX_METADATA);
    tr_put_bytes(&out, 0, column->str, column->len);
    tr_put_bytes(&out, 1, column->str, column->len);
    g_autoptr(GString) bytes =
        inserting(PROCESSES, types[METADATA], string_from(tr_columns_join(&out, 2)));
    expect_refusal(bytes, "more facts than the format's limit");
}

/* Zeros spell paths of one step, which is the guess. */
TEST(the_dictionary_stops_at_its_limit)
{
    struct tr_columns_out out = { 0 };
    g_autoptr(GString) column = zeros(TR_MAX_PATHS + 1);
    tr_put_bytes(&out, 0, column->str, column->len);
    tr_put_bytes(&out, 2, column->str, column->len);
    g_autoptr(GString) bytes = replacing(PATHS, string_from(tr_columns_join(&out, 5)));
    expect_decode_fails(bytes, "more paths than the format's limit");
}

/* Each megabyte of zeros is the same gzip member, which spares deflating them all. */
TEST(a_bomb_of_skippable_records_is_refused)
{
    g_autoptr(GString) filler = zeros(1 << 20);
    g_autoptr(GString) member = gzipped(filler);
    g_autoptr(GString) bomb = g_string_new(NULL);
    struct draft draft = start_draft();
    for (int i = 0; i < 80; i++) {
        add_record(&draft, 0x80, zeros(filler->len));
        g_autoptr(GString) head = g_string_new_len(draft.bytes->str, i ? 4 + 5 : 12 + 5);
        g_autoptr(GString) framing = gzipped(head);
        g_string_append_len(bomb, framing->str, (gssize)framing->len);
        g_string_append_len(bomb, member->str, (gssize)member->len);
        g_string_erase(draft.bytes, 0, (gssize)draft.bytes->len - 4);
    }
    g_string_free(draft.bytes, TRUE);
    expect_refusal(bomb, "inflate past the format's limit");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_good_trace_reads_with_a_skippable_record_anywhere),
        cmocka_unit_test(each_bad_field_is_named),
        cmocka_unit_test(records_keep_their_order),
        cmocka_unit_test(an_unknown_record_that_is_not_skippable_is_refused),
        cmocka_unit_test(bad_steps_fail_to_decode),
        cmocka_unit_test(the_dictionary_stops_at_its_limit),
        cmocka_unit_test(a_huge_record_is_refused_unread),
        cmocka_unit_test(a_table_stops_at_its_limit),
        cmocka_unit_test(a_bomb_of_skippable_records_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
