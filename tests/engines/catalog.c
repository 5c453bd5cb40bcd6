/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "catalog.h"

#include "tests/cpu/extensions.h"
#include "tests/cpu/forms.h"
#include "tests/cpu/random.h"

/* For each mode and kind, a list for each mnemonic of its forms. The last kind is the absent. */
static GPtrArray *shelves[2][KIND_COUNT + 1];

static bool is_named(ZydisMnemonic mnemonic, const char *patterns)
{
    g_auto(GStrv) each = g_strsplit(patterns, " ", 0);
    for (char **pattern = each; *pattern; pattern++)
        if (g_pattern_match_simple(*pattern, ZydisMnemonicGetString(mnemonic)))
            return true;
    return false;
}

static bool uses_class(const struct decoded *decoded, ZydisRegisterClass class)
{
    for (unsigned i = 0; i < decoded->insn.operand_count; i++)
        if (decoded->operands[i].type == ZYDIS_OPERAND_TYPE_REGISTER &&
            ZydisRegisterGetClass(decoded->operands[i].reg.value) == class)
            return true;
    return false;
}

static enum kind kind_of(const struct decoded *decoded)
{
    const ZydisDecodedInstruction *insn = &decoded->insn;
    if (insn->encoding == ZYDIS_INSTRUCTION_ENCODING_EVEX)
        return KIND_AVX512;
    if (uses_class(decoded, ZYDIS_REGCLASS_MASK))
        return KIND_MASK;
    if (insn->meta.isa_set == ZYDIS_ISA_SET_FMA)
        return KIND_FMA;
    if (insn->meta.branch_type || uses_class(decoded, ZYDIS_REGCLASS_SEGMENT) ||
        is_named(insn->mnemonic, "int* iret* ud? *xsave* *xrstor* *base *ldmxcsr l?s lar lsl ver? "
                                 "cli sti bound arpl movdir* clzero"))
        return KIND_SYSTEM;
    if (uses_class(decoded, ZYDIS_REGCLASS_MMX) || is_named(insn->mnemonic, "f* emms"))
        return KIND_X87;
    if (is_named(insn->mnemonic, "v*"))
        return KIND_AVX;
    if (uses_class(decoded, ZYDIS_REGCLASS_XMM))
        return KIND_SSE;
    if (is_named(insn->mnemonic, "push* pop popa* popf* enter leave"))
        return KIND_STACK;
    return is_named(insn->mnemonic, "mov mov?x movsxd lea add adc sub sbb cmp test and or xor inc "
                                    "dec neg not sh? sar ro? imul mul xchg cmov?e set?e")
               ? KIND_COMMON
               : KIND_INTEGER;
}

static void shelve(const struct fields *form, ZydisMnemonic mnemonic, unsigned kind)
{
    static GArray *lists[2][KIND_COUNT + 1][ZYDIS_MNEMONIC_MAX_VALUE + 1];
    bool is_long = form->mode_nbits == 64;
    GArray **list = &lists[is_long][kind][mnemonic];
    if (!*list) {
        *list = g_array_new(false, false, sizeof *form);
        bool is_frequent = is_named(mnemonic, "mov *mov?p? *movs? *movdq* *movd *movq *broadcast* "
                                              "*add?? *mul?? *comis? *cvtsi2s? *pcmpeq? *pmovmskb");
        for (unsigned n = is_frequent ? 4 : 1; n; n--)
            g_ptr_array_add(shelves[is_long][kind], *list);
    }
    g_array_append_vals(*list, form, 1);
}

void catalog_prepare(uint64_t features)
{
    for (unsigned kind = 0; kind <= KIND_COUNT; kind++) {
        shelves[0][kind] = g_ptr_array_new();
        shelves[1][kind] = g_ptr_array_new();
    }
    g_autoptr(GArray) forms = forms_find();
    for (unsigned i = 0; i < forms->len; i++) {
        const struct fields *form = &g_array_index(forms, struct fields, i);
        struct decoded decoded;
        uint64_t needed;
        encode(form, &decoded);
        decode(form->mode_nbits, &decoded);
        features_needed(&decoded.insn, &needed);
        ZydisBranchType branch = decoded.insn.meta.branch_type;
        if (branch == ZYDIS_BRANCH_TYPE_NONE || branch == ZYDIS_BRANCH_TYPE_FAR)
            shelve(form, decoded.insn.mnemonic,
                   needed & ~features ? KIND_COUNT : kind_of(&decoded));
    }
}

const struct fields *catalog_pick(uint64_t *seed, unsigned mode_nbits, enum kind kind)
{
    GPtrArray **of_mode = shelves[mode_nbits == 64];
    const GPtrArray *shelf = of_mode[one_in(seed, 150) ? KIND_COUNT : kind];
    if (!shelf->len)
        shelf = of_mode[kind == KIND_AVX512 && of_mode[KIND_AVX]->len ? KIND_AVX : KIND_SSE];
    const GArray *list = shelf->pdata[random_below(seed, shelf->len)];
    /* Most forms have a prefix that little code has. */
    const struct fields *form;
    do
        form = &g_array_index(list, struct fields, random_below(seed, list->len));
    while ((form->operand_prefix || form->lock || form->repeat) && kind <= KIND_STACK &&
           !one_in(seed, 4));
    return form;
}
