/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "host.h"

#ifdef __x86_64__

#include <cpuid.h>
#include <glib.h>

#include "bochs-instr/settings/engine.h"
#include "flags.h"

#define HAS(feature) (__builtin_cpu_supports(feature) != 0)
#define SET(name) ZYDIS_ISA_SET_##name

struct sets {
    ZydisISASet first, last;
    bool is_there;
};

/* Compilers differ in which features they can name, so these come from CPUID itself. */
static bool has_bit(unsigned leaf, unsigned subleaf, unsigned nth_register, unsigned mask)
{
    unsigned values[4];
    return __get_cpuid_count(leaf, subleaf, &values[0], &values[1], &values[2], &values[3]) &&
           (values[nth_register] & mask);
}

static void list_sets(struct tb_host *host, unsigned lacks)
{
    enum { EAX, EBX, ECX };
    bool crypto = !(lacks & TB_LACKS_CRYPTO), wide = host->has_avx512;
    bool aes = crypto && HAS("aes"), vaes = aes && has_bit(7, 0, ECX, bit_VAES);
    bool gfni = crypto && HAS("gfni"), vpclmul = crypto && HAS("vpclmulqdq");
    const struct sets table[] = {
        { SET(SSE), SET(SSE2), true },
        { SET(SSE3), SET(SSE3), true },
        { SET(SSE4), SET(SSE42), true },
        { SET(SSEMXCSR), SET(SSEMXCSR), true },
        { SET(SSSE3), SET(SSSE3), true },
        { SET(AVX), SET(AVX2), true },
        { SET(F16C), SET(F16C), has_bit(1, 0, ECX, bit_F16C) },
        { SET(FMA), SET(FMA), HAS("fma") && !(lacks & TB_LACKS_FMA) },
        { SET(ADOX_ADCX), SET(ADOX_ADCX), has_bit(7, 0, EBX, bit_ADX) },
        { SET(AVX_VNNI), SET(AVX_VNNI), has_bit(7, 1, EAX, bit_AVXVNNI) },
        { SET(AES), SET(AES), aes },
        { SET(AVXAES), SET(AVXAES), aes },
        { SET(VAES), SET(VAES), vaes },
        { SET(PCLMULQDQ), SET(PCLMULQDQ), crypto && HAS("pclmul") },
        { SET(VPCLMULQDQ), SET(VPCLMULQDQ), vpclmul },
        { SET(SHA), SET(SHA), crypto && has_bit(7, 0, EBX, bit_SHA) },
        { SET(GFNI), SET(GFNI), gfni },
        { SET(AVX_GFNI), SET(AVX_GFNI), gfni },
        { SET(AVX512BW_128), SET(AVX512DQ_SCALAR), wide },
        { SET(AVX512F_128), SET(AVX512F_SCALAR), wide },
        { SET(AVX512_BITALG_128), SET(AVX512_BITALG_512), wide && HAS("avx512bitalg") },
        { SET(AVX512_GFNI_128), SET(AVX512_GFNI_512), wide && gfni },
        { SET(AVX512_IFMA_128), SET(AVX512_IFMA_512), wide && HAS("avx512ifma") },
        { SET(AVX512_VAES_128), SET(AVX512_VAES_512), wide && vaes },
        { SET(AVX512_VBMI2_128), SET(AVX512_VBMI2_512), wide && HAS("avx512vbmi2") },
        { SET(AVX512_VBMI_128), SET(AVX512_VBMI_512), wide && HAS("avx512vbmi") },
        { SET(AVX512_VNNI_128), SET(AVX512_VNNI_512), wide && HAS("avx512vnni") },
        { SET(AVX512_VPCLMULQDQ_128), SET(AVX512_VPCLMULQDQ_512), wide && vpclmul },
        { SET(AVX512_VPOPCNTDQ_128), SET(AVX512_VPOPCNTDQ_512), wide && HAS("avx512vpopcntdq") },
    };
    for (size_t i = 0; i < G_N_ELEMENTS(table); i++)
        for (unsigned set = table[i].first; set <= table[i].last; set++)
            host->runs[set] = table[i].is_there;
}

/* The flags after an instruction, from those before it. The stack's red zone is stepped over. */
#define FLAGS_AFTER(instruction, before, a, b)                                                     \
    __extension__({                                                                                \
        uint64_t flags = (before), value = (a);                                                    \
        __asm__("lea -128(%%rsp), %%rsp; push %0; popf; " instruction                              \
                " %2, %1; pushf; pop %0; lea 128(%%rsp), %%rsp"                                    \
                : "+&r"(flags), "+&r"(value)                                                       \
                : "r"(b)                                                                           \
                : "cc");                                                                           \
        flags &TB_ALL_FLAGS;                                                                       \
    })

static void probe_flags(struct tb_host *host)
{
    static const uint64_t values[] = { 0, 1, 0x18, 63, UINT64_MAX, UINT64_C(1) << 63 };
    uint64_t logic = 0, changed = 0;
    for (uint64_t before = 0; before <= TB_ALL_FLAGS; before += TB_ALL_FLAGS) {
        for (size_t i = 0; i < G_N_ELEMENTS(values) * G_N_ELEMENTS(values); i++) {
            uint64_t a = values[i / G_N_ELEMENTS(values)], b = values[i % G_N_ELEMENTS(values)];
            logic |= FLAGS_AFTER("and", before, a, b);
            logic |= FLAGS_AFTER("or", before, a, b);
            logic |= FLAGS_AFTER("xor", before, a, b);
            logic |= FLAGS_AFTER("test", before, a, b);
            changed |= before ^ FLAGS_AFTER("bt", before, a, b);
            changed |= before ^ FLAGS_AFTER("bts", before, a, b);
            changed |= before ^ FLAGS_AFTER("btr", before, a, b);
            changed |= before ^ FLAGS_AFTER("btc", before, a, b);
        }
    }
    host->logic_clears_af = !(logic & TB_AF);
    host->bit_tests_keep_flags = !(changed & ~TB_CF);
}

void tb_host_examine(struct tb_host *host, unsigned lacks)
{
    enum { ECX = 2 };
    *host = (struct tb_host){ 0 };
    host->can_translate = HAS("avx2") && HAS("bmi") && HAS("bmi2") && !(lacks & TB_LACKS_AVX2) &&
                          has_bit(1, 0, ECX, bit_MOVBE) && has_bit(0x80000001, 0, ECX, bit_LZCNT);
    host->has_avx512 = HAS("avx512f") && HAS("avx512bw") && HAS("avx512cd") && HAS("avx512dq") &&
                       HAS("avx512vl") && !(lacks & TB_LACKS_AVX512);
    list_sets(host, lacks);
    if (!(lacks & TB_LACKS_FLAGS))
        probe_flags(host);
}

#else

void tb_host_examine(struct tb_host *host, unsigned lacks)
{
    (void)lacks;
    *host = (struct tb_host){ 0 };
}

#endif
