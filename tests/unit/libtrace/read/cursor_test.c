/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A cursor's rows, against those that a plain loop makes of the steps that were written. */
#include <errno.h>

#include "libtrace/format/rows.h"
#include "libtrace/packed/amend.h"
#include "tests/unit/libtrace/expect.h"
#include "tests/unit/libtrace/script.h"

enum { INSNS, ACCESSES, MARKS, STEPS, KINDS };

static const size_t row_nbytes[KINDS] = { sizeof(struct tr_batch_insn),
                                          sizeof(struct tr_batch_access),
                                          sizeof(struct tr_batch_mark),
                                          sizeof(struct tr_batch_step) };

struct choice {
    uint32_t process;
    enum tr_mode mode;
    uint64_t first, count;
};

struct rows {
    GArray *of[KINDS];
};

static struct rows new_rows(void)
{
    struct rows rows;
    for (int kind = 0; kind < KINDS; kind++)
        rows.of[kind] = g_array_sized_new(FALSE, TRUE, row_nbytes[kind], 1);
    return rows;
}

static void clear_rows(struct rows *rows)
{
    for (int kind = 0; kind < KINDS; kind++)
        g_array_unref(rows->of[kind]);
}

static void *last_row(const struct rows *rows, int kind)
{
    return rows->of[kind]->data + (rows->of[kind]->len - 1) * row_nbytes[kind];
}

/* Zeroed, with its padding. */
static void *add_row(struct rows *rows, int kind)
{
    g_array_set_size(rows->of[kind], rows->of[kind]->len + 1);
    return last_row(rows, kind);
}

static bool is_numbered(const struct tr_tables *t, struct choice choice, uint32_t lane)
{
    return (choice.process == TR_NONE || tr_lane_process(t, lane) == choice.process) &&
           (choice.mode != TR_MODE_USER || !tr_lane_is_kernel(lane));
}

/* The start of the block that the thread ran next, if the cursor sees nothing else come between. */
static uint64_t next_address(const struct sample *sample, struct choice choice, uint32_t lane,
                             guint index)
{
    const struct tr_tables *t = &sample->tables;
    for (uint32_t running = lane; ++index < sample->steps->len;) {
        tr_step step = g_array_index(sample->steps, tr_step, index);
        enum tr_step_kind kind = tr_step_kind(step);
        running = kind == TR_STEP_THREAD ? tr_step_operand(step) : running;
        if (!is_numbered(t, choice, running))
            continue;
        if (running != lane || kind == TR_STEP_GAP ||
            (kind >= TR_STEP_SIGNAL && kind <= TR_STEP_EXEC))
            break;
        if (tr_step_is_block(step))
            return tr_insn_at(t, *tr_block_insns(t, tr_block_at(t, tr_step_operand(step))))->vaddr;
    }
    return 0;
}

/* The sample's bytes are random, so another test checks the targets that come from bytes. */
static bool is_direct(enum tr_insn_kind kind)
{
    return kind == TR_INSN_BRANCH || kind == TR_INSN_JUMP || kind == TR_INSN_CALL;
}

static void add_accesses(struct rows *rows, const struct script *script, guint index, unsigned nth)
{
    struct tr_batch_insn *insn = last_row(rows, INSNS);
    const uint32_t *first = &g_array_index(script->first_access, uint32_t, index);
    for (uint32_t i = first[0]; i < first[1]; i++) {
        const struct tr_access *access = &g_array_index(script->accesses, struct tr_access, i);
        if (access->insn != nth)
            continue;
        struct tr_batch_access *row = add_row(rows, ACCESSES);
        row->address = access->vaddr, row->count = access->count, row->size = access->nbytes;
        row->kind = access->kind, row->descends = access->descends, row->physical = TR_NO_PADDR;
        row->number = insn->number, row->thread = insn->thread, row->insn = insn->insn;
        insn->naccesses++;
    }
}

static void add_block(struct rows *rows, const struct script *script, struct choice choice,
                      guint index)
{
    const struct tr_tables *t = &script->sample.tables;
    struct tr_batch_step *step = last_row(rows, STEPS);
    const struct tr_block *block = tr_block_at(t, step->operand);
    if (step->offset + step->count < block->length)
        step->kind = TR_STEP_BLOCK;
    for (unsigned nth = step->offset; nth < step->offset + step->count; nth++) {
        struct tr_batch_insn *row = add_row(rows, INSNS);
        const struct tr_insn *insn = tr_insn_at(t, row->insn = tr_block_insns(t, block)[nth]);
        row->address = insn->vaddr, row->number = step->number + nth - step->offset;
        row->thread = step->thread, row->kind = insn->kind, row->bits = insn->bits;
        row->mode = insn->is_kernel ? TR_MODE_KERNEL : TR_MODE_USER;
        memcpy(row->bytes, insn->bytes, row->length = insn->nbytes);
        row->taken = insn->kind == TR_INSN_BRANCH
                         ? step->kind == TR_STEP_BLOCK_TAKEN && nth + 1 == block->length
                         : insn->kind >= TR_INSN_JUMP && insn->kind <= TR_INSN_FAR;
        if (row->taken && !is_direct(row->kind))
            row->target = next_address(&script->sample, choice,
                                       row->thread + insn->is_kernel * TR_KERNEL_LANE, index);
        if (nth == step->offset)
            step->address = row->address;
        add_accesses(rows, script, index, nth);
    }
}

static void add_mark(struct rows *rows, const struct tr_mark_operand *operand)
{
    const struct tr_batch_step *step = last_row(rows, STEPS);
    struct tr_batch_mark *row = add_row(rows, MARKS);
    row->number = step->number, row->thread = step->thread, row->mark = step->operand;
    row->value = operand->number, row->text_status = operand->text_status;
    row->text = g_intern_string(operand->text);
}

static struct rows work_out(const struct script *script, struct choice choice)
{
    const struct tr_tables *t = &script->sample.tables;
    struct rows rows = new_rows();
    uint64_t retired[2] = { 0 }, end = choice.first + MIN(choice.count, UINT64_MAX / 2);
    for (guint index = 0, lane = 0; index < script->sample.steps->len; index++) {
        tr_step step = g_array_index(script->sample.steps, tr_step, index);
        uint32_t kind = tr_step_kind(step), operand = tr_step_operand(step);
        lane = kind == TR_STEP_THREAD ? operand : lane;
        if (kind == TR_STEP_THREAD || !is_numbered(t, choice, lane))
            continue;
        uint32_t process = tr_lane_process(t, lane);
        uint64_t at = retired[process];
        retired[process] += tr_step_is_block(step) ? tr_block_at(t, operand)->length
                            : kind == TR_STEP_GAP  ? operand
                                                   : 0;
        uint64_t from = MAX(at, choice.first), to = MIN(retired[process], end);
        if (!tr_mode_takes(choice.mode, tr_lane_is_kernel(lane)) ||
            (kind <= TR_STEP_GAP ? from >= to : at < choice.first || at >= end))
            continue;
        struct tr_batch_step *row = add_row(&rows, STEPS);
        row->number = from, row->kind = kind, row->count = to - from;
        row->thread = tr_lane_thread(lane);
        row->mode = tr_lane_is_kernel(lane) ? TR_MODE_KERNEL : TR_MODE_USER;
        row->operand = kind == TR_STEP_GAP ? row->count : operand;
        row->offset = tr_step_is_block(step) ? from - at : 0;
        if (tr_step_is_block(step))
            add_block(&rows, script, choice, index);
        struct tr_kernel_step work = tr_kernel_step_of(step);
        if (kind == TR_STEP_KERNEL)
            row->operand = work.cause, row->kernel_count = work.ninsns,
            row->starts_cause = work.is_call;
        if (kind == TR_STEP_MARK)
            add_mark(&rows, &g_array_index(script->operands, struct tr_mark_operand, index));
    }
    return rows;
}

/* Brings the last row to the form that work_out() gives it. */
static void settle(struct rows *rows, int kind)
{
    struct tr_batch_insn *insn = last_row(rows, kind);
    struct tr_batch_mark *mark = last_row(rows, kind);
    struct tr_batch_step *step = last_row(rows, kind);
    if (kind == INSNS && is_direct(insn->kind))
        insn->target = 0;
    if (kind == MARKS)
        mark->text = g_intern_string(mark->text);
    if (kind == STEPS && rows->of[STEPS]->len > 1 && step->offset &&
        step->thread == step[-1].thread && step[-1].count) {
        step[-1].count += step->count;
        step[-1].kind = step->kind;
        g_array_set_size(rows->of[STEPS], rows->of[STEPS]->len - 1);
    }
}

/* `kinds` is a set. Rows are `extra` bytes longer than this release's. */
static struct rows read_all(struct tr_cursor *cursor, unsigned kinds, size_t capacity, size_t extra)
{
    struct rows rows = new_rows();
    struct tr_batch batch = { 0 };
    struct tr_buffer *buffers[] = { &batch.insns, &batch.accesses, &batch.marks, &batch.steps };
    for (int kind = 0; kind < KINDS; kind++) {
        size_t nbytes = capacity * (row_nbytes[kind] + extra);
        if (kinds >> kind & 1)
            *buffers[kind] = (struct tr_buffer){ memset(g_malloc(nbytes), 0xee, nbytes),
                                                 row_nbytes[kind] + extra, capacity, 0 };
    }
    int status;
    while ((status = tr_cursor_read(cursor, &batch, sizeof batch, NULL)) > 0) {
        for (int kind = 0; kind < KINDS; kind++) {
            for (size_t i = 0; i < buffers[kind]->count; i++) {
                const char *row = (char *)buffers[kind]->rows + i * buffers[kind]->row_nbytes;
                assert_memory_equal(row + row_nbytes[kind], &(uint64_t){ 0 }, extra);
                g_array_append_vals(rows.of[kind], row, 1);
                settle(&rows, kind);
            }
        }
    }
    assert_int_equal(status, 0);
    assert_int_equal(tr_cursor_read(cursor, &batch, sizeof batch, NULL), 0);
    for (int kind = 0; kind < KINDS; kind++)
        g_free(buffers[kind]->rows);
    return rows;
}

/* Returns how many rows it compared. */
static size_t expect_rows(struct tr_cursor *cursor, const struct script *script,
                          struct choice choice, unsigned kinds, GRand *rand)
{
    struct rows wanted = work_out(script, choice);
    struct rows got = read_all(cursor, kinds, TR_MIN_CAPACITY + g_rand_int_range(rand, 0, 500),
                               g_rand_boolean(rand) ? 0 : sizeof(uint64_t));
    size_t nrows = 0;
    for (guint i = 0; !(kinds >> ACCESSES & 1) && i < wanted.of[INSNS]->len; i++)
        g_array_index(wanted.of[INSNS], struct tr_batch_insn, i).naccesses = 0;
    for (int kind = 0; kind < KINDS; kind++) {
        assert_int_equal(got.of[kind]->len, kinds >> kind & 1 ? wanted.of[kind]->len : 0);
        assert_memory_equal(got.of[kind]->data, wanted.of[kind]->data,
                            got.of[kind]->len * row_nbytes[kind]);
        nrows += got.of[kind]->len;
    }
    clear_rows(&got);
    clear_rows(&wanted);
    return nrows;
}

/* Its window starts near an instruction that is logged, in any chunk. */
static struct choice any_window(const struct rows *whole, struct choice all, GRand *rand)
{
    const GArray *insns = whole->of[INSNS];
    guint index = g_rand_int_range(rand, 0, (int)insns->len);
    return (struct choice){ all.process, all.mode,
                            g_array_index(insns, struct tr_batch_insn, index).number,
                            g_rand_int_range(rand, 0, 5) ? (uint64_t)g_rand_int_range(rand, 0, 900)
                                                         : UINT64_MAX };
}

static void add_kernel_copy(struct tr_tables *t, uint32_t number)
{
    const struct tr_block *block = tr_block_at(t, number);
    uint32_t insns[TR_BLOCK_MAX_LENGTH];
    for (unsigned i = 0; i < block->length; i++) {
        struct tr_insn insn = *tr_insn_at(t, tr_block_insns(t, block)[i]);
        insn.is_kernel = true;
        insns[i] = tr_table_append(t->insns, &insn);
    }
    assert_null(tr_rows_add_block(t, insns, block->length));
}

/* Every other turn of a thread goes to the kernel, which runs its own copy of each block. */
static void give_turns_to_kernel(struct sample *sample)
{
    uint32_t nblocks = sample->tables.blocks->len;
    for (uint32_t number = 0; number < nblocks; number++)
        add_kernel_copy(&sample->tables, number);
    bool is_kernel = true;
    for (guint i = 0; i < sample->steps->len; i++) {
        tr_step *step = &g_array_index(sample->steps, tr_step, i);
        enum tr_step_kind kind = tr_step_kind(*step);
        is_kernel ^= kind == TR_STEP_THREAD;
        if (is_kernel && (kind == TR_STEP_THREAD || tr_step_is_block(*step)))
            *step += (kind == TR_STEP_THREAD ? TR_KERNEL_LANE : nblocks) << TR_STEP_KIND_BITS;
        else if (is_kernel && kind == TR_STEP_KERNEL)
            *step = STEP(REPS, 1);
    }
}

TEST(every_kind_of_row_comes_back_for_any_process_mode_and_window)
{
    size_t nrows = 0;
    for (uint32_t seed = 0; seed < 9; seed++) {
        g_autoptr(GRand) rand = g_rand_new_with_seed(seed);
        struct script script;
        script_init(&script, seed, 40, 2000, 1 + seed % 4);
        give_turns_to_kernel(&script.sample);
        g_autoptr(GString) bytes = script_write(&script, 100);
        struct opened opened = open_bytes(bytes->str, bytes->len, seed & 1 ? TR_OPEN_LAZY : 0);
        struct choice all = { seed % 3 == 2 ? TR_NONE : seed % 3, TR_MODE_USER + seed / 3, 0,
                              UINT64_MAX };
        struct tr_cursor *cursor =
            tr_cursor_new(opened.trace, all.process, all.mode, TR_CURSOR_ACCESSES, NULL);
        nrows += expect_rows(cursor, &script, all, (1 << KINDS) - 1, rand);
        struct rows whole = work_out(&script, all);
        for (unsigned kinds = 1; kinds < 1 << KINDS; kinds++) {
            struct choice choice = any_window(&whole, all, rand);
            assert_true(tr_cursor_seek(cursor, choice.first, choice.count, NULL));
            nrows += expect_rows(cursor, &script, choice, kinds, rand);
        }
        clear_rows(&whole);
        tr_cursor_free(cursor);
        close_opened(&opened);
        script_clear(&script);
    }
    assert_true(nrows > 100000);
}

/* As GNU as assembles them. Each is at 0x1000, and followed by unlogged code. */
static const struct {
    uint8_t bits, kind;
    const char *bytes;
    uint64_t target;
} directs[] = {
    { 64, TR_INSN_BRANCH, "\x75\xfe", 0x1000 },     /* jne . */
    { 64, TR_INSN_BRANCH, "\x3e\x74\x7f", 0x1082 }, /* je,pt */
    { 64, TR_INSN_BRANCH, "\x0f\x84\x01\x02\x03\x04", 0x4031207 },
    { 64, TR_INSN_BRANCH, "\x67\xe3\x0f", 0x1012 },                   /* jecxz */
    { 64, TR_INSN_JUMP, "\xf2\xe9\xfa\xdf\xff\xff", -0x1000ULL },     /* bnd jmp */
    { 64, TR_INSN_CALL, "\x66\x66\x48\xe8\xf8\xff\xff\xff", 0x1000 }, /* as for __tls_get_addr */
    { 32, TR_INSN_CALL, "\xe8\xfb\xdf\xff\xff", 0xfffff000 },
    { 16, TR_INSN_JUMP, "\xe9\xfd\xfe", 0xf00 },
    { 16, TR_INSN_BRANCH, "\x0f\x85\x01\x01", 0x1105 },
    { 64, TR_INSN_CALL_INDIRECT, "\xff\xd0", 0 },
    { 64, TR_INSN_PLAIN, "\xb0\x01", 0 },
};

TEST(a_direct_target_comes_from_the_bytes)
{
    int fd = file_holding("", 0);
    struct tr_writer *w = tr_writer_new(fd);
    tr_writer_process(w, &(struct tr_process){ .parent = TR_NONE });
    tr_writer_thread(w, &(struct tr_thread){ 0 });
    tr_writer_steps(w, &(tr_step){ STEP(THREAD, 0) }, 1);
    for (size_t i = 0; i < G_N_ELEMENTS(directs); i++) {
        struct tr_insn insn = { 0x1000,
                                0,
                                TR_NONE,
                                TR_NONE,
                                directs[i].bits,
                                directs[i].kind,
                                .nbytes = strlen(directs[i].bytes) };
        memcpy(insn.bytes, directs[i].bytes, insn.nbytes);
        uint32_t block = tr_writer_block(w, &(uint32_t){ tr_writer_insn(w, &insn) }, 1);
        tr_writer_steps(w, (tr_step[]){ STEP(BLOCK, block), STEP(GAP, 1) }, 2);
    }
    assert_true(tr_writer_finish(w, &(struct tr_ending){ 0 }, NULL));
    tr_writer_free(w);
    g_autoptr(GString) bytes = file_contents(fd);
    struct opened opened = open_bytes(bytes->str, bytes->len, 0);
    struct tr_cursor *cursor = tr_cursor_new(opened.trace, 0, TR_MODE_USER, 0, NULL);
    struct tr_batch_insn insns[TR_MIN_CAPACITY];
    struct tr_batch batch = { .insns = TR_BUFFER(insns) };
    assert_int_equal(tr_cursor_read(cursor, &batch, sizeof batch, NULL), 1);
    assert_int_equal(batch.insns.count, G_N_ELEMENTS(directs));
    for (size_t i = 0; i < G_N_ELEMENTS(directs); i++)
        assert_int_equal(insns[i].target, directs[i].target);
    tr_cursor_free(cursor);
    close_opened(&opened);
}

static void expect_misuse(bool has_failed, const struct tr_error *err, const char *part)
{
    assert_true(has_failed);
    assert_int_equal(err->code, TR_ERROR_USAGE);
    expect_text(err->text, part);
}

TEST(a_wrong_argument_is_an_error_and_does_no_harm)
{
    struct tr_error err;
    assert_null(tr_trace_open("/no such folder/trace.gz", 0, 0, &err));
    assert_true(err.code == TR_ERROR_SYSTEM && err.system_error == ENOENT);
    assert_null(tr_trace_open_fd(-1, TR_OPEN_PARTIAL, 0, &err));
    assert_true(err.code == TR_ERROR_SYSTEM && err.system_error == EBADF);
    const char *path = "tests/traces/format-1.gz";
    expect_misuse(!tr_trace_open(path, 4, 0, &err), &err, "flag");
    struct tr_trace *trace = tr_trace_open(path, 0, 0, &err);
    expect_misuse(!tr_cursor_new(trace, 0, 0, 0, &err), &err, "mode");
    expect_misuse(!tr_cursor_new(trace, 0, TR_MODE_USER, 8, &err), &err, "flag");
    expect_misuse(!tr_cursor_new(trace, 9, TR_MODE_USER, 0, &err), &err, "no such process");
    expect_misuse(!tr_trace_visit_sums(trace, 9, NULL, NULL, NULL, &err), &err, "no such process");

    struct tr_cursor *cursor = tr_cursor_new(trace, 0, TR_MODE_USER, 0, &err);
    struct tr_batch_insn insns[TR_MIN_CAPACITY];
    const struct tr_buffer good = TR_BUFFER(insns);
    const struct later_batch {
        struct tr_batch known;
        struct tr_buffer later;
        const char *problem;
    } cases[] = {
        { { .insns = { insns, sizeof *insns, TR_MIN_CAPACITY - 1, 0 } }, .problem = "CAPACITY" },
        { { .insns = { insns, 8, TR_MIN_CAPACITY, 0 } }, .problem = "too small" },
        { { .accesses = good }, .problem = "TR_CURSOR_ACCESSES" },
        { .later = good, .problem = "does not know" },
    };
    size_t nbytes = offsetof(struct later_batch, problem);
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        struct later_batch batch = cases[i];
        expect_misuse(tr_cursor_read(cursor, &batch.known, nbytes, &err) < 0, &err, batch.problem);
    }
    struct later_batch batch = { .known.insns = good };
    assert_int_equal(tr_cursor_read(cursor, &batch.known, nbytes, &err), 1);
    tr_cursor_free(cursor);
    tr_trace_free(trace);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_kind_of_row_comes_back_for_any_process_mode_and_window),
        cmocka_unit_test(a_direct_target_comes_from_the_bytes),
        cmocka_unit_test(a_wrong_argument_is_an_error_and_does_no_harm),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
