/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * The public interface, when memory or threads run out. The linker sends our own code's calls
 * through the functions here, and LeakSanitizer sees whatever a failure leaves behind.
 */
#include <errno.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

#include "common/io.h"
#include "tests/unit/libtrace/expect.h"
#include "tests/unit/libtrace/script.h"

static atomic_long nallowed = -1; /* allocations, before the one that fails; negative for all */
static bool refuses_threads;
static atomic_long nthreads;

size_t __sanitizer_get_current_allocated_bytes(void); /* GCC has no header for it */
__typeof__(malloc) __real_malloc, __wrap_malloc;
__typeof__(calloc) __real_calloc, __wrap_calloc;
__typeof__(realloc) __real_realloc, __wrap_realloc;
__typeof__(pthread_create) __real_pthread_create, __wrap_pthread_create;

void *__wrap_malloc(size_t nbytes)
{
    return nallowed-- ? __real_malloc(nbytes) : NULL;
}

void *__wrap_calloc(size_t count, size_t nbytes)
{
    return nallowed-- ? __real_calloc(count, nbytes) : NULL;
}

void *__wrap_realloc(void *memory, size_t nbytes)
{
    return nallowed-- ? __real_realloc(memory, nbytes) : NULL;
}

int __wrap_pthread_create(pthread_t *thread, const pthread_attr_t *attributes,
                          void *(*work)(void *), void *data)
{
    nthreads++;
    return refuses_threads ? EAGAIN : __real_pthread_create(thread, attributes, work, data);
}

struct outcome {
    uint64_t sum; /* of something from every row */
    struct tr_error error;
};

static void add_block(const struct tr_block_sum *sum, void *outcome)
{
    ((struct outcome *)outcome)->sum += sum->executions;
}

static void read_rows(struct tr_trace *trace, struct outcome *outcome)
{
    static struct tr_batch_insn insns[TR_MIN_CAPACITY];
    static struct tr_batch_access accesses[TR_MIN_CAPACITY];
    static struct tr_batch_mark marks[TR_MIN_CAPACITY];
    struct tr_batch batch = { .insns = TR_BUFFER(insns), .marks = TR_BUFFER(marks) };
    unsigned flags = 0;
    if (tr_tables_metadata(tr_trace_tables(trace), "mem")) {
        flags |= TR_CURSOR_ACCESSES;
        batch.accesses = (struct tr_buffer)TR_BUFFER(accesses);
    }
    struct tr_cursor *cursor = tr_cursor_new(trace, TR_NONE, TR_MODE_BOTH, flags, &outcome->error);
    int status = cursor ? 0 : -1;
    for (uint64_t first = 0; first < 2 && !status; first++) {
        if (!tr_cursor_seek(cursor, first << 28, UINT64_MAX, &outcome->error))
            break;
        while ((status = tr_cursor_read(cursor, &batch, sizeof batch, &outcome->error)) > 0)
            outcome->sum += insns[0].address + batch.accesses.count + batch.marks.count;
    }
    if (cursor && status < 0) {
        assert_int_equal(batch.insns.count, 0);
        assert_int_equal(tr_cursor_read(cursor, &batch, sizeof batch, NULL), -1);
        assert_false(tr_cursor_seek(cursor, 0, 1, NULL));
    }
    tr_cursor_free(cursor);
}

static int lowest_free_descriptor(void)
{
    int fd = open("/", O_RDONLY);
    close(fd);
    return fd;
}

/* Through a pipe, so that there is a temporary file to lose. */
static struct outcome use(const GString *bytes, unsigned flags, uint64_t max_nbytes)
{
    struct outcome outcome = { 0 };
    int ends[2];
    assert_true(pipe(ends) == 0 && fcntl(ends[1], F_SETPIPE_SZ, 1 << 20) > 0 &&
                tr_write_all(ends[1], bytes->str, bytes->len));
    close(ends[1]);
    int free_before = lowest_free_descriptor();
    struct tr_trace *trace = tr_trace_open_fd(ends[0], flags, max_nbytes, &outcome.error);
    if (trace && tr_trace_visit_sums(trace, 0, add_block, NULL, &outcome, &outcome.error))
        read_rows(trace, &outcome);
    tr_trace_free(trace);
    assert_int_equal(lowest_free_descriptor(), free_before);
    close(ends[0]);
    return outcome;
}

/* It has several chunks, and tables that are long enough for a thread to scan them. */
static GString *scripted(void)
{
    struct script script;
    script_init(&script, 1, 20, 300, 3);
    static char text[1 << 17];
    struct tr_metadata filler = { "filler", memset(text, 'x', sizeof text - 1) };
    TR_ARRAY_PUSH(tr_table_to_change(script.sample.tables.metadata), filler);
    GString *bytes = script_write(&script, 100);
    script_clear(&script);
    return bytes;
}

/* TR_OPEN_PARTIAL must not take it for damage. */
static void fail_each_allocation(const GString *bytes)
{
    uint64_t sum = use(bytes, 0, 0).sum;
    long nth = 0;
    for (;; nth++) {
        nallowed = nth;
        struct outcome outcome = use(bytes, TR_OPEN_PARTIAL, 0);
        bool has_failed = atomic_exchange(&nallowed, -1) < 0;
        /* A thread that reads ahead may fail at work that nobody then asks for. */
        assert_true(outcome.error.code ? has_failed : outcome.sum == sum);
        if (!has_failed)
            break;
        if (outcome.error.code) {
            assert_int_equal(outcome.error.code, TR_ERROR_MEMORY);
            assert_string_equal(outcome.error.text, "out of memory");
        }
    }
    print_message("%ld allocations\n", nth);
    assert_true(nth > 100);
}

TEST(any_allocation_may_fail)
{
    g_autoptr(GString) bytes = scripted();
    fail_each_allocation(bytes);
}

TEST(any_allocation_may_fail_in_format_1)
{
    g_autoptr(GString) bytes = file_contents(open("tests/traces/format-1-family.gz", O_RDONLY));
    fail_each_allocation(bytes);
}

TEST(it_does_without_threads)
{
    g_autoptr(GString) bytes = scripted();
    nthreads = 0;
    uint64_t sum = use(bytes, 0, 0).sum;
    assert_true(nthreads > 2);
    refuses_threads = true;
    struct outcome outcome = use(bytes, 0, 0);
    refuses_threads = false;
    assert_true(!outcome.error.code && outcome.sum == sum);
}

TEST(a_limit_gives_the_whole_result_or_an_error)
{
    g_autoptr(GString) bytes = scripted();
    uint64_t sum = use(bytes, 0, 0).sum, max_nbytes = 1;
    struct outcome outcome;
    for (; (outcome = use(bytes, TR_OPEN_PARTIAL, max_nbytes)).error.code; max_nbytes += 50000) {
        assert_int_equal(outcome.error.code, TR_ERROR_MEMORY);
        expect_text(outcome.error.text, "limit");
    }
    assert_int_equal(outcome.sum, sum);
    assert_in_range(max_nbytes, 1 << 20, 8 << 20);
}

/* By the sanitizer's own account of what is allocated. */
TEST(cursors_share_the_limit_and_give_back_what_they_took)
{
    enum { MAX_NBYTES = 6 << 20, MAX_CURSORS = 100 };
    static struct tr_batch_step steps[TR_MIN_CAPACITY];
    struct tr_batch batch = { .steps = TR_BUFFER(steps) };
    size_t before = __sanitizer_get_current_allocated_bytes(), ncursors[2] = { 0 };
    struct tr_trace *trace = tr_trace_open("tests/traces/format-2.gz", 0, MAX_NBYTES, NULL);
    for (size_t *n = ncursors; n < ncursors + 2; n++) {
        struct tr_cursor *cursors[MAX_CURSORS] = { 0 };
        while (*n < MAX_CURSORS - 1 &&
               (cursors[*n] = tr_cursor_new(trace, 0, TR_MODE_USER, 0, NULL)) &&
               tr_cursor_read(cursors[*n], &batch, sizeof batch, NULL) > 0)
            ++*n;
        assert_in_range(__sanitizer_get_current_allocated_bytes() - before, MAX_NBYTES / 2,
                        MAX_NBYTES);
        for (size_t i = 0; i < MAX_CURSORS; i++)
            tr_cursor_free(cursors[i]);
    }
    assert_true(ncursors[0] > 1 && ncursors[0] == ncursors[1]);
    tr_trace_free(trace);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_allocation_may_fail),
        cmocka_unit_test(any_allocation_may_fail_in_format_1),
        cmocka_unit_test(it_does_without_threads),
        cmocka_unit_test(a_limit_gives_the_whole_result_or_an_error),
        cmocka_unit_test(cursors_share_the_limit_and_give_back_what_they_took),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
