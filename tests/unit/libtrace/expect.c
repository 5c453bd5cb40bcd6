/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "expect.h"

#include <string.h>
#include <unistd.h>

struct opened open_bytes(const void *bytes, size_t nbytes, unsigned flags)
{
    struct opened opened = { .fd = file_holding(bytes, nbytes) };
    opened.trace = tr_trace_open_fd(opened.fd, flags, 0, &opened.error);
    return opened;
}

struct opened skim_bytes(const GString *bytes)
{
    struct opened opened = { .fd = file_holding(bytes->str, bytes->len) };
    opened.trace = tr_trace_open_fd(opened.fd, TR_OPEN_LAZY, 0, &opened.error);
    return opened;
}

void close_opened(struct opened *opened)
{
    tr_trace_free(opened->trace);
    close(opened->fd);
}

GArray *decode_all(struct tr_trace *trace, struct tr_error *err)
{
    g_autoptr(GArray) steps = g_array_new(FALSE, FALSE, sizeof(tr_step));
    struct tr_decoder *decoder = tr_decoder_new(trace);
    struct tr_steps batch;
    enum tr_decode_result result;
    while ((result = tr_decoder_next(decoder, &batch, err)) == TR_DECODE_STEPS)
        g_array_append_vals(steps, batch.steps, batch.nsteps);
    assert_true(tr_decoder_next(decoder, &batch, err) == result);
    tr_decoder_free(decoder);
    return result == TR_DECODE_END ? g_array_ref(steps) : NULL;
}

void expect_text(const char *text, const char *part)
{
    if (!text || !strstr(text, part))
        fail_msg("expected \"%s\", got \"%s\"", part, text ? text : "no failure");
}

uint64_t expect_refusal(const GString *bytes, const char *cause)
{
    struct opened opened = open_bytes(bytes->str, bytes->len, 0);
    expect_text(opened.trace ? NULL : opened.error.text, cause);
    close_opened(&opened);
    return opened.error.offset;
}

size_t expect_prefix(struct tr_trace *trace, const struct sample *sample)
{
    struct tr_error err;
    g_autoptr(GArray) steps = decode_all(trace, &err);
    if (!steps)
        g_error("the walk failed: %s", err.text);
    assert_true(steps->len <= sample->steps->len);
    assert_memory_equal(steps->data, sample->steps->data, steps->len * sizeof(tr_step));
    expect_sums(trace, steps);
    return steps->len;
}

#define PRINT_ROWS(row, rows, ...)                                                                 \
    for (uint32_t i = 0; i < t->rows->len; i++) {                                                  \
        const struct tr_##row *r = tr_##row##_at(t, i);                                            \
        g_string_append_printf(text, "\n" #row " " __VA_ARGS__);                                   \
    }

static GString *describe(const struct tr_tables *t)
{
    GString *text = g_string_new(NULL);
    PRINT_ROWS(metadata, metadata, "%s=%s", r->key, r->value)
    PRINT_ROWS(process, processes, "%u %u %d", r->pid, r->parent, r->target)
    PRINT_ROWS(exec, execs, "%u %jx %s", r->process, r->cr3, r->program)
    PRINT_ROWS(thread, threads, "%u %u", r->process, r->tid)
    PRINT_ROWS(module, modules, "%s %s %s %jx %d", r->path, r->build_id, r->sha256, r->bias,
               r->has_dot_labels)
    PRINT_ROWS(symbol, symbols, "%u %u %jx %ju %d %s %u", r->module, r->owner, r->address,
               r->nbytes, r->kind, r->name, r->pid)
    PRINT_ROWS(insn, insns, "%jx %u %u %u %u %u %u", r->vaddr, r->process, r->module, r->symbol,
               r->bits, r->kind, r->nbytes)
    PRINT_ROWS(block, blocks, "%u %u %u", r->first, r->process, r->length)
    PRINT_ROWS(cause, causes, "%d %u %s", r->kind, r->number, r->name)
    PRINT_ROWS(mark, marks, "%u %d %d %s", r->process, r->type, r->text_status, r->name)
    return text;
}

static void expect_tables(const struct tr_tables *got, const struct tr_tables *wanted)
{
    g_autoptr(GString) got_text = describe(got);
    g_autoptr(GString) wanted_text = describe(wanted);
    assert_string_equal(got_text->str, wanted_text->str);
    assert_memory_equal(got->block_insns->data, wanted->block_insns->data,
                        wanted->block_insns->len * sizeof(uint32_t));
    for (uint32_t i = 0; i < wanted->insns->len; i++)
        assert_memory_equal(tr_insn_at(got, i)->bytes, tr_insn_at(wanted, i)->bytes,
                            tr_insn_at(wanted, i)->nbytes);
}

void expect_bytes_hold(const GString *bytes, const struct sample *sample)
{
    struct opened opened = open_bytes(bytes->str, bytes->len, 0);
    expect_sample(opened.trace, sample);
    close_opened(&opened);
}

void expect_sample(struct tr_trace *trace, const struct sample *sample)
{
    assert_non_null(trace);
    assert_null(tr_trace_damage(trace));
    assert_int_equal(tr_trace_ending(trace)->complete, sample->ending.complete);
    assert_int_equal(tr_trace_ending(trace)->exit_status, sample->ending.exit_status);
    assert_int_equal(tr_trace_ending(trace)->signal, sample->ending.signal);
    expect_tables(tr_trace_tables(trace), &sample->tables);
    for (uint32_t thread = 0; thread < SAMPLE_THREADS; thread++) {
        uint64_t digest;
        assert_true(tr_trace_digest(trace, thread, &digest));
        assert_int_equal(digest, g_array_index(sample->digests, uint64_t, thread));
    }
    assert_int_equal(expect_prefix(trace, sample), sample->steps->len);
}
