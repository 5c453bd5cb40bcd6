/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "instruction.h"

#include "aim.h"
#include "tests/cpu/draft.h"
#include "tests/cpu/forms.h"

#define REPEATS (ZYDIS_ATTRIB_HAS_REP | ZYDIS_ATTRIB_HAS_REPE | ZYDIS_ATTRIB_HAS_REPNE)

static void favour(struct builder *b, struct draft *draft, uint8_t *field)
{
    if (one_in(&b->seed, 2))
        draft_try(draft, field, RANDOM_OF(&b->seed, b->favourites));
}

static void base_on_pointer(struct builder *b, struct draft *draft)
{
    unsigned gpr = random_below(&b->seed, 16);
    while (!b->program.pointers[gpr])
        gpr = (gpr + 1) % 16;
    struct fields *f = &draft->fields;
    draft_try(draft, &f->base, gpr);
    if ((f->rm & 7) != RSP)
        draft_try(draft, &f->rm, gpr);
}

/* A segment's. Of several, not all count. */
static void add_prefix(struct builder *b, struct decoded *decoded)
{
    static const uint8_t prefixes[] = {
        0x64, 0x64, 0x64, 0x65, 0x65, 0x65, 0x26, 0x2e, 0x36, 0x3e
    };
    if (decoded->insn.length == ZYDIS_MAX_INSTRUCTION_LENGTH)
        return;
    memmove(decoded->bytes + 1, decoded->bytes, decoded->insn.length++);
    decoded->bytes[0] = RANDOM_OF(&b->seed, prefixes);
}

static bool try_encoding(struct builder *b, const struct fields *form, struct decoded *decoded)
{
    struct draft draft = { .fields = *form, .seed = random_bits(&b->seed) };
    struct fields *f = &draft.fields;
    encode(form, &draft.decoded);
    draft.key = form_key(form, &draft.decoded.insn);
    draft_vary(&draft);
    f->address_prefix &= is_long(b) ? one_in(&b->seed, 2) : one_in(&b->seed, 4);
    favour(b, &draft, &f->reg);
    favour(b, &draft, &f->vvvv);
    if (f->mod == 3) {
        favour(b, &draft, &f->rm);
    } else if (one_in(&b->seed, 2)) {
        base_on_pointer(b, &draft);
    } else if (one_in(&b->seed, 6)) {
        f->mod = 0; /* relative to RIP, or absolute */
        draft_try(&draft, &f->rm, RBP);
    }
    if (!draft_finish(&draft, ANY_IMMEDIATE))
        return false;
    *decoded = draft.decoded;
    for (unsigned odds = 12; one_in(&b->seed, odds); odds = 4)
        add_prefix(b, decoded);
    decode(f->mode_nbits, decoded);
    /* That would be a system call with any number. */
    return decoded->insn.mnemonic != ZYDIS_MNEMONIC_INT || decoded->insn.raw.imm[0].value.u != 0x80;
}

static unsigned bit_of(ZydisRegister reg)
{
    return gpr_of(reg) < 0 ? 0 : 1U << gpr_of(reg);
}

static unsigned written_registers(const struct decoded *decoded)
{
    unsigned gprs = 0;
    for (unsigned i = 0; i < decoded->insn.operand_count; i++) {
        const ZydisDecodedOperand *op = &decoded->operands[i];
        if (op->type == ZYDIS_OPERAND_TYPE_REGISTER &&
            op->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE)
            gprs |= bit_of(op->reg.value);
    }
    return gprs;
}

/* Random operands would make these fault nearly always. Returns the registers that it set. */
static unsigned tame_operands(struct builder *b, const struct decoded *decoded)
{
    const ZydisDecodedInstruction *insn = &decoded->insn;
    const ZydisDecodedOperand *ops = decoded->operands;
    if (insn->attributes & REPEATS) {
        emit_set(b, RCX, random_below(&b->seed, one_in(&b->seed, 4) ? 300 : 5));
        return 1 << RCX;
    }
    if (one_in(&b->seed, 6))
        return 0;
    if (insn->mnemonic == ZYDIS_MNEMONIC_DIV || insn->mnemonic == ZYDIS_MNEMONIC_IDIV) {
        unsigned high = insn->operand_width == 8 ? RAX : RDX;
        emit_set(b, high, random_below(&b->seed, high == RAX ? 400 : 2));
        return 1 << high;
    }
    if (insn->meta.category == ZYDIS_CATEGORY_BITBYTE && insn->operand_count_visible == 2 &&
        ops[0].type == ZYDIS_OPERAND_TYPE_MEMORY && ops[1].type == ZYDIS_OPERAND_TYPE_REGISTER) {
        emit_registers(b, WIDE | 0x0fbe, gpr_of(ops[1].reg.value), RAX); /* movsx */
        return bit_of(ops[1].reg.value);
    }
    return 0;
}

static unsigned pointer_registers(const struct builder *b)
{
    unsigned gprs = 0;
    for (unsigned gpr = 0; gpr < 16; gpr++)
        gprs |= (b->program.pointers[gpr] != 0) << gpr;
    return gprs;
}

static bool try_instruction(struct builder *b, enum kind kind)
{
    struct decoded decoded;
    if (!try_encoding(b, catalog_pick(&b->seed, b->program.mode_nbits, kind), &decoded))
        return false;
    unsigned results = written_registers(&decoded);
    unsigned written = results | tame_operands(b, &decoded);
    written |= aim_operands(b, &decoded);
    /* The stack pointer may drift by a push or a pop, since each round starts it afresh. */
    ZydisMnemonic mnemonic = decoded.insn.mnemonic;
    bool drifts = kind == KIND_STACK && mnemonic != ZYDIS_MNEMONIC_ENTER &&
                  mnemonic != ZYDIS_MNEMONIC_LEAVE && gpr_of(decoded.operands[0].reg.value) != RSP;
    unsigned spoiled = written & pointer_registers(b) & ~(drifts << RSP);
    if (written & b->reserved || (spoiled && !one_in(&b->seed, 3)))
        return false;
    emit_bytes(b, decoded.bytes, decoded.insn.length);
    for (unsigned gpr = 0; gpr < 16; gpr++)
        if (results >> gpr & 1 && (spoiled >> gpr & 1 || one_in(&b->seed, 4)))
            emit_log(b, gpr);
    emit_restore(b, spoiled);
    return true;
}

void instruction_add(struct builder *b, enum kind kind)
{
    struct program *p = &b->program;
    unsigned before = p->nbytes;
    for (unsigned attempt = 0; attempt < 10 && !try_instruction(b, kind); attempt++) {
        memset(p->lengths + before, 0, p->nbytes - before);
        p->nbytes = before;
    }
}
