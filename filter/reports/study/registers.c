/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "registers.h"

#include <glib.h>
#include <string.h>

#include "filter/names/traits.h"

/* ChampSim gives a meaning to the first three only. */
enum { SP = 6, FLAGS = 25, IP = 26, TARGET = 27, X87_STATUS = 28, OTHER = 29 };
enum { R8 = 11, FS = 23, GS = 24, ZMM0 = 32, K0 = 64, ST0 = 72, X87_DEPTH = 8 };

#define ARITHMETIC_FLAGS                                                                           \
    (ZYDIS_CPUFLAG_CF | ZYDIS_CPUFLAG_PF | ZYDIS_CPUFLAG_AF | ZYDIS_CPUFLAG_ZF |                   \
     ZYDIS_CPUFLAG_SF | ZYDIS_CPUFLAG_OF)

/* 0 for those that carry no dependence. Only branches may have IP. */
static uint8_t number_of(ZydisRegister name)
{
    static const uint8_t first_general[] = { 10, 9, 8, 7, SP, 5, 4, 3 };
    int id = (uint8_t)ZydisRegisterGetId(name);
    switch (ZydisRegisterGetClass(name)) {
    case ZYDIS_REGCLASS_GPR8:
    case ZYDIS_REGCLASS_GPR16:
    case ZYDIS_REGCLASS_GPR32:
    case ZYDIS_REGCLASS_GPR64:
        id = (int)ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, name) -
             ZYDIS_REGISTER_RAX;
        return id < 8 ? first_general[id] : R8 + id - 8;
    case ZYDIS_REGCLASS_XMM:
    case ZYDIS_REGCLASS_YMM:
    case ZYDIS_REGCLASS_ZMM:
        return ZMM0 + id;
    case ZYDIS_REGCLASS_MASK:
        return K0 + id;
    case ZYDIS_REGCLASS_X87:
    case ZYDIS_REGCLASS_MMX:
        return ST0 + id;
    case ZYDIS_REGCLASS_SEGMENT:
        return name == ZYDIS_REGISTER_FS ? FS : name == ZYDIS_REGISTER_GS ? GS : 0;
    case ZYDIS_REGCLASS_FLAGS:
        return FLAGS;
    case ZYDIS_REGCLASS_IP:
        return 0;
    default:
        return name == ZYDIS_REGISTER_X87STATUS ? X87_STATUS : name ? OTHER : 0;
    }
}

/* Takes the first free slot, if the number has none yet. */
static void put(uint8_t *slots, size_t nslots, uint8_t number)
{
    uint8_t *slot = memchr(slots, 0, nslots);
    if (slot && !memchr(slots, number, nslots))
        *slot = number;
}

#define PUT(slots, number) put(slots, sizeof(slots), number)

/* Whether the result holds some of the old value, as after `cmov`, `mov %bl, %al` or `sqrtsd`. */
static bool merges(const ZydisDecodedInstruction *decoded, const ZydisDecodedOperand *operand)
{
    ZydisRegisterClass class = ZydisRegisterGetClass(operand->reg.value);
    bool is_part = class == ZYDIS_REGCLASS_GPR8 || class == ZYDIS_REGCLASS_GPR16 ||
                   (class == ZYDIS_REGCLASS_XMM && operand->size < 128 &&
                    decoded->encoding == ZYDIS_INSTRUCTION_ENCODING_LEGACY);
    return (operand->actions & ZYDIS_OPERAND_ACTION_CONDWRITE) ||
           (is_part && (operand->actions & ZYDIS_OPERAND_ACTION_WRITE));
}

static void add_operand(struct tf_registers *registers, const ZydisDecodedInstruction *decoded,
                        const ZydisDecodedOperand *operand)
{
    if (operand->type == ZYDIS_OPERAND_TYPE_MEMORY) {
        PUT(registers->read, number_of(operand->mem.base));
        PUT(registers->read, number_of(operand->mem.index));
        PUT(registers->read, number_of(operand->mem.segment));
    }
    uint8_t number =
        operand->type == ZYDIS_OPERAND_TYPE_REGISTER ? number_of(operand->reg.value) : 0;
    bool is_no_mask = operand->encoding == ZYDIS_OPERAND_ENCODING_MASK && number == K0;
    if (!number || number == FLAGS || is_no_mask)
        return;
    if ((operand->actions & ZYDIS_OPERAND_ACTION_MASK_READ) || merges(decoded, operand))
        PUT(registers->read, number);
    if (operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE)
        PUT(registers->written, number);
}

/* The direction flag is left out: every string instruction would wait for the last comparison. */
static void add_flags(struct tf_registers *registers, const ZydisAccessedFlags *flags)
{
    if (flags->tested & ARITHMETIC_FLAGS)
        PUT(registers->read, FLAGS);
    if ((flags->modified | flags->set_0 | flags->set_1 | flags->undefined) & ARITHMETIC_FLAGS)
        PUT(registers->written, FLAGS);
}

static bool is_x87_status(const ZydisDecodedOperand *operand)
{
    return operand->type == ZYDIS_OPERAND_TYPE_REGISTER &&
           operand->reg.value == ZYDIS_REGISTER_X87STATUS;
}

/* The flags and the x87's status come last, so they are the first to find no slot. */
static void add_operands(struct tf_registers *registers, const ZydisDecodedInstruction *decoded,
                         const ZydisDecodedOperand *operands)
{
    for (unsigned i = 0; i < decoded->operand_count; i++)
        if (!is_x87_status(&operands[i]))
            add_operand(registers, decoded, &operands[i]);
    add_flags(registers, decoded->cpu_flags);
    for (unsigned i = 0; i < decoded->operand_count; i++)
        if (is_x87_status(&operands[i]))
            add_operand(registers, decoded, &operands[i]);
}

/* Zydis does not say which instructions move the stack. */
static void add_x87_motion(struct tf_dependences *dependences, ZydisMnemonic mnemonic)
{
    static const char *const push[] = { "fld",   "fild",    "fbld",    "fld1",    "fldz",
                                        "fldpi", "fldl2e",  "fldl2t",  "fldlg2",  "fldln2",
                                        "fptan", "fsincos", "fxtract", "fdecstp", NULL };
    static const char *const pop_with_no_p[] = { "fyl2x", "fyl2xp1", "fpatan", "fstpnce", NULL };
    const char *name = ZydisMnemonicGetString(mnemonic);
    dependences->is_x87 = true;
    if (g_strv_contains(push, name))
        dependences->npushed = 1;
    else if (g_str_has_suffix(name, "pp"))
        dependences->npopped = 2;
    else if (mnemonic != ZYDIS_MNEMONIC_FNOP)
        dependences->npopped =
            (int8_t)(g_str_has_suffix(name, "p") || g_strv_contains(pop_with_no_p, name));
}

static bool ask_zydis(const struct tr_insn *insn, struct tf_dependences *dependences)
{
    ZydisDecodedInstruction decoded;
    ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
    if (!tf_insn_decode(insn, &decoded, operands))
        return false;
    /* A long no-op names registers that it never reads. */
    if (decoded.mnemonic != ZYDIS_MNEMONIC_NOP)
        add_operands(&dependences->registers, &decoded, operands);
    if (decoded.opcode_map == ZYDIS_OPCODE_MAP_DEFAULT && (decoded.opcode & 0xf8) == 0xd8)
        add_x87_motion(dependences, decoded.mnemonic);
    return true;
}

/* The fewest registers from which ChampSim infers each kind. A far transfer is its "other". */
static const struct tf_registers signatures[TR_INSN_KINDS] = {
    [TR_INSN_BRANCH] = { { IP }, { IP } },
    [TR_INSN_JUMP] = { { IP }, { 0 } },
    [TR_INSN_JUMP_INDIRECT] = { { IP }, { 0 } },
    [TR_INSN_CALL] = { { IP, SP }, { IP, SP } },
    [TR_INSN_CALL_INDIRECT] = { { IP, SP }, { IP, SP } },
    [TR_INSN_RETURN] = { { IP, SP }, { SP } },
    [TR_INSN_FAR] = { { IP }, { IP, SP } },
};

/* What a branch's outcome depends on. With nothing there, ChampSim would take it as direct. */
static void add_inputs(struct tf_registers *branch, const struct tf_registers *own,
                       bool is_conditional)
{
    bool has_input = false;
    for (size_t i = 0; i < sizeof own->read; i++) {
        uint8_t number = own->read[i];
        if (number && number != SP && (is_conditional || number != FLAGS)) {
            PUT(branch->read, number);
            has_input = true;
        }
    }
    if (!has_input)
        PUT(branch->read, is_conditional ? FLAGS : TARGET);
    if (is_conditional && own->written[0] != SP)
        branch->written[1] = own->written[0]; /* LOOP's counter */
}

bool tf_dependences_decode(const struct tr_insn *insn, struct tf_dependences *dependences)
{
    *dependences = (struct tf_dependences){ 0 };
    bool known = ask_zydis(insn, dependences);
    struct tf_registers own = dependences->registers;
    if (signatures[insn->kind].written[0])
        dependences->registers = signatures[insn->kind];
    if (insn->kind == TR_INSN_BRANCH || insn->kind == TR_INSN_JUMP_INDIRECT ||
        insn->kind == TR_INSN_CALL_INDIRECT)
        add_inputs(&dependences->registers, &own, insn->kind == TR_INSN_BRANCH);
    return known;
}

static void count_from(uint8_t top, uint8_t *slots, size_t nslots)
{
    for (size_t i = 0; i < nslots; i++)
        if (slots[i] >= ST0)
            slots[i] = ST0 + (slots[i] - ST0 + top) % X87_DEPTH;
}

struct tf_registers tf_dependences_next(const struct tf_dependences *dependences, uint8_t *x87_top)
{
    struct tf_registers registers = dependences->registers;
    if (!dependences->is_x87)
        return registers;
    count_from(*x87_top, registers.read, sizeof registers.read);
    *x87_top -= dependences->npushed;
    count_from(*x87_top, registers.written, sizeof registers.written);
    *x87_top += dependences->npopped;
    return registers;
}
