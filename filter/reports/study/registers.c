/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "registers.h"

#include <capstone/capstone.h>
#include <string.h>

/* ChampSim gives a meaning to the first three only. */
enum { SP = 6, FLAGS = 25, IP = 26, TARGET = 27, X87_STATUS = 28, OTHER = 29 };

static const struct {
    uint8_t number;
    uint16_t names[5];
} named[] = {
    { 3, { X86_REG_RDI, X86_REG_EDI, X86_REG_DI, X86_REG_DIL } },
    { 4, { X86_REG_RSI, X86_REG_ESI, X86_REG_SI, X86_REG_SIL } },
    { 5, { X86_REG_RBP, X86_REG_EBP, X86_REG_BP, X86_REG_BPL } },
    { SP, { X86_REG_RSP, X86_REG_ESP, X86_REG_SP, X86_REG_SPL } },
    { 7, { X86_REG_RBX, X86_REG_EBX, X86_REG_BX, X86_REG_BL, X86_REG_BH } },
    { 8, { X86_REG_RDX, X86_REG_EDX, X86_REG_DX, X86_REG_DL, X86_REG_DH } },
    { 9, { X86_REG_RCX, X86_REG_ECX, X86_REG_CX, X86_REG_CL, X86_REG_CH } },
    { 10, { X86_REG_RAX, X86_REG_EAX, X86_REG_AX, X86_REG_AL, X86_REG_AH } },
    { 23, { X86_REG_FS } },
    { 24, { X86_REG_GS } },
    { FLAGS, { X86_REG_EFLAGS } },
    { X87_STATUS, { X86_REG_FPSW } },
    /* These carry no dependence. Only branches may have IP. */
    { 0, { X86_REG_RIP, X86_REG_EIP, X86_REG_IP, X86_REG_RIZ, X86_REG_EIZ } },
    { 0, { X86_REG_CS, X86_REG_DS, X86_REG_ES, X86_REG_SS } },
};

static const struct {
    uint8_t number;
    uint16_t first, last;
} banks[] = {
    { 11, X86_REG_R8, X86_REG_R15 },     { 11, X86_REG_R8D, X86_REG_R15D },
    { 11, X86_REG_R8W, X86_REG_R15W },   { 11, X86_REG_R8B, X86_REG_R15B },
    { 32, X86_REG_XMM0, X86_REG_XMM31 }, { 32, X86_REG_YMM0, X86_REG_YMM31 },
    { 32, X86_REG_ZMM0, X86_REG_ZMM31 }, { 64, X86_REG_K0, X86_REG_K7 },
    { 72, X86_REG_ST0, X86_REG_ST7 },    { 72, X86_REG_FP0, X86_REG_FP7 },
    { 72, X86_REG_MM0, X86_REG_MM7 },
};

static uint8_t number_of(uint16_t name)
{
    if (name == X86_REG_INVALID)
        return 0;
    for (size_t i = 0; i < G_N_ELEMENTS(named); i++)
        for (size_t j = 0; j < G_N_ELEMENTS(named[i].names); j++)
            if (named[i].names[j] == name)
                return named[i].number;
    for (size_t i = 0; i < G_N_ELEMENTS(banks); i++)
        if (name >= banks[i].first && name <= banks[i].last)
            return banks[i].number + name - banks[i].first;
    return OTHER;
}

/* Takes the first free slot, if the number has none yet. */
static void put(uint8_t *slots, size_t nslots, uint8_t number)
{
    uint8_t *slot = memchr(slots, 0, nslots);
    if (slot && !memchr(slots, number, nslots))
        *slot = number;
}

/* The flags come last, so they are the first to find no slot. */
static void put_all(uint8_t *slots, size_t nslots, const uint16_t *names, size_t nnames)
{
    bool has_flags = false;
    for (size_t i = 0; i < nnames; i++) {
        if (names[i] == X86_REG_EFLAGS)
            has_flags = true;
        else
            put(slots, nslots, number_of(names[i]));
    }
    if (has_flags)
        put(slots, nslots, FLAGS);
}

/* Capstone 5 is wrong about what these common instructions write. */
static void correct_written(unsigned id, struct tf_registers *registers)
{
    uint8_t *written = registers->written;
    if (id == X86_INS_TEST || id == X86_INS_CWD || id == X86_INS_CDQ || id == X86_INS_CQO) {
        written[0] = id == X86_INS_TEST ? FLAGS : number_of(X86_REG_RDX);
        written[1] = 0;
    }
    if (id == X86_INS_CMPXCHG)
        put(written, sizeof registers->written, number_of(X86_REG_RAX));
    if (id == X86_INS_CMPXCHG || id == X86_INS_XADD)
        put(written, sizeof registers->written, FLAGS);
}

static bool ask_capstone(csh handle, const struct tr_insn *insn, struct tf_registers *registers)
{
    cs_insn *decoded = NULL;
    cs_option(handle, CS_OPT_DETAIL, CS_OPT_ON);
    if (!cs_disasm(handle, insn->bytes, insn->nbytes, insn->vaddr, 1, &decoded))
        return false;
    cs_regs read, written;
    uint8_t nread, nwritten;
    bool known = decoded->size == insn->nbytes &&
                 cs_regs_access(handle, decoded, read, &nread, written, &nwritten) == CS_ERR_OK;
    /* A long no-op names registers that it never reads. */
    if (known && decoded->id != X86_INS_NOP) {
        put_all(registers->read, sizeof registers->read, read, nread);
        put_all(registers->written, sizeof registers->written, written, nwritten);
        correct_written(decoded->id, registers);
    }
    cs_free(decoded, 1);
    return known;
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
            put(branch->read, sizeof branch->read, number);
            has_input = true;
        }
    }
    if (!has_input)
        put(branch->read, sizeof branch->read, is_conditional ? FLAGS : TARGET);
    if (is_conditional && own->written[0] != SP)
        branch->written[1] = own->written[0]; /* LOOP's counter */
}

bool tf_registers_decode(struct tf_disassembler *intel, const struct tr_insn *insn,
                         struct tf_registers *registers)
{
    struct tf_registers own = { 0 };
    bool known = ask_capstone(tf_capstone_handle(intel, insn), insn, &own);
    *registers = signatures[insn->kind].written[0] ? signatures[insn->kind] : own;
    if (insn->kind == TR_INSN_BRANCH || insn->kind == TR_INSN_JUMP_INDIRECT ||
        insn->kind == TR_INSN_CALL_INDIRECT)
        add_inputs(registers, &own, insn->kind == TR_INSN_BRANCH);
    return known;
}
