/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Options as people type them. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

#include "common/number.h"
#include "common/range.h"
#include "common/text.h"

#define REFUSED 12345

struct number_case {
    const char *text;
    uint64_t value;
};

static void check_numbers(bool (*parse)(const char *, uint64_t *), const struct number_case *cases)
{
    for (; cases->text; cases++) {
        uint64_t value = REFUSED;
        if (parse(cases->text, &value) != (cases->value != REFUSED) || value != cases->value)
            fail_msg("\"%s\" gave %llu", cases->text, (unsigned long long)value);
    }
}

static void counts(void **state G_GNUC_UNUSED)
{
    static const struct number_case cases[] = {
        { "0", 0 },
        { " 42\r", 42 },
        { "1_000_000", 1000000 },
        { "1,000,000", 1000000 },
        { "1E9", 1000000000 },
        { "100m", 100000000 },
        { "2.5k", 2500 },
        { "0XfF", 255 },
        { "18446744073709551615", UINT64_MAX },
        { "18446744073709551616", REFUSED },
        { "1,5", REFUSED },
        { "1.5", REFUSED },
        { "-1", REFUSED },
        { "", REFUSED },
        { "1e30", REFUSED },
        { "3MB", REFUSED },
        { "0x", REFUSED },
        { NULL, 0 },
    };
    check_numbers(tr_parse_count, cases);
}

static void sizes(void **state G_GNUC_UNUSED)
{
    static const struct number_case cases[] = {
        { "2G", 2ULL << 30 },
        { "2 GiB", 2ULL << 30 },
        { "512mb", 512 << 20 },
        { "1.5g", 3ULL << 29 },
        { "4096", 4096 },
        { "2X", REFUSED },
        { NULL, 0 },
    };
    check_numbers(tr_parse_size, cases);
}

static void ranges(void **state G_GNUC_UNUSED)
{
    static const char *const spellings[] = { "0x10a0-0x20B0", "10A0-20b0", "0X10a0 - 20b0",
                                             "0x10a0..0x20b0" };
    struct tr_range range;
    for (size_t i = 0; i < G_N_ELEMENTS(spellings); i++) {
        assert_null(tr_range_parse(spellings[i], &range));
        assert_true(range.kind == TR_RANGE_ADDRESSES && range.low == 0x10a0 &&
                    range.high == 0x20b0);
    }
    assert_null(tr_range_parse("ALL", &range));
    assert_int_equal(range.kind, TR_RANGE_ALL);
    assert_null(tr_range_parse("ld-linux-x86-64.so.2", &range));
    assert_int_equal(range.kind, TR_RANGE_LIBRARY);
    assert_non_null(tr_range_parse("0x20-0x10", &range));
    assert_non_null(tr_range_parse("0x401000", &range));
}

static void library_names(void **state G_GNUC_UNUSED)
{
    assert_true(tr_library_matches("c", "/usr/lib/libc.so.6"));
    assert_true(tr_library_matches("libc.so", "/usr/lib/libc.so.6"));
    assert_true(tr_library_matches("/lib/libc.so.6", "/usr/lib/libc.so.6"));
    assert_true(tr_library_matches("vdso", "[vdso]"));
    assert_false(tr_library_matches("libc", "/usr/lib/libcrypt.so.1"));
}

static void printable(void **state G_GNUC_UNUSED)
{
    g_autofree char *text = tr_printable("caf\xc3\xa9\x1b[2J\xff\n");
    assert_string_equal(text, "caf\xc3\xa9\\x1b[2J\\xff\\x0a");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(counts),        cmocka_unit_test(sizes),     cmocka_unit_test(ranges),
        cmocka_unit_test(library_names), cmocka_unit_test(printable),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
