/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Usage: generate quick|whole SEED [REGEX]
 * Writes probes for each form whose "MNEMONIC FEATURES" matches. */
#include <stdio.h>
#include <stdlib.h>

#include "describe.h"
#include "extensions.h"
#include "forms.h"
#include "random.h"
#include "values.h"

/* The legacy forms are few, and most programs run on them. */
#define LEGACY_WEIGHT 3
#define ANY_IMMEDIATE (-1)

struct plan {
    unsigned nencodings; /* for each form, each with its own registers, address and immediates */
    unsigned ntrials;    /* for each encoding */
    bool every_immediate;
    uint64_t seed;
};

struct draft {
    struct fields fields;
    struct decoded decoded;
    uint64_t key, seed;
};

/* Only Zydis knows which values a field may take without leaving the form. */
static void vary(struct draft *draft, uint8_t *field, unsigned limit)
{
    uint8_t before = *field;
    *field = random_below(&draft->seed, limit);
    if (!encode(&draft->fields, &draft->decoded) ||
        form_key(&draft->fields, &draft->decoded.insn) != draft->key)
        *field = before;
}

static void vary_register(struct draft *draft, uint8_t *field)
{
    vary(draft, field, 8);
    if (draft->fields.mode_nbits == 64 || draft->fields.scheme != LEGACY)
        vary(draft, field, draft->fields.scheme == EVEX ? 32 : 16);
}

static void vary_fields(struct draft *draft)
{
    struct fields *f = &draft->fields;
    for (size_t i = 0; i < sizeof f->tail; i++)
        f->tail[i] = random_bits(&draft->seed);
    f->optional_rex = one_in(&draft->seed, 4);
    f->address_prefix = one_in(&draft->seed, f->mode_nbits == 64 ? 12 : 60);
    vary_register(draft, &f->reg);
    vary_register(draft, &f->vvvv);
    if (f->aaa)
        vary(draft, &f->aaa, 8);
    if (f->mod != 3) {
        vary_register(draft, &f->index);
        vary_register(draft, &f->base);
        vary(draft, &f->scale, 4);
        /* Half get an 8-bit displacement, which EVEX scales by the operand's size. */
        f->mod = one_in(&draft->seed, 3) ? 1 : random_below(&draft->seed, 3);
    }
    if (f->mod == 3 || one_in(&draft->seed, 2))
        vary_register(draft, &f->rm);
}

static void put_immediates(struct draft *draft, int first)
{
    const ZydisDecodedInstruction *insn = &draft->decoded.insn;
    for (unsigned i = 0; i < 2; i++) {
        unsigned nbits = insn->raw.imm[i].size;
        uint64_t value = nbits == 8 && one_in(&draft->seed, 2)
                             ? random_bits(&draft->seed)
                             : random_integer(&draft->seed, MAX(nbits, 8));
        if (i == 0 && first != ANY_IMMEDIATE)
            value = first;
        memcpy(draft->decoded.bytes + insn->raw.imm[i].offset, &value, nbits / 8);
    }
}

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
    vary_fields(draft);
    if (!encode(&draft->fields, &draft->decoded) ||
        form_key(&draft->fields, &draft->decoded.insn) != draft->key)
        return false;
    decode(mode_nbits, &draft->decoded);
    put_immediates(draft, immediate);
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
