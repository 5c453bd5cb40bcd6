/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The public cursor: checks what a caller asks for, and keeps a failed allocation from it. */
#include "filler.h"
#include "trace.h"

#define NBUFFERS (sizeof(struct tr_batch) / sizeof(struct tr_buffer))

struct tr_cursor {
    struct tr_heap *heap; /* which holds it all */
    const struct tr_trace *trace;
    unsigned flags; /* enum tr_cursor_flags */
    struct tr_unpacker *spare_unpacker;
    struct tr_decoder *decoder; /* NULL until the first read after a seek */
    struct tr_filler filler;
    struct tr_batch batch;
    struct tr_error error; /* its code is 0 until the cursor has failed */
};

struct making {
    struct tr_cursor wanted, *made;
};

static void make(void *data)
{
    struct making *making = data;
    making->wanted.filler.retired = TR_NEW(uint64_t, making->wanted.trace->tables.processes->len);
    making->made = tr_duplicate(&making->wanted, sizeof making->wanted);
}

static bool has_kernel_code(const struct tr_trace *trace)
{
    for (uint32_t thread = 0; thread < trace->tables.threads->len; thread++) {
        struct tr_totals totals = tr_tally_in_mode(trace->tally, thread, TR_MODE_KERNEL);
        if (totals.logged || totals.unlogged)
            return true;
    }
    return false;
}

static const char *check_choice(const struct tr_trace *trace, uint32_t process, enum tr_mode mode,
                                unsigned flags)
{
    const struct tr_tables *tables = &trace->tables;
    if (flags & ~TR_CURSOR_ACCESSES)
        return "a flag is unknown";
    if (mode < TR_MODE_USER || mode > TR_MODE_BOTH)
        return "the mode is unknown";
    if (process != TR_NONE && process >= tables->processes->len)
        return "the trace has no such process";
    if (mode == TR_MODE_KERNEL && !has_kernel_code(trace))
        return "the trace holds none of the kernel's instructions; record with trrecord --kernel";
    if (flags & TR_CURSOR_ACCESSES && !tr_tables_say(tables, "mem"))
        return "the trace holds no data accesses; record with trrecord --mem";
    return NULL;
}

struct tr_cursor *tr_cursor_new(struct tr_trace *trace, uint32_t process, enum tr_mode mode,
                                unsigned flags, struct tr_error *error)
{
    const char *problem = check_choice(trace, process, mode, flags);
    if (problem) {
        tr_error_of_usage(error, problem);
        return NULL;
    }
    /* With one process named, a read can stop as soon as that is past the window. */
    if (trace->tables.processes->len == 1)
        process = 0;
    struct making making = { .wanted = {
                                 tr_heap_new_child(trace->heap), trace, flags,
                                 .filler = { &trace->tables, process, mode, .end = UINT64_MAX } } };
    if (tr_run_guarded(making.wanted.heap, make, &making, error))
        return making.made;
    tr_heap_free(making.wanted.heap);
    return NULL;
}

void tr_cursor_free(struct tr_cursor *cursor)
{
    if (cursor)
        tr_heap_free(cursor->heap);
}

static bool run(struct tr_cursor *cursor, void (*work)(void *cursor), struct tr_error *error)
{
    if (!cursor->error.code)
        tr_run_guarded(cursor->heap, work, cursor, &cursor->error);
    return !cursor->error.code || tr_error_pass_on(error, &cursor->error);
}

static void drop_decoder(void *data)
{
    struct tr_cursor *cursor = data;
    tr_decoder_free(TR_STEAL(&cursor->decoder));
}

bool tr_cursor_seek(struct tr_cursor *cursor, uint64_t first, uint64_t count,
                    struct tr_error *error)
{
    cursor->filler.first = first;
    cursor->filler.end = first + MIN(count, UINT64_MAX - first);
    return run(cursor, drop_decoder, error);
}

static void start_decoder(struct tr_cursor *cursor)
{
    struct tr_filler *filler = &cursor->filler;
    struct tr_decoder *decoder = cursor->decoder =
        tr_decoder_new_apart(cursor->trace, &cursor->spare_unpacker);
    bool numbers_kernel = filler->modes & TR_MODE_KERNEL;
    if (numbers_kernel)
        tr_decoder_number_kernel(decoder);
    if (cursor->flags & TR_CURSOR_ACCESSES)
        tr_decoder_want_accesses(decoder);
    tr_filler_rewind(filler);
    uint32_t first = tr_decoder_chunks_before(decoder, filler->process, filler->first);
    tr_decoder_seek(decoder, first, filler->retired);
    tr_decoder_narrow(
        decoder, first, 0,
        tr_chunks_through(&cursor->trace->chunks, filler->process, filler->end, numbers_kernel));
}

static void fill(void *data)
{
    struct tr_cursor *cursor = data;
    struct tr_filler *filler = &cursor->filler;
    if (!cursor->decoder)
        start_decoder(cursor);
    tr_filler_start_batch(filler);
    while (tr_filler_fill(filler, &cursor->batch)) {
        filler->next = 0;
        if (tr_decoder_next(cursor->decoder, &filler->steps, &cursor->error) != TR_DECODE_STEPS)
            break;
    }
}

/* In the order of a batch's buffers. */
static const size_t row_nbytes[NBUFFERS] = { sizeof(struct tr_batch_insn),
                                             sizeof(struct tr_batch_access),
                                             sizeof(struct tr_batch_mark),
                                             sizeof(struct tr_batch_step) };

static const char *check_buffer(const struct tr_buffer *buffer, size_t index)
{
    if (index >= NBUFFERS)
        return "the batch has a buffer that this release does not know";
    if (buffer->row_nbytes < row_nbytes[index] ||
        (buffer->row_nbytes | (uintptr_t)buffer->rows) % _Alignof(uint64_t))
        return "a buffer's rows are too small, or not aligned";
    return buffer->capacity < TR_MIN_CAPACITY ? "a buffer has fewer than TR_MIN_CAPACITY rows"
                                              : NULL;
}

/* Also empties it. */
static const char *check_batch(const struct tr_cursor *cursor, struct tr_batch *batch,
                               size_t nbytes)
{
    if (nbytes < sizeof *batch)
        return "the batch is too small";
    const char *problem = NULL;
    struct tr_buffer *buffers = (struct tr_buffer *)batch;
    for (size_t i = 0; i < nbytes / sizeof *buffers; i++) {
        buffers[i].count = 0;
        if (buffers[i].rows && !problem)
            problem = check_buffer(&buffers[i], i);
    }
    if (batch->accesses.rows && !(cursor->flags & TR_CURSOR_ACCESSES))
        return "a buffer for accesses needs TR_CURSOR_ACCESSES";
    return problem;
}

int tr_cursor_read(struct tr_cursor *cursor, struct tr_batch *batch, size_t batch_nbytes,
                   struct tr_error *error)
{
    const char *problem = check_batch(cursor, batch, batch_nbytes);
    if (problem) {
        tr_error_of_usage(error, problem);
        return -1;
    }
    cursor->batch = *batch;
    if (!run(cursor, fill, error))
        return -1;
    *batch = cursor->batch;
    bool has_rows = false;
    for (size_t i = 0; i < NBUFFERS; i++) {
        const struct tr_buffer *buffer = (const struct tr_buffer *)batch + i;
        has_rows |= buffer->count > 0;
        for (size_t n = 0; buffer->row_nbytes > row_nbytes[i] && n < buffer->count; n++)
            memset((char *)buffer->rows + n * buffer->row_nbytes + row_nbytes[i], 0,
                   buffer->row_nbytes - row_nbytes[i]);
    }
    return has_rows;
}
