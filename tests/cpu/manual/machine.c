/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "machine.h"

#include <signal.h>
#include <string.h>

#define TRAP_STACK ((enum trap)12)

void machine_start(struct machine *machine, struct trial *trial)
{
    struct decoded *decoded = &machine->decoded;
    *machine = (struct machine){ trial };
    memcpy(decoded->bytes, trial->probe->bytes, trial->probe->length);
    decode(trial->probe->mode_nbits, decoded);
    for (unsigned i = 0; i < decoded->insn.operand_count; i++) {
        const ZydisDecodedOperand *op = &decoded->operands[i];
        bool is_listed = i < decoded->insn.operand_count_visible;
        if (op->type == ZYDIS_OPERAND_TYPE_MEMORY ||
            (op->type == ZYDIS_OPERAND_TYPE_REGISTER && is_listed &&
             op->encoding != ZYDIS_OPERAND_ENCODING_MASK))
            machine->operands[machine->noperands++] = op;
    }
    trial->after = trial->before;
}

bool machine_trap(struct machine *machine, enum trap trap)
{
    machine->trial->after.trap = trap;
    machine->trial->after.signal = trap == TRAP_BREAKPOINT ? SIGTRAP
                                   : trap == TRAP_SIMD     ? SIGFPE
                                   : trap == TRAP_STACK    ? SIGBUS
                                                           : SIGSEGV;
    return false;
}

void machine_complete(struct machine *machine)
{
    machine->trial->after.rip += machine->decoded.insn.length + 1;
    machine_trap(machine, TRAP_BREAKPOINT);
}

uint64_t machine_address(const struct machine *machine, const ZydisDecodedOperand *op)
{
    unsigned number = 0;
    for (unsigned i = 0; machine->operands[i] != op; i++)
        number += machine->operands[i]->type == ZYDIS_OPERAND_TYPE_MEMORY;
    return machine->trial->addresses[number];
}

/* A broadcast takes every element from the same place. */
static uint64_t address_of_byte(const struct machine *machine, const ZydisDecodedOperand *op,
                                unsigned at)
{
    return machine_address(machine, op) + at % (op->size / 8);
}

static bool touches(struct elements elements, unsigned at)
{
    return elements.mask >> at / elements.nbytes & 1;
}

bool machine_reach(struct machine *machine, const ZydisDecodedOperand *op, struct elements elements)
{
    for (unsigned at = 0; op->type == ZYDIS_OPERAND_TYPE_MEMORY && at < sizeof(struct vector);
         at++) {
        uint64_t address = address_of_byte(machine, op, at);
        if (!touches(elements, at) || address - DATA_START < DATA_NBYTES)
            continue;
        bool is_canonical = (address + (UINT64_C(1) << 47)) >> 48 == 0;
        if (!is_canonical)
            return machine_trap(machine, op->mem.segment == ZYDIS_REGISTER_SS ? TRAP_STACK
                                                                              : TRAP_PROTECTION);
        machine->trial->after.fault_page = address & -PAGE_NBYTES;
        return machine_trap(machine, TRAP_PAGE);
    }
    return true;
}

static void *find_register(struct state *state, ZydisRegister reg, size_t *nbytes)
{
    uint8_t number = ZydisRegisterGetId(reg);
    *nbytes = sizeof(uint64_t);
    switch (ZydisRegisterGetClass(reg)) {
    case ZYDIS_REGCLASS_MASK:
        return &state->masks[number];
    case ZYDIS_REGCLASS_XMM:
    case ZYDIS_REGCLASS_YMM:
    case ZYDIS_REGCLASS_ZMM:
        *nbytes = sizeof *state->vectors;
        return state->vectors[number];
    default:
        return &state->gpr[number];
    }
}

bool machine_read(struct machine *machine, const ZydisDecodedOperand *op, struct elements elements,
                  struct vector *value)
{
    *value = (struct vector){ 0 };
    if (!machine_reach(machine, op, elements))
        return false;
    if (op->type == ZYDIS_OPERAND_TYPE_REGISTER) {
        size_t nbytes;
        const void *reg = find_register(&machine->trial->before, op->reg.value, &nbytes);
        memcpy(value, reg, nbytes);
        return true;
    }
    for (unsigned at = 0; at < sizeof *value; at++)
        if (touches(elements, at))
            value->bytes[at] = DATA[address_of_byte(machine, op, at) - DATA_START];
    return true;
}

bool machine_write(struct machine *machine, const ZydisDecodedOperand *op, struct elements elements,
                   const struct vector *value)
{
    if (!machine_reach(machine, op, elements))
        return false;
    if (op->type == ZYDIS_OPERAND_TYPE_REGISTER) {
        size_t nbytes;
        void *reg = find_register(&machine->trial->after, op->reg.value, &nbytes);
        memcpy(reg, value, nbytes);
        return true;
    }
    for (unsigned at = 0; at < sizeof *value; at++)
        if (touches(elements, at))
            DATA[address_of_byte(machine, op, at) - DATA_START] = value->bytes[at];
    return true;
}
