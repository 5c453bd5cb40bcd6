/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "decode.h"

#include <glib.h>

#define M(name) ZYDIS_MNEMONIC_##name

static const struct tb_guest *guest;
static const struct tb_host *host;
static ZydisDecoder decoders[2];

/* Of the general-purpose instructions, only these are translated, with CMOVcc, SETcc and Jcc. */
static const struct rule {
    uint8_t form, repair;
} rules[ZYDIS_MNEMONIC_MAX_VALUE + 1] = {
#define COPY(name) [M(name)] = { TB_FORM_COPY, TB_REPAIR_NONE }
#define REPAIR(name, how) [M(name)] = { TB_FORM_COPY, TB_REPAIR_##how }
#define FORM(name, form) [M(name)] = { TB_FORM_##form, TB_REPAIR_NONE }
    /* clang-format off */
    COPY(MOV), COPY(MOVZX), COPY(MOVSX), COPY(MOVSXD), COPY(MOVBE), COPY(BSWAP), COPY(XCHG),
    COPY(CBW), COPY(CWDE), COPY(CDQE), COPY(CWD), COPY(CDQ), COPY(CQO),
    COPY(ADD), COPY(ADC), COPY(SUB), COPY(SBB), COPY(CMP), COPY(INC), COPY(DEC), COPY(NEG),
    COPY(NOT), COPY(XADD), COPY(CMPXCHG), COPY(POPCNT), COPY(CRC32),
    COPY(CLC), COPY(STC), COPY(CMC), COPY(LAHF), COPY(SAHF), COPY(RCL), COPY(RCR),
    COPY(MULX), COPY(PDEP), COPY(PEXT), COPY(RORX), COPY(SARX), COPY(SHLX), COPY(SHRX),
    REPAIR(AND, LOGIC), REPAIR(OR, LOGIC), REPAIR(XOR, LOGIC), REPAIR(TEST, LOGIC),
    REPAIR(BT, BIT_TEST), REPAIR(BTS, BIT_TEST), REPAIR(BTR, BIT_TEST), REPAIR(BTC, BIT_TEST),
    REPAIR(TZCNT, COUNT_ZEROS), REPAIR(LZCNT, COUNT_ZEROS), REPAIR(BEXTR, EXTRACT),
    REPAIR(ANDN, KEEP_PARITY), REPAIR(BZHI, KEEP_PARITY),
    REPAIR(BLSI, KEEP_PARITY), REPAIR(BLSR, KEEP_PARITY), REPAIR(BLSMSK, KEEP_PARITY),
    REPAIR(MUL, MULTIPLY), REPAIR(IMUL, MULTIPLY),
    REPAIR(SHL, SHIFT_LEFT), REPAIR(SHR, SHIFT_RIGHT), REPAIR(SAR, SHIFT_SIGNED),
    REPAIR(SHLD, SHIFT_LEFT), REPAIR(SHRD, SHIFT_RIGHT_DOUBLE),
    REPAIR(ROL, ROTATE_LEFT), REPAIR(ROR, ROTATE_RIGHT),
    FORM(LEA, LEA), FORM(BSF, BIT_SCAN), FORM(BSR, BIT_SCAN), FORM(DIV, DIVIDE), FORM(IDIV, DIVIDE),
    FORM(PUSH, PUSH), FORM(POP, POP), FORM(LEAVE, LEAVE),
    FORM(JMP, JUMP), FORM(CALL, CALL), FORM(RET, RETURN),
    /* clang-format on */
};

enum trait {
    EXAMINED = 1,
    REFUSED = 2,
    ALIGNS = 4,       /* in VEX or EVEX, where that is the exception */
    NEVER_ALIGNS = 8, /* in the legacy encoding, where that is */
    ACCESSES_PART = 16,
};

/* Of vector instructions, by how their names begin after any V. */
static const struct {
    const char *prefix;
    enum trait trait;
} traits_by_name[] = {
    /* Processors give different results. */
    { "rcp", REFUSED },
    { "rsqrt", REFUSED },
    { "dpp", REFUSED },
    /* They need state or an address that translated code does not have. */
    { "ldmxcsr", REFUSED },
    { "cvtpi2", REFUSED },
    { "fisttp", REFUSED },
    { "maskmovdqu", REFUSED },
    { "clflush", REFUSED },
    { "mova", ALIGNS },
    { "movdqa", ALIGNS },
    { "movnt", ALIGNS },
    { "movu", NEVER_ALIGNS },
    { "movdqu", NEVER_ALIGNS },
    { "lddqu", NEVER_ALIGNS },
    { "pcmpestr", NEVER_ALIGNS },
    { "pcmpistr", NEVER_ALIGNS },
    { "maskmov", ACCESSES_PART },
    { "pmaskmov", ACCESSES_PART },
    { "compress", ACCESSES_PART },
    { "pcompress", ACCESSES_PART },
    { "expand", ACCESSES_PART },
    { "pexpand", ACCESSES_PART },
};

static unsigned traits_of(ZydisMnemonic mnemonic)
{
    static uint8_t known[ZYDIS_MNEMONIC_MAX_VALUE + 1];
    if (known[mnemonic])
        return known[mnemonic];
    const char *name = ZydisMnemonicGetString(mnemonic);
    unsigned traits = EXAMINED;
    for (size_t i = 0; i < G_N_ELEMENTS(traits_by_name) && traits == EXAMINED; i++)
        if (g_str_has_prefix(name + (*name == 'v'), traits_by_name[i].prefix))
            traits |= traits_by_name[i].trait;
    return known[mnemonic] = traits;
}

void tb_decode_start(const struct tb_guest *the_guest, const struct tb_host *the_host)
{
    guest = the_guest;
    host = the_host;
    ZydisDecoderInit(&decoders[0], ZYDIS_MACHINE_MODE_LONG_COMPAT_32, ZYDIS_STACK_WIDTH_32);
    ZydisDecoderInit(&decoders[1], ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    for (size_t i = 0; i < G_N_ELEMENTS(decoders); i++) {
        ZydisDecoderEnableMode(&decoders[i], ZYDIS_DECODER_MODE_LZCNT, guest->has_lzcnt);
        ZydisDecoderEnableMode(&decoders[i], ZYDIS_DECODER_MODE_TZCNT, guest->has_tzcnt);
    }
}

static bool is_64(const struct tb_insn *insn)
{
    return insn->z.stack_width == 64;
}

static bool take_register(struct tb_insn *insn, const ZydisDecodedOperand *operand)
{
    ZydisRegister reg = operand->reg.value;
    if (!tb_is_general(reg))
        return (reg >= ZYDIS_REGISTER_XMM0 && reg <= ZYDIS_REGISTER_ZMM31) ||
               (reg >= ZYDIS_REGISTER_K0 && reg <= ZYDIS_REGISTER_K7) ||
               operand->visibility == ZYDIS_OPERAND_VISIBILITY_HIDDEN;
    bool is_implied = operand->encoding == ZYDIS_OPERAND_ENCODING_NONE;
    unsigned number = tb_number_of(reg);
    if ((operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE) && !(is_implied && number == TB_RSP))
        insn->written_registers |= 1U << number;
    insn->has_high_byte |= !is_implied && tb_is_high_byte(reg);
    return !is_implied || insn->form != TB_FORM_COPY || number <= TB_RDX;
}

/* Such an address has no base, but Zydis 4.0 drops its displacement and gives it R13D. */
static bool is_misdecoded(const struct tb_insn *insn, const ZydisDecodedOperand *operand)
{
    return operand->mem.base == ZYDIS_REGISTER_R13D && insn->z.raw.modrm.mod == 0;
}

static bool take_memory(struct tb_insn *insn, const ZydisDecodedOperand *operand)
{
    if (operand->visibility == ZYDIS_OPERAND_VISIBILITY_HIDDEN)
        return insn->form != TB_FORM_COPY; /* the stack */
    bool reads = operand->actions & ZYDIS_OPERAND_ACTION_MASK_READ;
    bool writes = operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE;
    insn->memory = operand;
    insn->access.kind = !writes ? TR_ACCESS_READ : reads ? TR_ACCESS_MODIFY : TR_ACCESS_WRITE;
    insn->access.nbytes = operand->size / 8;
    return operand->mem.type <= ZYDIS_MEMOP_TYPE_AGEN && insn->z.address_width != 16 &&
           !is_misdecoded(insn, operand) &&
           (is_64(insn) || operand->mem.segment != ZYDIS_REGISTER_CS);
}

static bool take_operands(struct tb_insn *insn)
{
    for (unsigned n = 0; n < insn->z.operand_count; n++) {
        const ZydisDecodedOperand *operand = &insn->operands[n];
        if (operand->type == ZYDIS_OPERAND_TYPE_REGISTER ? !take_register(insn, operand)
            : operand->type == ZYDIS_OPERAND_TYPE_MEMORY
                ? !take_memory(insn, operand)
                : operand->type != ZYDIS_OPERAND_TYPE_IMMEDIATE)
            return false;
    }
    return true;
}

/* Outside 64-bit mode, W does not widen a general register. On the host it would. */
static bool ignores_w(const struct tb_insn *insn)
{
    static const char *const opcodes[] = {
        [ZYDIS_OPCODE_MAP_0F] = "\x2a\x2c\x2d\x6e\x78\x79\x7b\x7e\x92\x93",
        [ZYDIS_OPCODE_MAP_0F38] = "\x7c\xf2\xf3\xf5\xf6\xf7",
        [ZYDIS_OPCODE_MAP_0F3A] = "\x16\x22\x60\x61\xf0",
    };
    const ZydisDecodedInstruction *z = &insn->z;
    return !is_64(insn) && z->encoding != ZYDIS_INSTRUCTION_ENCODING_LEGACY &&
           (z->encoding == ZYDIS_INSTRUCTION_ENCODING_VEX ? z->raw.vex.W : z->raw.evex.W) &&
           z->opcode && strchr(opcodes[z->opcode_map], z->opcode);
}

static bool admit_vector(struct tb_insn *insn)
{
    const ZydisDecodedInstruction *z = &insn->z;
    bool is_legacy = z->encoding == ZYDIS_INSTRUCTION_ENCODING_LEGACY;
    unsigned traits = traits_of(z->mnemonic);
    insn->vectors = is_legacy ? TB_VECTORS_XMM : TB_VECTORS_ALL;
    /* In 32-bit code they clear only the first eight registers. */
    if ((traits & REFUSED) ||
        (!is_64(insn) && (z->mnemonic == M(VZEROUPPER) || z->mnemonic == M(VZEROALL))))
        return false;
    /* Zydis counts its VEX form as AVX. */
    if (z->mnemonic == M(VPCLMULQDQ) && !host->runs[ZYDIS_ISA_SET_PCLMULQDQ])
        return false;
    if (!insn->memory)
        return true;
    if (is_legacy && z->meta.exception_class == ZYDIS_EXCEPTION_CLASS_SSE4)
        insn->access.nbytes = 16; /* even where only half is used */
    if (insn->access.kind == TR_ACCESS_MODIFY)
        insn->access.kind = TR_ACCESS_WRITE; /* under a mask */
    insn->access.is_aligned =
        insn->access.nbytes >= 16 && (is_legacy ? !(traits & NEVER_ALIGNS) : traits & ALIGNS);
    bool is_masked = z->encoding == ZYDIS_INSTRUCTION_ENCODING_EVEX && z->raw.evex.aaa;
    return !guest->logs_accesses || !(is_masked || (traits & ACCESSES_PART));
}

/* A narrow operand can be shifted further than its width, which leaves more flags undefined. */
static bool admit_shift(struct tb_insn *insn)
{
    const ZydisDecodedOperand *count = &insn->operands[insn->z.operand_count_visible - 1];
    unsigned width = insn->operands[0].size;
    if (count->type == ZYDIS_OPERAND_TYPE_REGISTER) {
        insn->counts_by_cl = true;
        return width >= 32;
    }
    uint64_t nbits = count->imm.value.u % MAX(width, 32);
    return nbits && nbits < width;
}

static bool admit_copy(struct tb_insn *insn, bool is_user)
{
    const ZydisDecodedInstruction *z = &insn->z;
    if (insn->repair >= TB_REPAIR_MULTIPLY && insn->has_high_byte)
        return false;
    if (insn->repair >= TB_REPAIR_SHIFT_LEFT)
        return admit_shift(insn);
    /* A register may choose a bit beyond the operand. The kernel's BTR can flush the TLBs. */
    if (insn->repair == TB_REPAIR_BIT_TEST && insn->memory)
        return insn->operands[1].type == ZYDIS_OPERAND_TYPE_IMMEDIATE &&
               (is_user || z->mnemonic != M(BTR));
    switch (z->mnemonic) {
    case M(RCL):
    case M(RCR):
        return (z->opcode | 1) == TB_OP_SHIFT_ONCE;
    case M(BSWAP):
    case M(MOVSXD):
        return z->operand_width > 16;
    case M(CMPXCHG): /* processors differ in whether a failure clears a register's upper half */
        return insn->memory;
    case M(XCHG):
        if (insn->memory)
            insn->form = TB_FORM_EXCHANGE_MEMORY;
        return !(insn->memory && insn->has_high_byte) && z->opcode != 0x90;
    default:
        return z->opcode != 0x82 || z->opcode_map != ZYDIS_OPCODE_MAP_DEFAULT;
    }
}

static bool admit_control(struct tb_insn *insn)
{
    insn->target = insn->end + insn->z.raw.imm[0].value.u;
    if (!is_64(insn))
        insn->target = (uint32_t)insn->target;
    bool is_canonical = (int64_t)(insn->target << 16) >> 16 == (int64_t)insn->target;
    return insn->z.meta.branch_type != ZYDIS_BRANCH_TYPE_FAR && is_canonical;
}

static bool admit(struct tb_insn *insn, bool is_user)
{
    if (!take_operands(insn) || ignores_w(insn))
        return false;
    if (insn->vectors)
        return admit_vector(insn);
    if (insn->form == TB_FORM_PREFETCH)
        return insn->memory && !tb_has_segment(insn);
    if (insn->form == TB_FORM_COPY)
        return admit_copy(insn, is_user);
    if (insn->form < TB_FORM_PUSH)
        return insn->z.operand_width >= 32;
    if (insn->z.operand_width != insn->z.stack_width)
        return false;
    if (insn->form == TB_FORM_POP)
        return !insn->memory && !(insn->written_registers & 1U << TB_RSP);
    return insn->form < TB_FORM_BRANCH || admit_control(insn);
}

static bool is_jcc(const ZydisDecodedInstruction *z)
{
    return z->meta.category == ZYDIS_CATEGORY_COND_BR &&
           z->opcode >> 4 == (z->opcode_map == ZYDIS_OPCODE_MAP_DEFAULT ? 7 : 8);
}

static void choose_form(struct tb_insn *insn)
{
    const ZydisDecodedInstruction *z = &insn->z;
    insn->form = rules[z->mnemonic].form;
    insn->repair = rules[z->mnemonic].repair;
    if (is_jcc(z)) {
        insn->form = TB_FORM_BRANCH;
    } else if (z->meta.category == ZYDIS_CATEGORY_CMOV ||
               z->meta.category == ZYDIS_CATEGORY_SETCC) {
        insn->form = TB_FORM_COPY;
    } else if (!insn->form && host->runs[z->meta.isa_set]) {
        insn->form = TB_FORM_COPY;
        if (z->meta.isa_set != ZYDIS_ISA_SET_ADOX_ADCX)
            insn->vectors = TB_VECTORS_XMM;
    }
}

static void use_stack(struct tb_insn *insn, enum tr_access_kind kind)
{
    insn->stack = (struct tb_access){ .kind = kind, .nbytes = insn->z.stack_width / 8 };
    insn->sp_move = kind == TR_ACCESS_WRITE ? -insn->stack.nbytes : insn->stack.nbytes;
}

/* A 32-bit stack pointer may wrap around, so only one of 64 bits moves by what is added to it. */
static void follow_stack(struct tb_insn *insn)
{
    const ZydisDecodedOperand *amount = &insn->operands[1];
    bool adds = insn->z.mnemonic == M(ADD);
    if (insn->form == TB_FORM_PUSH || insn->form == TB_FORM_CALL) {
        use_stack(insn, TR_ACCESS_WRITE);
    } else if (insn->form == TB_FORM_POP || insn->form == TB_FORM_LEAVE ||
               insn->form == TB_FORM_RETURN) {
        use_stack(insn, TR_ACCESS_READ);
        if (insn->form == TB_FORM_LEAVE || insn->z.raw.imm[0].size)
            insn->written_registers |= 1U << TB_RSP;
    } else if (insn->written_registers == 1U << TB_RSP && (adds || insn->z.mnemonic == M(SUB)) &&
               insn->z.operand_width == 64 && amount->type == ZYDIS_OPERAND_TYPE_IMMEDIATE &&
               amount->imm.value.s > INT32_MIN) {
        insn->written_registers = 0;
        insn->sp_move = (int32_t)(adds ? amount->imm.value.s : -amount->imm.value.s);
    }
}

static void decode_one(struct tb_insn *insn, const struct tb_source_insn *known, uint32_t mode)
{
    const ZydisDecoder *decoder = &decoders[(mode & TB_MODE_64) != 0];
    ZydisDecoderContext context;
    if (known->is_ordinary && known->does_nothing)
        insn->form = TB_FORM_NOTHING;
    if (!(known->is_ordinary || known->is_logged_prefetch) || known->does_nothing ||
        ZYAN_FAILED(ZydisDecoderDecodeInstruction(decoder, &context, insn->bytes, known->nbytes,
                                                  &insn->z)) ||
        insn->z.length != known->nbytes)
        return;
    if (known->is_logged_prefetch)
        insn->form = TB_FORM_PREFETCH;
    else
        choose_form(insn);
    if (insn->form && (ZYAN_FAILED(ZydisDecoderDecodeOperands(
                           decoder, &context, &insn->z, insn->operands, insn->z.operand_count)) ||
                       !admit(insn, mode & TB_MODE_USER)))
        insn->form = TB_FORM_HANDLER;
    if (insn->form)
        follow_stack(insn);
    if ((insn->repair == TB_REPAIR_LOGIC && host->logic_clears_af) ||
        (insn->repair == TB_REPAIR_BIT_TEST && host->bit_tests_keep_flags))
        insn->repair = TB_REPAIR_NONE;
}

void tb_decode(const struct tb_source *source, struct tb_insn *insns)
{
    unsigned offset = 0;
    for (unsigned n = 0; n < source->length; n++) {
        memset(&insns[n], 0, offsetof(struct tb_insn, z));
        insns[n].bytes = source->bytes + offset;
        offset += source->insns[n].nbytes;
        insns[n].end = source->place.vaddr + offset;
        if (!(source->place.mode & TB_MODE_64))
            insns[n].end = (uint32_t)insns[n].end;
        decode_one(&insns[n], &source->insns[n], source->place.mode);
    }
}
