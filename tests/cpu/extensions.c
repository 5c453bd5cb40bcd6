/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "extensions.h"

#include <cpuid.h>
#include <glib.h>

enum { EAX, EBX, ECX, EDX };
#define EXTENDED 0x80000001

static const struct {
    const char *name;
    unsigned leaf, subleaf, word, bit;
    const char *isa_sets; /* patterns of Zydis's names */
} rows[] = {
    { "base", 1, 0, EDX, 26,
      "I86 I186 I286* I386 I486* PENTIUM* PPRO CMOV FCMOV X87 FAT_NOP LAHF LONGMODE PAUSE CLFSH "
      "CMPXCHG16B FXSAVE* SSE SSE2* SSE3* SSSE3* SSE4 SSEMXCSR SSE_PREFETCH CLDEMOTE" },
    { "pclmul", 1, 0, ECX, 1, "PCLMULQDQ" },
    { "fma", 1, 0, ECX, 12, "FMA" },
    { "sse4.2", 1, 0, ECX, 20, "SSE42" },
    { "movbe", 1, 0, ECX, 22, "MOVBE" },
    { "popcnt", 1, 0, ECX, 23, "POPCNT" },
    { "aes", 1, 0, ECX, 25, "AES AVXAES" },
    { "avx", 1, 0, ECX, 28, "AVX AVXAES AVX_GFNI XSAVE" },
    { "f16c", 1, 0, ECX, 29, "F16C" },
    { "fsgsbase", 7, 0, EBX, 0, "RDWRFSGS" },
    { "bmi1", 7, 0, EBX, 3, "BMI1" },
    { "avx2", 7, 0, EBX, 5, "AVX2 AVX2GATHER" },
    { "bmi2", 7, 0, EBX, 8, "BMI2" },
    { "avx512f", 7, 0, EBX, 16, "AVX512F_*" },
    { "avx512dq", 7, 0, EBX, 17, "AVX512DQ_*" },
    { "adx", 7, 0, EBX, 19, "ADOX_ADCX" },
    { "avx512ifma", 7, 0, EBX, 21, "AVX512_IFMA_*" },
    { "clflushopt", 7, 0, EBX, 23, "CLFLUSHOPT" },
    { "clwb", 7, 0, EBX, 24, "CLWB" },
    { "avx512cd", 7, 0, EBX, 28, "AVX512CD_*" },
    { "sha", 7, 0, EBX, 29, "SHA" },
    { "avx512bw", 7, 0, EBX, 30, "AVX512BW_*" },
    { "avx512vbmi", 7, 0, ECX, 1, "AVX512_VBMI_*" },
    { "avx512vbmi2", 7, 0, ECX, 6, "AVX512_VBMI2_*" },
    { "gfni", 7, 0, ECX, 8, "GFNI AVX_GFNI AVX512_GFNI_*" },
    { "vaes", 7, 0, ECX, 9, "VAES AVX512_VAES_*" },
    { "vpclmulqdq", 7, 0, ECX, 10, "VPCLMULQDQ AVX512_VPCLMULQDQ_*" },
    { "avx512vnni", 7, 0, ECX, 11, "AVX512_VNNI_*" },
    { "avx512bitalg", 7, 0, ECX, 12, "AVX512_BITALG_*" },
    { "avx512vpopcntdq", 7, 0, ECX, 14, "AVX512_VPOPCNTDQ_*" },
    { "movdir", 7, 0, ECX, 28, "MOVDIR" },
    { "avx512vp2intersect", 7, 0, EDX, 8, "AVX512_VP2INTERSECT_*" },
    { "serialize", 7, 0, EDX, 14, "SERIALIZE" },
    { "avx512fp16", 7, 0, EDX, 23, "AVX512_FP16_*" },
    { "avxvnni", 7, 1, EAX, 4, "AVX_VNNI" },
    { "avx512bf16", 7, 1, EAX, 5, "AVX512_BF16_*" },
    { "xsaveopt", 13, 1, EAX, 0, "XSAVEOPT" },
    { "xsavec", 13, 1, EAX, 1, "XSAVEC" },
    { "lzcnt", EXTENDED, 0, ECX, 5, "LZCNT" },
    { "sse4a", EXTENDED, 0, ECX, 6, "SSE4A" },
    { "prefetchw", EXTENDED, 0, ECX, 8, "PREFETCH_NOP" },
    { "clzero", EXTENDED + 7, 0, EBX, 0, "CLZERO" },
    /* Every model and host with AVX-512 has its shorter vectors too. */
    { "evex", 7, 0, EBX, 31, "" },
};

static uint64_t features_of_set(const char *isa_set)
{
    uint64_t features = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        g_auto(GStrv) patterns = g_strsplit(rows[i].isa_sets, " ", 0);
        for (char **pattern = patterns; *pattern; pattern++)
            if (g_pattern_match_simple(*pattern, isa_set))
                features |= UINT64_C(1) << i;
    }
    return features;
}

bool features_needed(const ZydisDecodedInstruction *insn, uint64_t *features)
{
    static struct {
        bool is_known;
        uint64_t features;
    } sets[ZYDIS_ISA_SET_MAX_VALUE + 1];
    ZydisISASet set = insn->meta.isa_set;
    if (!sets[set].is_known)
        sets[set].features = features_of_set(ZydisISASetGetString(set));
    sets[set].is_known = true;
    *features = sets[set].features;
    if (*features && insn->encoding == ZYDIS_INSTRUCTION_ENCODING_EVEX)
        *features |= feature_named("evex");
    return *features;
}

uint64_t feature_named(const char *name)
{
    for (size_t i = G_N_ELEMENTS(rows); i-- > 0;)
        if (g_str_equal(rows[i].name, name))
            return UINT64_C(1) << i;
    g_assert_not_reached();
}

uint64_t features_present(void)
{
    uint64_t features = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        unsigned words[4];
        if (__get_cpuid_count(rows[i].leaf, rows[i].subleaf, &words[EAX], &words[EBX], &words[ECX],
                              &words[EDX]))
            features |= (uint64_t)(words[rows[i].word] >> rows[i].bit & 1) << i;
    }
    return features;
}

char *features_text(uint64_t features)
{
    GString *text = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++)
        if (features >> i & 1)
            g_string_append_printf(text, "%s%s", text->len ? "+" : "", rows[i].name);
    return g_string_free(text, FALSE);
}
