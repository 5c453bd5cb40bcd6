/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * showtrace WHAT < TRACE: what the recorder wrote, with no report between.
 *
 *   marks      AT THREAD TYPE [NAME] [OPERAND] [(null)|(cut)]
 *   accesses   AT KIND NBYTES ADDRESS [xCOUNT] [down]
 *   insns      AT ADDRESS, for each logged instruction
 *   code       THREAD ADDRESS BYTES, for each logged instruction
 *   switches   AT THREAD suspend|resume|keep|lost VALUE
 *   steps      AT THREAD KIND OPERAND; a block is shown as its address and length
 *   digests    THREAD DIGEST
 *   facts      KEY=VALUE, then generated=NAME for each symbol of generated code
 *
 * AT is the instruction's number in its process. Long text is shown as its length.
 */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "common/text.h"
#include "libtrace/packed/decoder.h"

#define MAX_SHOWN_NBYTES 100

static struct {
    const struct tr_tables *tables;
    uint32_t thread;
    uint64_t at;
} now;

static void show_text(const char *text, enum tr_text_status text_status)
{
    if (text && strlen(text) > MAX_SHOWN_NBYTES)
        printf(" %zu bytes", strlen(text));
    else if (text && *text)
        printf(" %s", text);
    if (text_status)
        printf(text_status == TR_TEXT_NULL ? " (null)" : " (cut)");
}

static void show_mark(const struct tr_steps *batch, size_t i)
{
    static const char *const types[TR_MARK_TYPES] = { "begin",    "end",  "event",  "value",
                                                      "unsigned", "ir",   "toggle", "start",
                                                      "stop",     "zero", "ssc",    "preamble",
                                                      "dump",     "probe" };
    if (tr_step_kind(batch->steps[i]) != TR_STEP_MARK)
        return;
    const struct tr_mark *mark = tr_mark_at(now.tables, tr_step_operand(batch->steps[i]));
    const struct tr_mark_operand *operand = &batch->operands[i];
    printf("%" PRIu64 " %u %s", now.at, now.thread, types[mark->type]);
    show_text(mark->name, mark->text_status);
    if (mark->type == TR_MARK_EVENT)
        show_text(operand->text, operand->text_status);
    else if (tr_mark_has_operand(mark->type))
        printf(mark->type == TR_MARK_VALUE || mark->type == TR_MARK_PROBE ? " %" PRId64
                                                                          : " %" PRIu64,
               operand->number);
    putchar('\n');
}

static void show_accesses(const struct tr_steps *batch, size_t i)
{
    for (uint32_t n = batch->first_access[i]; n < batch->first_access[i + 1]; n++) {
        const struct tr_access *access = &batch->accesses[n];
        printf("%" PRIu64 " %c %u %" PRIx64, now.at + access->insn, "prwm"[access->kind],
               access -> nbytes, access -> vaddr);
        if (access->count > 1)
            printf(" x%" PRIu64, access->count);
        puts(access->descends ? " down" : "");
    }
}

static void show_insns(const struct tr_steps *batch, size_t i)
{
    if (!tr_step_is_block(batch->steps[i]))
        return;
    const struct tr_block *block = tr_block_at(now.tables, tr_step_operand(batch->steps[i]));
    for (uint32_t n = 0; n < block->length; n++)
        printf("%" PRIu64 " %" PRIx64 "\n", now.at + n,
               tr_insn_at(now.tables, tr_block_insns(now.tables, block)[n])->vaddr);
}

static void show_code(const struct tr_steps *batch, size_t i)
{
    if (!tr_step_is_block(batch->steps[i]))
        return;
    const struct tr_block *block = tr_block_at(now.tables, tr_step_operand(batch->steps[i]));
    for (uint32_t n = 0; n < block->length; n++) {
        const struct tr_insn *insn = tr_insn_at(now.tables, tr_block_insns(now.tables, block)[n]);
        printf("%u %" PRIx64 " ", now.thread, insn->vaddr);
        for (unsigned at = 0; at < insn->nbytes; at++)
            printf("%02x", insn->bytes[at]);
        putchar('\n');
    }
}

static void show_switch(const struct tr_steps *batch, size_t i)
{
    static const char *const kinds[] = { "suspend", "resume", "keep", "lost" };
    tr_step step = batch->steps[i];
    if (tr_step_kind(step) == TR_STEP_SWITCH)
        printf("%" PRIu64 " %u %s %u\n", now.at, now.thread, kinds[tr_switch_kind(step)],
               tr_switch_value(step));
}

static void show_step(const struct tr_steps *batch, size_t i)
{
    static const char *const kinds[TR_STEP_KINDS] = { "run",   "taken",  "call",      "return",
                                                      "gap",   "reps",   "thread",    "enter",
                                                      "leave", "signal", "sigreturn", "divert",
                                                      "exec",  "mark",   "switch",    "kernel" };
    tr_step step = batch->steps[i];
    if (tr_step_kind(step) == TR_STEP_SWITCH) {
        show_switch(batch, i);
        return;
    }
    printf("%" PRIu64 " %u %s ", now.at, now.thread, kinds[tr_step_kind(step)]);
    if (!tr_step_is_block(step)) {
        printf("%u\n", tr_step_operand(step));
        return;
    }
    const struct tr_block *block = tr_block_at(now.tables, tr_step_operand(step));
    printf("%" PRIx64 "+%u\n", tr_insn_at(now.tables, *tr_block_insns(now.tables, block))->vaddr,
           block->length);
}

static void show_digests(const struct tr_trace *trace)
{
    uint64_t digest;
    for (uint32_t thread = 0; tr_trace_digest(trace, thread, &digest); thread++)
        printf("%u %016" PRIx64 "\n", thread, digest);
}

static void show_metadata(const struct tr_tables *t)
{
    for (uint32_t i = 0; i < t->metadata->len; i++)
        printf("%s=%s\n", tr_metadata_at(t, i)->key, tr_metadata_at(t, i)->value);
    for (uint32_t i = 0; i < t->symbols->len; i++)
        if (tr_symbol_at(t, i)->module == TR_NONE)
            printf("generated=%s\n", tr_symbol_at(t, i)->name);
}

static void advance(tr_step step, uint64_t *retired)
{
    uint32_t operand = tr_step_operand(step);
    if (tr_step_kind(step) == TR_STEP_THREAD)
        now.thread = operand;
    uint64_t *at = &retired[tr_lane_process(now.tables, now.thread)];
    if (tr_step_is_block(step))
        *at += tr_block_at(now.tables, operand)->length;
    else if (tr_step_kind(step) == TR_STEP_GAP)
        *at += operand;
    now.at = *at;
}

typedef void step_shower(const struct tr_steps *batch, size_t i);

static step_shower *shower_named(const char *what)
{
    static const struct {
        const char *name;
        step_shower *show;
    } showers[] = { { "marks", show_mark }, { "accesses", show_accesses }, { "insns", show_insns },
                    { "code", show_code },  { "switches", show_switch },   { "steps", show_step } };
    for (size_t i = 0; i < G_N_ELEMENTS(showers); i++)
        if (g_str_equal(what, showers[i].name))
            return showers[i].show;
    return NULL;
}

static bool show_steps(struct tr_trace *trace, step_shower *show, struct tr_error *err)
{
    g_autofree uint64_t *retired = g_new0(uint64_t, now.tables->processes->len);
    struct tr_decoder *decoder = tr_decoder_new(trace);
    if (show == show_accesses && !tr_decoder_want_accesses(decoder))
        show = show_insns;
    struct tr_steps batch;
    enum tr_decode_result result;
    while ((result = tr_decoder_next(decoder, &batch, err)) == TR_DECODE_STEPS) {
        for (size_t i = 0; i < batch.nsteps; i++) {
            show(&batch, i);
            advance(batch.steps[i], retired);
        }
    }
    tr_decoder_free(decoder);
    return result == TR_DECODE_END;
}

int main(int argc, char **argv)
{
    struct tr_error err = { .text = "expected what to show, such as marks or insns" };
    struct tr_trace *trace = argc == 2 ? tr_trace_open_fd(STDIN_FILENO, 0, 0, &err) : NULL;
    bool good = trace;
    now.tables = trace ? tr_trace_tables(trace) : NULL;
    if (trace && g_str_equal(argv[1], "facts"))
        show_metadata(now.tables);
    else if (trace && g_str_equal(argv[1], "digests"))
        show_digests(trace);
    else if (trace)
        good = shower_named(argv[1]) && show_steps(trace, shower_named(argv[1]), &err);
    if (!good)
        tr_say("%s", err.text);
    tr_trace_free(trace);
    return !good;
}
