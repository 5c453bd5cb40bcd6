/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "rules.h"

#include <glib.h>

#include "extensions.h"
#include "state.h"

enum { UNCOMPARED = 1U << 31 };

struct rule {
    const char *mnemonics; /* patterns */
    uint32_t traits;
    uint16_t ignored_x87_status, ignored_mxcsr;
};

static const struct rule rules[] = {
    /* These report on the machine or the kernel. */
    { "cpuid rdtsc xgetbv sgdt sidt sldt str smsw", UNCOMPARED },
    /* Most operands lie outside the range for which these are defined. */
    { "f2xm1 fyl2xp1", UNCOMPARED },
    { "lar lsl verr verw l?s ??fsbase ??gsbase iret*", USES_SEGMENTS },
    { "ldmxcsr vldmxcsr", LOADS_MXCSR },
    { "fxrstor* xrstor*", LOADS_IMAGE | STOPS_MIDWAY | USES_X87 },
    { "fxsave* xsave*", STORES_IMAGE | STOPS_MIDWAY | USES_X87 },
    { "xrstor* xsave*", SELECTS_COMPONENTS | NEVER_FAULTS },
    { "fnstenv fnsave", STORES_ENVIRONMENT | STOPS_MIDWAY },
    { "*gather* *scatter* pusha* popa* enter fldenv frstor call ret iret*", STOPS_MIDWAY },
    { "sha1* sha256*", IS_ALIGNED },
    /* The manuals clear it, but AMD's processors do not. */
    { "fcomi* fucomi*", 0, X87_C1 },
    { "*maskmovdqu maskmovq", NEVER_FAULTS },
    { "*rcp?? *rsqrt??", APPROXIMATES },
    { "*dpp?", MIXES_NANS },
    { "v*ph v*phx v*sh", ROUNDS_TO_FP16 },
    { "fyl2x fptan fpatan fsin fcos fsincos", APPROXIMATES,
      X87_C1 | FLAG_INEXACT | FLAG_UNDERFLOW | FLAG_OVERFLOW | FLAG_DENORMAL },
};

static struct rule merge_rules(const char *mnemonic)
{
    struct rule merged = { .mnemonics = mnemonic };
    for (size_t i = 0; i < G_N_ELEMENTS(rules); i++) {
        g_auto(GStrv) patterns = g_strsplit(rules[i].mnemonics, " ", 0);
        for (char **pattern = patterns; *pattern; pattern++)
            if (g_pattern_match_simple(*pattern, mnemonic)) {
                merged.traits |= rules[i].traits;
                merged.ignored_x87_status |= rules[i].ignored_x87_status;
                merged.ignored_mxcsr |= rules[i].ignored_mxcsr;
            }
    }
    return merged;
}

static const struct rule *rule_for(ZydisMnemonic mnemonic)
{
    static struct rule merged[ZYDIS_MNEMONIC_MAX_VALUE + 1];
    if (!merged[mnemonic].mnemonics)
        merged[mnemonic] = merge_rules(ZydisMnemonicGetString(mnemonic));
    return &merged[mnemonic];
}

/* Intel ignores 66 on a near branch in 64-bit mode, and takes PREFETCHW of a register for a NOP.
 * AMD ignores REX.W on a far pointer in memory, and heeds VEX.W on three forms in 32-bit mode. */
static bool vendors_decode_apart(const ZydisDecodedInstruction *insn)
{
    ZydisMnemonic mnemonic = insn->mnemonic;
    ZydisBranchType branch = insn->meta.branch_type;
    if ((branch == ZYDIS_BRANCH_TYPE_FAR && insn->opcode == 0xff) ||
        mnemonic == ZYDIS_MNEMONIC_LSS || mnemonic == ZYDIS_MNEMONIC_LFS ||
        mnemonic == ZYDIS_MNEMONIC_LGS)
        return insn->raw.rex.W;
    if (branch == ZYDIS_BRANCH_TYPE_SHORT || branch == ZYDIS_BRANCH_TYPE_NEAR)
        return insn->machine_mode == ZYDIS_MACHINE_MODE_LONG_64 &&
               (insn->attributes & ZYDIS_ATTRIB_HAS_OPERANDSIZE);
    if (mnemonic == ZYDIS_MNEMONIC_VPEXTRD || mnemonic == ZYDIS_MNEMONIC_VPINSRD ||
        (mnemonic == ZYDIS_MNEMONIC_KMOVD && insn->opcode >= 0x92))
        return insn->encoding == ZYDIS_INSTRUCTION_ENCODING_VEX && insn->raw.vex.W;
    return insn->meta.isa_set == ZYDIS_ISA_SET_PREFETCH_NOP && insn->raw.modrm.mod == 3;
}

bool rules_admit(const ZydisDecodedInstruction *insn)
{
    ZydisInstructionCategory category = insn->meta.category;
    bool needs_kernel = (insn->attributes & ZYDIS_ATTRIB_IS_PRIVILEGED) ||
                        category == ZYDIS_CATEGORY_SYSCALL || category == ZYDIS_CATEGORY_SYSRET ||
                        category == ZYDIS_CATEGORY_IO || category == ZYDIS_CATEGORY_IOSTRINGOP;
    bool is_undefined = insn->mnemonic == ZYDIS_MNEMONIC_BSWAP && insn->operand_width == 16;
    return !needs_kernel && !is_undefined && !vendors_decode_apart(insn) &&
           !(rule_for(insn->mnemonic)->traits & UNCOMPARED);
}

static uint16_t x87_conditions(ZydisAccessedFlagsMask flags)
{
    return (flags & ZYDIS_FPUFLAG_C0 ? X87_C0 : 0) | (flags & ZYDIS_FPUFLAG_C1 ? X87_C1 : 0) |
           (flags & ZYDIS_FPUFLAG_C2 ? X87_C2 : 0) | (flags & ZYDIS_FPUFLAG_C3 ? X87_C3 : 0);
}

static bool addresses_by(const struct probe *probe, unsigned gpr)
{
    return probe->naddresses && (probe->addresses->base == gpr || probe->addresses->index == gpr);
}

static void add_segment_traits(const ZydisDecodedInstruction *insn, struct probe *probe)
{
    if (insn->meta.branch_type == ZYDIS_BRANCH_TYPE_FAR)
        probe->traits |= USES_SEGMENTS | STOPS_MIDWAY;
    if (!(probe->traits & USES_SEGMENTS))
        return;
    if (insn->mnemonic == ZYDIS_MNEMONIC_POP || insn->mnemonic == ZYDIS_MNEMONIC_RET)
        probe->traits |= NEVER_FAULTS;
    if (insn->meta.category == ZYDIS_CATEGORY_RET && insn->raw.rex.W)
        probe->traits |= RETURNS_BELOW_4_GIB;
    if (insn->mnemonic == ZYDIS_MNEMONIC_PUSH && insn->operand_width == 32)
        probe->traits |= PUSHES_SELECTOR | NEVER_FAULTS;
}

/* The vendors lay AVX-512's registers out alike only in a compact image. */
static void choose_image(struct probe *probe)
{
    if ((probe->traits & LOADS_IMAGE) && probe->seed % 3) {
        probe->traits |= COMPACT_IMAGE;
        probe->features |= feature_named("xsavec");
    }
    probe->addresses->nbytes = 832;
    if ((probe->features & feature_named("xsavec")) && probe->seed % 2) {
        probe->traits |= WIDE_IMAGE;
        probe->features |= feature_named("avx512f");
        probe->addresses->nbytes = 2432;
    }
}

bool rules_apply(const struct decoded *decoded, struct probe *probe)
{
    const ZydisDecodedInstruction *insn = &decoded->insn;
    const struct rule *rule = rule_for(insn->mnemonic);
    probe->traits |= rule->traits;
    probe->ignored_flags = insn->cpu_flags->undefined;
    probe->ignored_x87_status =
        rule->ignored_x87_status | x87_conditions(insn->fpu_flags->undefined);
    probe->ignored_mxcsr = rule->ignored_mxcsr;

    if (insn->attributes & (ZYDIS_ATTRIB_HAS_REP | ZYDIS_ATTRIB_HAS_REPE | ZYDIS_ATTRIB_HAS_REPNE))
        probe->traits |= REPEATS;
    /* AMD reads 32 bits. */
    if (insn->mnemonic == ZYDIS_MNEMONIC_MOVSXD && insn->operand_width == 16)
        probe->traits |= NEVER_FAULTS;
    add_segment_traits(insn, probe);
    if ((probe->traits & SELECTS_COMPONENTS) &&
        (addresses_by(probe, RAX) || addresses_by(probe, RDX)))
        return false;
    if (probe->traits & SELECTS_COMPONENTS)
        choose_image(probe);

    int64_t immediate = insn->raw.imm[0].value.s;
    if ((insn->mnemonic == ZYDIS_MNEMONIC_SHLD || insn->mnemonic == ZYDIS_MNEMONIC_SHRD) &&
        insn->operand_width == 16) {
        probe->traits |= COUNT_BELOW_16;
        return (immediate & 31) <= 16 && !addresses_by(probe, RCX);
    }
    /* AMD reads beyond the arguments that a far return drops. */
    if (insn->mnemonic == ZYDIS_MNEMONIC_RET && (probe->traits & USES_SEGMENTS))
        return (uint16_t)immediate < 1024;
    if (insn->raw.imm[0].is_relative)
        return immediate >= 0 || immediate < -insn->length;
    return insn->mnemonic != ZYDIS_MNEMONIC_INT || (uint8_t)immediate != 0x80;
}
