/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "traits.h"

#include <Zydis/Zydis.h>
#include <glib.h>
#include <string.h>

/* Zydis has a hundred categories. Those that are not here are "simd" or "other". */
static const char *const classes[ZYDIS_CATEGORY_MAX_VALUE + 1] = {
    [ZYDIS_CATEGORY_DATAXFER] = "move",
    [ZYDIS_CATEGORY_PUSH] = "stack",
    [ZYDIS_CATEGORY_POP] = "stack",
    [ZYDIS_CATEGORY_BINARY] = "arithmetic",
    [ZYDIS_CATEGORY_DECIMAL] = "arithmetic",
    [ZYDIS_CATEGORY_ADOX_ADCX] = "arithmetic",
    [ZYDIS_CATEGORY_LOGICAL] = "logic",
    [ZYDIS_CATEGORY_LOGICAL_FP] = "logic",
    [ZYDIS_CATEGORY_SHIFT] = "bits",
    [ZYDIS_CATEGORY_ROTATE] = "bits",
    [ZYDIS_CATEGORY_BITBYTE] = "bits",
    [ZYDIS_CATEGORY_BMI1] = "bits",
    [ZYDIS_CATEGORY_BMI2] = "bits",
    [ZYDIS_CATEGORY_LZCNT] = "bits",
    [ZYDIS_CATEGORY_CMOV] = "select",
    [ZYDIS_CATEGORY_SETCC] = "select",
    [ZYDIS_CATEGORY_CONVERT] = "convert",
    [ZYDIS_CATEGORY_COND_BR] = "branch",
    [ZYDIS_CATEGORY_UNCOND_BR] = "jump",
    [ZYDIS_CATEGORY_CALL] = "call",
    [ZYDIS_CATEGORY_RET] = "return",
    [ZYDIS_CATEGORY_STRINGOP] = "string",
    [ZYDIS_CATEGORY_SEMAPHORE] = "atomic",
    [ZYDIS_CATEGORY_X87_ALU] = "x87",
    [ZYDIS_CATEGORY_FCMOV] = "x87",
    [ZYDIS_CATEGORY_AES] = "crypto",
    [ZYDIS_CATEGORY_VAES] = "crypto",
    [ZYDIS_CATEGORY_SHA] = "crypto",
    [ZYDIS_CATEGORY_PCLMULQDQ] = "crypto",
    [ZYDIS_CATEGORY_VPCLMULQDQ] = "crypto",
    [ZYDIS_CATEGORY_NOP] = "nop",
    [ZYDIS_CATEGORY_WIDENOP] = "nop",
    [ZYDIS_CATEGORY_SYSCALL] = "system",
    [ZYDIS_CATEGORY_INTERRUPT] = "system",
    [ZYDIS_CATEGORY_SYSTEM] = "system",
};

static ZydisDecoder decoder_for(uint8_t bits)
{
    ZydisDecoder decoder;
    if (bits == 64)
        ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    else if (bits == 32)
        ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LEGACY_32, ZYDIS_STACK_WIDTH_32);
    else
        ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LEGACY_16, ZYDIS_STACK_WIDTH_16);
    return decoder;
}

static bool decode(const uint8_t *bytes, size_t nbytes, uint8_t bits, ZydisDecodedInstruction *out)
{
    ZydisDecoder decoder = decoder_for(bits);
    return ZYAN_SUCCESS(ZydisDecoderDecodeInstruction(&decoder, NULL, bytes, nbytes, out));
}

static bool decode_whole(const struct tr_insn *insn, ZydisDecodedInstruction *out)
{
    return decode(insn->bytes, insn->nbytes, insn->bits, out) && out->length == insn->nbytes;
}

bool tf_insn_decode(const struct tr_insn *insn, ZydisDecodedInstruction *decoded,
                    ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT])
{
    ZydisDecoder decoder = decoder_for(insn->bits);
    return ZYAN_SUCCESS(
               ZydisDecoderDecodeFull(&decoder, insn->bytes, insn->nbytes, decoded, operands)) &&
           decoded->length == insn->nbytes;
}

static const char *class_of(const ZydisDecodedInstruction *decoded)
{
    if (decoded->attributes & ZYDIS_ATTRIB_HAS_LOCK)
        return "atomic";
    switch (decoded->mnemonic) {
    case ZYDIS_MNEMONIC_LEA:
        return "arithmetic";
    case ZYDIS_MNEMONIC_ENTER:
    case ZYDIS_MNEMONIC_LEAVE:
        return "stack";
    case ZYDIS_MNEMONIC_POPCNT:
        return "bits";
    default:
        break;
    }
    if (classes[decoded->meta.category])
        return classes[decoded->meta.category];
    const char *extension = ZydisISAExtGetString(decoded->meta.isa_ext);
    bool simd = strstr(extension, "SSE") || strstr(extension, "AVX") || strstr(extension, "MMX") ||
                strstr(extension, "FMA");
    bool about_memory = decoded->meta.category == ZYDIS_CATEGORY_MISC ||
                        decoded->meta.category == ZYDIS_CATEGORY_PREFETCH;
    return simd && !about_memory ? "simd" : "other";
}

/* Zydis splits AVX-512's sets by operand width, as in AVX512F_256. */
static const char *extension_of(const ZydisDecodedInstruction *decoded)
{
    static const char *const widths[] = { "_128", "_256", "_512", "_scalar", "_kop" };
    static const char *const spellings[][2] = { { "sse4", "sse4.1" },    { "sse42", "sse4.2" },
                                                { "pentiummmx", "mmx" }, { "sse2mmx", "sse2" },
                                                { "ssse3mmx", "ssse3" }, { "avx2gather", "avx2" } };
    if (decoded->meta.isa_ext == ZYDIS_ISA_EXT_BASE ||
        decoded->meta.isa_ext == ZYDIS_ISA_EXT_LONGMODE)
        return g_intern_static_string("base");
    g_autofree char *name = g_ascii_strdown(ZydisISASetGetString(decoded->meta.isa_set), -1);
    for (size_t i = 0; i < G_N_ELEMENTS(widths); i++) {
        char *width = strstr(name, widths[i]);
        if (width)
            *width = '\0';
    }
    for (size_t i = 0; i < G_N_ELEMENTS(spellings); i++)
        if (g_str_equal(name, spellings[i][0]))
            return g_intern_static_string(spellings[i][1]);
    return g_intern_string(name);
}

struct tf_traits tf_insn_traits(const struct tr_insn *insn)
{
    ZydisDecodedInstruction decoded;
    if (decode_whole(insn, &decoded))
        return (struct tf_traits){ g_intern_string(ZydisMnemonicGetString(decoded.mnemonic)),
                                   g_intern_string(class_of(&decoded)), extension_of(&decoded) };
    const char *unknown = g_intern_static_string(TF_UNKNOWN);
    return (struct tf_traits){ unknown, unknown, unknown };
}

bool tf_insn_target(const struct tr_insn *insn, uint64_t address, uint64_t *target)
{
    ZydisDecodedInstruction decoded;
    if (!decode_whole(insn, &decoded) || !decoded.raw.imm[0].is_relative)
        return false;
    *target = address + insn->nbytes + (uint64_t)decoded.raw.imm[0].value.s;
    if (insn->bits < 64)
        *target &= UINT32_MAX;
    return true;
}

struct tr_insn tf_insn_from_bytes(const uint8_t *bytes, size_t nbytes, uint8_t bits)
{
    struct tr_insn insn = { .module = TR_NONE, .symbol = TR_NONE, .bits = bits, .nbytes = 1 };
    ZydisDecodedInstruction decoded;
    if (decode(bytes, nbytes, bits, &decoded)) {
        insn.nbytes = decoded.length;
        insn.kind =
            decoded.meta.category == ZYDIS_CATEGORY_COND_BR ? TR_INSN_BRANCH : TR_INSN_PLAIN;
    }
    memcpy(insn.bytes, bytes, insn.nbytes);
    return insn;
}

static uint8_t general_register(const ZydisDecodedOperand *operand)
{
    if (operand->type != ZYDIS_OPERAND_TYPE_REGISTER)
        return TF_NO_REGISTER;
    ZydisRegister whole =
        ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, operand->reg.value);
    return ZydisRegisterGetClass(whole) == ZYDIS_REGCLASS_GPR64 ? ZydisRegisterGetId(whole)
                                                                : TF_NO_REGISTER;
}

struct tf_register_use tf_insn_register_use(const struct tr_insn *insn)
{
    enum { CALLEE_MAY_CHANGE_64 = 0x0fc7, CALLEE_MAY_CHANGE_32 = 0x0007 }; /* by the ABIs */
    struct tf_register_use use = { UINT16_MAX, TF_NO_REGISTER, TF_NO_REGISTER };
    ZydisDecoder decoder = decoder_for(insn->bits);
    ZydisDecodedInstruction decoded;
    ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
    if (!ZYAN_SUCCESS(
            ZydisDecoderDecodeFull(&decoder, insn->bytes, insn->nbytes, &decoded, operands)))
        return use;
    use.written = 0;
    for (unsigned i = 0; i < decoded.operand_count; i++)
        if (operands[i].actions & ZYDIS_OPERAND_ACTION_MASK_WRITE)
            use.written |= (uint16_t)(1U << general_register(&operands[i]));
    if (insn->kind == TR_INSN_CALL || insn->kind == TR_INSN_CALL_INDIRECT ||
        insn->kind == TR_INSN_SYSTEM)
        use.written |= insn->bits == 64 ? CALLEE_MAY_CHANGE_64 : CALLEE_MAY_CHANGE_32;
    if (decoded.mnemonic == ZYDIS_MNEMONIC_MOV && decoded.operand_width == insn->bits)
        use.copied = general_register(&operands[1]);
    if (decoded.mnemonic == ZYDIS_MNEMONIC_CALL || decoded.mnemonic == ZYDIS_MNEMONIC_JMP)
        use.target = general_register(&operands[0]);
    return use;
}
