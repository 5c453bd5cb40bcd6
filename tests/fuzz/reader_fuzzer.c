/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A libFuzzer target: whatever the reader accepts must keep the promises of its headers. */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <zlib.h>

#include "check_cursor.h"
#include "libtrace/format/columns.h"
#include "libtrace/format/format.h"
#include "libtrace/packed/decoder.h"
#include "libtrace/write/sink.h"
#include "tests/unit/libtrace/sample.h"

#define MAX_DECODED_STEPS 20000
#define MAX_PROCESSES 4

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* Gives a plain trace's records sound lengths and checksums, so that mutations reach the parsers.
 */
static void reframe(uint8_t *bytes, size_t size)
{
    uint32_t check = crc32_z(0, bytes, TR_HEADER_NBYTES);
    for (size_t at = TR_HEADER_NBYTES; at + TR_RECORD_HEAD_NBYTES + 4 <= size; at += 4) {
        size_t nbytes = MIN(tr_load_u32(bytes + at + 1), size - at - TR_RECORD_HEAD_NBYTES - 4);
        tr_store_u32(bytes + at + 1, nbytes);
        check = crc32_z(check, bytes + at, TR_RECORD_HEAD_NBYTES + nbytes);
        at += TR_RECORD_HEAD_NBYTES + nbytes;
        tr_store_u32(bytes + at, check);
    }
}

static enum tr_member_role role_of(uint8_t type)
{
    static const enum tr_member_role in_chunk[] = { TR_MEMBER_SUMS, TR_MEMBER_SEQUENCE,
                                                    TR_MEMBER_SIDE, TR_MEMBER_SIDE,
                                                    TR_MEMBER_PATHS };
    return type >= TR_RECORD_SUMS && type <= TR_RECORD_PATHS ? in_chunk[type - TR_RECORD_SUMS]
                                                             : TR_MEMBER_TABLES;
}

/* Gives each reframed record a gzip member. A check that `raw` starts with a role makes it lie. */
static int file_of_members(const uint8_t *bytes, size_t size, const uint8_t *raw)
{
    struct tr_sink sink;
    int fd = file_holding("", 0);
    tr_sink_init(&sink, fd);
    for (size_t at = TR_HEADER_NBYTES; at + TR_RECORD_HEAD_NBYTES + 4 <= size; at += 4) {
        uint8_t type = bytes[at];
        struct tr_bytes payload = { (char *)bytes + at + TR_RECORD_HEAD_NBYTES,
                                    tr_load_u32(bytes + at + 1), 0 };
        at += TR_RECORD_HEAD_NBYTES + payload.len;
        tr_sink_record(&sink, type, &payload);
        tr_sink_flush(&sink, raw[at] < TR_MEMBER_ROLES ? raw[at] : role_of(type));
    }
    tr_sink_clear(&sink);
    lseek(fd, 0, SEEK_SET);
    return fd;
}

static void check_references(const struct tr_tables *t)
{
    for (uint32_t i = 0; i < t->insns->len; i++) {
        const struct tr_insn *insn = tr_insn_at(t, i);
        g_assert(insn->kind < TR_INSN_KINDS);
        g_assert(insn->process == TR_NONE ? insn->module != TR_NONE
                                          : insn->process < t->processes->len);
        g_assert(insn->module == TR_NONE || insn->module < t->modules->len);
        g_assert(insn->symbol == TR_NONE || insn->symbol < t->symbols->len);
    }
    for (uint32_t i = 0; i < t->block_insns->len; i++)
        g_assert(g_array_index(t->block_insns, uint32_t, i) < t->insns->len);
    for (uint32_t i = 0; i < t->threads->len; i++)
        g_assert(tr_thread_at(t, i)->process < t->processes->len);
}

static void check_sums(const struct tr_tables *t, const struct tr_tally *tally)
{
    uint64_t logged = 0;
    for (uint32_t i = 0; i < t->blocks->len; i++) {
        struct tr_block_count count = tr_tally_block(tally, i);
        g_assert(count.taken <= count.executions);
        logged += count.executions * tr_block_at(t, i)->length;
    }
    g_assert(logged == tr_tally_totals(tally).logged);
    for (uint32_t i = 0; i < tally->fallthroughs->len; i++) {
        struct tr_fallthrough fallthrough = tr_tally_fallthrough(tally, i);
        g_assert(fallthrough.count <= tr_tally_block(tally, fallthrough.from).executions);
        g_assert(fallthrough.count <= tr_tally_block(tally, fallthrough.to).executions);
    }
}

static void check_sides(const struct tr_tables *t, const struct tr_steps *batch)
{
    for (size_t i = 0; i < batch->nsteps; i++) {
        uint32_t operand = tr_step_operand(batch->steps[i]);
        if (tr_step_kind(batch->steps[i]) == TR_STEP_MARK &&
            tr_mark_at(t, operand)->type == TR_MARK_EVENT)
            g_assert(strlen(batch->operands[i].text) <= TR_MARK_MAX_TEXT_NBYTES);
        if (!batch->accesses)
            continue;
        for (uint32_t n = batch->first_access[i]; n < batch->first_access[i + 1]; n++) {
            const struct tr_access *access = &batch->accesses[n];
            g_assert(tr_step_is_block(batch->steps[i]) &&
                     access->insn < tr_block_at(t, operand)->length);
            g_assert(access->count && access->nbytes);
        }
    }
}

/* The promises of tr_decoder_expand(). Adds up each block's executions. */
static void check_steps(const struct tr_tables *t, const struct tr_steps *batch, uint32_t *process,
                        uint64_t *executions)
{
    for (size_t i = 0; i < batch->nsteps; i++) {
        uint32_t kind = tr_step_kind(batch->steps[i]), operand = tr_step_operand(batch->steps[i]);
        if (kind == TR_STEP_THREAD) {
            g_assert(tr_lane_thread(operand) < t->threads->len);
            *process = tr_lane_process(t, operand);
        }
        g_assert(*process != TR_NONE);
        g_assert(kind != TR_STEP_KERNEL ||
                 tr_kernel_step_of(batch->steps[i]).cause < t->causes->len);
        g_assert(kind != TR_STEP_MARK ||
                 (operand < t->marks->len && tr_mark_at(t, operand)->process == *process));
        if (!tr_step_is_block(batch->steps[i]))
            continue;
        g_assert(operand < t->blocks->len);
        g_assert(tr_block_at(t, operand)->process == TR_NONE ||
                 tr_block_at(t, operand)->process == *process);
        executions[operand]++;
    }
}

static void check_decode(struct tr_trace *trace, uint64_t from)
{
    const struct tr_tables *t = tr_trace_tables(trace);
    tr_decoder_expect(trace, TR_NONE, tr_tally_totals(tr_trace_tally(trace)).logged);
    struct tr_decoder *decoder = tr_decoder_new(trace);
    enum tr_decode_result result = TR_DECODE_STEPS;
    struct tr_steps batch;
    struct tr_error err;
    uint32_t process = TR_NONE;
    g_autofree uint64_t *retired = g_new0(uint64_t, t->processes->len);
    g_autofree uint64_t *executions = g_new0(uint64_t, t->blocks->len);
    tr_decoder_want_accesses(decoder);
    tr_decoder_seek(decoder, tr_decoder_chunks_before(decoder, TR_NONE, from), retired);
    for (size_t n = 0; n < MAX_DECODED_STEPS && result == TR_DECODE_STEPS; n += batch.nsteps) {
        result = tr_decoder_next(decoder, &batch, &err);
        check_steps(t, &batch, &process, executions);
        check_sides(t, &batch);
    }
    for (uint32_t i = 0; result == TR_DECODE_END && !from && i < t->blocks->len; i++)
        g_assert(executions[i] == tr_tally_block(tr_trace_tally(trace), i).executions);
    tr_decoder_free(decoder);
}

static void check_outlines(struct tr_trace *trace)
{
    const struct tr_tables *t = tr_trace_tables(trace);
    struct tr_decoder *decoder = tr_decoder_new(trace);
    struct tr_outline outline;
    tr_outline_init(&outline);
    for (uint32_t chunk = 0; chunk < tr_decoder_chunks_through(decoder, TR_NONE); chunk++) {
        bool is_sound = tr_decoder_outline(decoder, chunk, &outline);
        for (guint i = 0; is_sound && i < outline.steps->len; i++) {
            tr_step step = g_array_index(outline.steps, tr_step, i);
            if (tr_step_is_block(step) || tr_step_kind(step) == TR_STEP_AMONG)
                g_assert(tr_step_operand(step) < t->blocks->len);
            g_assert(tr_step_kind(step) != TR_STEP_THREAD ||
                     tr_lane_thread(tr_step_operand(step)) < t->threads->len);
        }
    }
    tr_outline_clear(&outline);
    tr_decoder_free(decoder);
}

static void check_block_sum(const struct tr_block_sum *sum, void *trace)
{
    g_assert(sum->executions <= tr_tally_block(tr_trace_tally(trace), sum->block).executions);
}

static void check_edge_sum(const struct tr_edge_sum *sum, void *trace)
{
    g_assert(MAX(sum->from, sum->to) < tr_trace_tables(trace)->blocks->len);
}

static void check_process_sums(struct tr_trace *trace)
{
    struct tr_error err;
    for (uint32_t i = 0; i < MIN(tr_trace_tables(trace)->processes->len, MAX_PROCESSES); i++)
        tr_trace_visit_sums(trace, i, check_block_sum, check_edge_sum, trace, &err);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autofree uint8_t *bytes = g_memdup2(data, size);
    struct tr_error err;
    bool is_plain = size > TR_HEADER_NBYTES && bytes[0] == (uint8_t)TR_MAGIC[0];
    if (is_plain)
        reframe(bytes, size);
    int fd =
        is_plain && size % 5 == 0 ? file_of_members(bytes, size, data) : file_holding(bytes, size);
    bool seeks = size % 4 == 0;
    uint64_t max_nbytes = size % 3 ? 0 : 1000 * (150 + size); /* reached at any point, or never */
    struct tr_trace *trace =
        tr_trace_open_fd(fd, TR_OPEN_PARTIAL | (seeks ? TR_OPEN_LAZY : 0), max_nbytes, &err);
    if (trace) {
        check_references(tr_trace_tables(trace));
        check_sums(tr_trace_tables(trace), tr_trace_tally(trace));
        check_process_sums(trace);
        check_cursor(trace, size);
        check_outlines(trace);
        check_decode(trace, seeks ? (1U << 28) + 100 : 0);
    }
    tr_trace_free(trace);
    close(fd);
    return 0;
}
