/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Usage: generate quick|whole SEED [REGEX]
 * Writes probes for each form whose "MNEMONIC FEATURES" matches. */
#include <stdio.h>
#include <stdlib.h>

#include "describe.h"
#include "draft.h"
#include "extensions.h"
#include "forms.h"
#include "random.h"

/* The legacy forms are few, and most programs run on them. */
#define LEGACY_WEIGHT 3

struct plan {
    unsigned nencodings; /* for each form, each with its own registers, address and immediates */
    unsigned ntrials;    /* for each encoding */
    bool every_immediate;
    uint64_t seed;
};

/* With no base register to aim it, an address must point at the data by itself. */
static void aim_displacement(struct draft *draft)
{
    const ZydisDecodedInstruction *insn = &draft->decoded.insn;
    for (unsigned i = 0; i < insn->operand_count_visible; i++) {
        const ZydisDecodedOperand *op = &draft->decoded.operands[i];
        if (op->type != ZYDIS_OPERAND_TYPE_MEMORY)
            continue;
        int64_t target = DATA_MIDDLE - 64 * random_below(&draft->seed, 4);
        if (ZydisRegisterGetClass(op->mem.base) == ZYDIS_REGCLASS_IP)
            target -= CODE_START + insn->length;
        else if (op->mem.base != ZYDIS_REGISTER_NONE)
            continue;
        memcpy(draft->decoded.bytes + insn->raw.disp.offset, &target, insn->raw.disp.size / 8);
    }
}

static bool try_probe(struct draft *draft, int immediate, struct probe *probe)
{
    unsigned mode_nbits = draft->fields.mode_nbits;
    draft_vary(draft);
    if (!draft_finish(draft, immediate))
        return false;
    aim_displacement(draft);
    decode(mode_nbits, &draft->decoded);
    memset(probe, 0, sizeof *probe);
    probe->seed = random_bits(&draft->seed);
    probe->mode_nbits = mode_nbits;
    return describe(&draft->decoded, probe);
}

/* Gives up on an immediate that the rules refuse. */
static void write_probe(struct draft *draft, const struct fields *form, int immediate,
                        unsigned ntrials, FILE *out)
{
    for (unsigned attempt = 0; attempt < 20; attempt++) {
        struct probe probe;
        draft->fields = *form;
        if (try_probe(draft, immediate, &probe)) {
            probe.ntrials = ntrials;
            fwrite(&probe, sizeof probe, 1, out);
            return;
        }
    }
}

static bool is_wanted(const GRegex *only, const ZydisDecodedInstruction *insn)
{
    uint64_t features;
    features_needed(insn, &features);
    g_autofree char *names = features_text(features);
    g_autofree char *name = g_strjoin(" ", ZydisMnemonicGetString(insn->mnemonic), names, NULL);
    return g_regex_match(only, name, 0, NULL);
}

/* Each form has its own seed, so that choosing some forms does not change their probes. */
static bool write_form(const struct plan *plan, const GRegex *only, const struct fields *form,
                       FILE *out)
{
    struct draft draft;
    encode(form, &draft.decoded);
    if (only && !is_wanted(only, &draft.decoded.insn))
        return false;
    draft.key = form_key(form, &draft.decoded.insn);
    draft.seed = hash_add(plan->seed, draft.key);
    bool has_immediate_byte = draft.decoded.insn.raw.imm[0].size == 8;

    for (unsigned i = 0; i < plan->nencodings * (form->scheme == EVEX ? 1 : LEGACY_WEIGHT); i++)
        write_probe(&draft, form, ANY_IMMEDIATE, plan->ntrials, out);
    for (int i = 0; plan->every_immediate && has_immediate_byte && i < 256; i++)
        write_probe(&draft, form, i, 2, out);
    return true;
}

int main(int argc, char **argv)
{
    g_autoptr(GRegex) only = argc == 4 ? g_regex_new(argv[3], 0, 0, NULL) : NULL;
    if (argc != 3 && !only) {
        fputs("usage: generate quick|whole SEED [REGEX]\n", stderr);
        return 2;
    }
    struct plan plan = g_str_equal(argv[1], "whole") ? (struct plan){ 12, 12, true, 0 }
                                                     : (struct plan){ 1, 4, false, 0 };
    plan.seed = strtoull(argv[2], NULL, 0);
    g_autoptr(GArray) forms = forms_find();
    unsigned nforms = 0;
    for (unsigned i = 0; i < forms->len; i++)
        nforms += write_form(&plan, only, &g_array_index(forms, struct fields, i), stdout);
    fprintf(stderr, "%u forms\n", nforms);
    return nforms == 0 || fclose(stdout) != 0;
}
