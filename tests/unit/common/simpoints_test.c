/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cmocka.h>

#include "common/io.h"
#include "common/simpoints.h"

/* "CLUSTER:FIRST+COUNT/WARMUP ..." for intervals of 100 and a warm-up of 150, or the problem. */
static char *describe(const char *text)
{
    int fd = memfd_create("points", 0);
    assert_true(tr_write_all(fd, text, strlen(text)));
    g_autofree char *path = g_strdup_printf("/proc/self/fd/%d", fd), *problem = NULL;
    g_autoptr(GArray) points = tr_simpoints_read(path, 100, 150, &problem);
    close(fd);
    GString *result = g_string_new(points ? "" : problem + strlen(path));
    for (unsigned i = 0; points && i < points->len; i++) {
        const struct tr_simpoint *point = &g_array_index(points, struct tr_simpoint, i);
        g_string_append_printf(result, "%d:%d+%d/%d ", (int)point->cluster, (int)point->first,
                               (int)point->count, (int)point->warmup);
    }
    return g_string_free(result, FALSE);
}

static void spellings_agree(void **state G_GNUC_UNUSED)
{
    static const char *const texts[] = {
        "12 0\n1 2\n", "12 0\r\n1 2",        "12 0\r1 2\r",  "\xef\xbb\xbf 12\t0 \n\n1   2\n\n",
        "12;0\n1, 2",  "# a\n12 0 # b\n1 2", "012 00\n01 2",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++) {
        g_autofree char *result = describe(texts[i]);
        assert_string_equal(result, "2:0+200/100 0:1050+250/150 ");
    }
}

static void mistakes_are_named(void **state G_GNUC_UNUSED)
{
    static const struct {
        const char *text, *problem;
    } cases[] = {
        { "\n", ": lists no interval" },
        { "1 0\n0.25 1\n", ":2: '0.25 1': that is a weight" },
        { "5e-05 1\n", ":1: '5e-05 1': that is a weight" },
        { "1,200\n", ":1: '1,200': expected INTERVAL CLUSTER" },
        { "T:1:100 :2:50\n", ":1: 'T:1:100 :2:50': expected" },
        { "-1 0\n", ":1: '-1 0': expected" },
        { "3 0\n3 1\n", ": interval 3 is listed twice" },
        { "184467440737095516 0\n", ":1: '184467440737095516 0': that interval ends past" },
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *result = describe(cases[i].text);
        g_autofree char *start = g_strndup(result, strlen(cases[i].problem));
        assert_string_equal(start, cases[i].problem);
    }
}

static void an_endless_file_is_refused(void **state G_GNUC_UNUSED)
{
    g_autofree char *problem = NULL;
    assert_null(tr_simpoints_read("/dev/zero", 1, 0, &problem));
    assert_non_null(strstr(problem, "larger than 1 MiB"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(spellings_agree),
        cmocka_unit_test(mistakes_are_named),
        cmocka_unit_test(an_endless_file_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
