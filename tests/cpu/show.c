/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "show.h"

#include <glib.h>
#include <inttypes.h>

#include "encoding.h"

#define FIELD(name, nwords)                                                                        \
    {                                                                                              \
#name, offsetof(struct state, name) / 8, sizeof((struct state){ 0 }.name) / 8, nwords      \
    }

static const struct {
    const char *name;
    unsigned first, nwords, nwords_each;
} fields[] = {
    FIELD(trap, 1),     FIELD(signal, 1), FIELD(fault_page, 1),  FIELD(rip, 1),
    FIELD(flags, 1),    FIELD(gpr, 1),    FIELD(selectors, 1),   FIELD(fs_base, 1),
    FIELD(gs_base, 1),  FIELD(mxcsr, 1),  FIELD(x87_control, 1), FIELD(x87_status, 1),
    FIELD(x87_tags, 1), FIELD(x87, 2),    FIELD(masks, 1),       FIELD(vectors, 8),
};

/* The lowest word comes first. */
static void show_words(const char *name, unsigned number, const void *words, unsigned nwords,
                       FILE *out)
{
    fprintf(out, " %s[%u]", name, number);
    for (size_t i = 0; i < nwords; i++) {
        uint64_t word;
        memcpy(&word, (const char *)words + 8 * i, 8);
        fprintf(out, "%c%016" PRIx64, i ? ',' : '=', word);
    }
}

static void show_instruction(const struct probe *probe, FILE *out)
{
    struct decoded decoded = { 0 };
    memcpy(decoded.bytes, probe->bytes, probe->length);
    decode(probe->mode_nbits, &decoded);
    ZydisFormatter formatter;
    ZydisFormatterInit(&formatter, ZYDIS_FORMATTER_STYLE_INTEL);
    char text[128];
    ZydisFormatterFormatInstruction(&formatter, &decoded.insn, decoded.operands,
                                    decoded.insn.operand_count_visible, text, sizeof text,
                                    CODE_START, NULL);
    fprintf(out, "%s ; %u-bit ", text, probe->mode_nbits);
    for (unsigned i = 0; i < probe->length; i++)
        fprintf(out, "%02x", probe->bytes[i]);
}

static void show_input(const struct trial *trial, const struct input *input, FILE *out)
{
    const struct state *state = &trial->before;
    unsigned n = input->number, offset;
    if (input->storage == IN_GPR) {
        show_words("gpr", n, &state->gpr[n], 1, out);
    } else if (input->storage == IN_VECTOR) {
        show_words("vectors", n, state->vectors[n], 8, out);
    } else if (input->storage == IN_MASK) {
        show_words("masks", n, &state->masks[n], 1, out);
    } else if (input->storage == IN_MEMORY) {
        uint64_t words[8] = { 0 };
        unsigned nbytes = MIN(trial->probe->addresses[n].nbytes, sizeof words);
        nbytes = data_overlap(trial->addresses[n], nbytes, &offset);
        memcpy(words, trial->data_before + offset, nbytes);
        fprintf(out, " address=%" PRIx64, trial->addresses[n]);
        show_words("data", offset, words, (nbytes + 7) / 8, out);
    } else {
        if (input->storage == IN_MMX)
            n = (n - (state->x87_status >> X87_TOP_SHIFT)) % 8;
        show_words("x87", n, state->x87[n], 2, out);
    }
}

static void show_changes(const struct trial *trial, FILE *out)
{
    const uint64_t *before = &trial->before.trap, *after = &trial->after.trap;
    for (size_t i = 0; i < G_N_ELEMENTS(fields); i++) {
        unsigned each = fields[i].nwords_each;
        for (unsigned n = 0, at = fields[i].first; n < fields[i].nwords / each; n++, at += each)
            if (fields[i].nwords == 1 && before[at] != after[at])
                fprintf(out, " %s=%" PRIx64, fields[i].name, after[at]);
            else if (memcmp(before + at, after + at, 8 * each) != 0)
                show_words(fields[i].name, n, after + at, each, out);
    }
    for (unsigned at = 0; at < DATA_NBYTES; at += 8)
        if (memcmp(trial->data_before + at, DATA + at, 8) != 0)
            show_words("data", at, DATA + at, 1, out);
}

void show_trial(const struct trial *trial, FILE *out)
{
    const struct state *state = &trial->before;
    show_instruction(trial->probe, out);
    fprintf(out, "\t flags=%" PRIx64 " mxcsr=%" PRIx64, state->flags, state->mxcsr);
    if (trial->probe->traits & USES_X87)
        fprintf(out, " x87_control=%" PRIx64 " x87_status=%" PRIx64 " x87_tags=%" PRIx64,
                state->x87_control, state->x87_status, state->x87_tags);
    for (unsigned i = 0; i < trial->probe->ninputs; i++)
        show_input(trial, &trial->probe->inputs[i], out);
    fputc('\t', out);
    show_changes(trial, out);
    fputc('\n', out);
}
