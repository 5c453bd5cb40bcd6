/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Checks the ChampSim export's registers against Zydis's operand tables, for every form. It
 * numbers registers by their names, as docs/studies.md does.
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "filter/reports/study/registers.h"
#include "forms.h"

enum { FLAGS = 25, X87_STATUS = 28, OTHER = 29, NNUMBERS = 80 };
#define ARITHMETIC_FLAGS 0x8d5

static int documented_number(ZydisRegister reg)
{
    static const char *const general[] = { "rdi", "rsi", "rbp", "rsp", "rbx", "rdx", "rcx", "rax",
                                           "r8",  "r9",  "r10", "r11", "r12", "r13", "r14", "r15" };
    static const char *const silent[] = { "none", "rip", "eip",    "ip",     "cs",    "ds",
                                          "es",   "ss",  "rflags", "eflags", "flags", NULL };
    static const struct {
        const char *prefix;
        int first;
    } banks[] = { { "zmm", 32 },
                  { "k", 64 },
                  { "st", 72 },
                  { "mm", 72 },
                  { "fs", 23 },
                  { "gs", 24 },
                  { "x87status", X87_STATUS } };
    ZydisRegister whole = ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, reg);
    const char *name = ZydisRegisterGetString(whole ? whole : reg);
    for (size_t i = 0; i < G_N_ELEMENTS(general); i++)
        if (g_str_equal(name, general[i]))
            return 3 + (int)i;
    for (size_t i = 0; i < G_N_ELEMENTS(banks); i++) {
        const char *digits = name + MIN(strlen(name), strlen(banks[i].prefix));
        if (g_str_has_prefix(name, banks[i].prefix) && !digits[strspn(digits, "0123456789")])
            return banks[i].first + (int)strtol(digits, NULL, 10);
    }
    return g_strv_contains(silent, name) ? 0 : OTHER;
}

struct expected {
    bool must[NNUMBERS], may[NNUMBERS];
};

static void list_operands(const struct decoded *decoded, struct expected *read,
                          struct expected *written)
{
    for (unsigned i = 0; i < decoded->insn.operand_count; i++) {
        const ZydisDecodedOperand *operand = &decoded->operands[i];
        if (operand->type == ZYDIS_OPERAND_TYPE_MEMORY)
            read->must[documented_number(operand->mem.base)] =
                read->must[documented_number(operand->mem.index)] =
                    read->must[documented_number(operand->mem.segment)] = true;
        if (operand->type != ZYDIS_OPERAND_TYPE_REGISTER ||
            (operand->encoding == ZYDIS_OPERAND_ENCODING_MASK &&
             operand->reg.value == ZYDIS_REGISTER_K0))
            continue;
        int number = documented_number(operand->reg.value);
        read->must[number] |= (operand->actions & ~ZYDIS_OPERAND_ACTION_WRITE) != 0;
        read->may[number] |= operand->size < (number >= 32 ? 128 : 32) && number < 64;
        written->must[number] |= (operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE) != 0;
    }
    const ZydisAccessedFlags *flags = decoded->insn.cpu_flags;
    read->must[FLAGS] = flags->tested & ARITHMETIC_FLAGS;
    written->must[FLAGS] =
        (flags->modified | flags->set_0 | flags->set_1 | flags->undefined) & ARITHMETIC_FLAGS;
}

/* One may be missing only when the record is full. */
static bool agree(const struct expected *expected, const uint8_t *slots, size_t nslots)
{
    for (int number = 1; number < NNUMBERS; number++) {
        bool is_there = memchr(slots, number, nslots);
        if (is_there ? !expected->must[number] && !expected->may[number]
                     : expected->must[number] && !slots[nslots - 1])
            return false;
    }
    return true;
}

static bool check(const struct decoded *decoded, uint8_t bits)
{
    struct tr_insn insn = { .nbytes = decoded->insn.length, .bits = bits };
    memcpy(insn.bytes, decoded->bytes, insn.nbytes);
    struct tf_dependences found;
    struct expected read = { 0 }, written = { 0 };
    /* Its operands mean nothing. */
    if (decoded->insn.mnemonic == ZYDIS_MNEMONIC_NOP)
        return true;
    list_operands(decoded, &read, &written);
    return tf_dependences_decode(&insn, &found) &&
           agree(&read, found.registers.read, sizeof found.registers.read) &&
           agree(&written, found.registers.written, sizeof found.registers.written);
}

int main(void)
{
    g_autoptr(GArray) forms = forms_find();
    unsigned nwrong = 0;
    for (unsigned i = 0; i < forms->len; i++) {
        const struct fields *fields = &g_array_index(forms, struct fields, i);
        struct decoded decoded;
        encode(fields, &decoded);
        decode(fields->mode_nbits, &decoded);
        if (!check(&decoded, fields->mode_nbits) && ++nwrong)
            printf("wrong: %s\n", ZydisMnemonicGetString(decoded.insn.mnemonic));
    }
    printf("%u forms\n", forms->len);
    return nwrong ? EXIT_FAILURE : EXIT_SUCCESS;
}
