/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "manual.h"

#include <glib.h>

#include "elementwise.h"
#include "tests/cpu/extensions.h"
#include "tests/cpu/random.h"

static bool serialize(G_GNUC_UNUSED struct machine *machine)
{
    return true;
}

static bool copy(struct machine *machine, const ZydisDecodedOperand *to, unsigned alignment)
{
    struct vector value;
    struct elements whole = { 1, to->size / 8 };
    if (!machine_read(machine, machine->operands[1], whole, &value))
        return false;
    if (machine_address(machine, to) % alignment)
        return machine_trap(machine, TRAP_PROTECTION);
    return machine_write(machine, to, whole, &value);
}

static bool store_directly(struct machine *machine)
{
    return copy(machine, machine->operands[0], 1);
}

static bool copy_line(struct machine *machine)
{
    return copy(machine, machine->operands[2], 64);
}

static bool intersect(struct machine *machine)
{
    const ZydisDecodedInstruction *insn = &machine->decoded.insn;
    size_t nbytes = insn->raw.evex.W ? 8 : 4, count = insn->avx.vector_length / 8 / nbytes;
    struct elements all = { low_bits(count), nbytes };
    struct vector a, b;
    if (!machine_read(machine, machine->operands[1], all, &a) ||
        !machine_read(machine, machine->operands[2], all, &b))
        return false;
    uint64_t *pair = &machine->trial->after.masks[insn->raw.modrm.reg & ~1];
    pair[0] = pair[1] = 0;
    for (size_t i = 0; i < count; i++)
        for (size_t j = 0; j < count; j++)
            if (memcmp(a.bytes + i * nbytes, b.bytes + j * nbytes, nbytes) == 0) {
                pair[0] |= 1U << i;
                pair[1] |= 1U << j;
            }
    return true;
}

/* Each returns false after a trap. */
static bool (*const own_frames[ZYDIS_MNEMONIC_MAX_VALUE + 1])(struct machine *) = {
    [ZYDIS_MNEMONIC_SERIALIZE] = serialize,     [ZYDIS_MNEMONIC_MOVDIRI] = store_directly,
    [ZYDIS_MNEMONIC_MOVDIR64B] = copy_line,     [ZYDIS_MNEMONIC_VP2INTERSECTD] = intersect,
    [ZYDIS_MNEMONIC_VP2INTERSECTQ] = intersect,
};

/* The EVEX forms in other formats are known too, so that hardware can check this reading. */
bool manual_knows(const struct probe *probe)
{
    static uint64_t vector_features;
    if (!vector_features)
        vector_features = feature_named("evex") | feature_named("avxvnni");
    return own_frames[probe->mnemonic] ||
           ((probe->features & vector_features) && elementwise_knows(probe->mnemonic));
}

void manual_run(struct trial *trial)
{
    struct machine machine;
    machine_start(&machine, trial);
    bool (*run)(struct machine *) = own_frames[trial->probe->mnemonic];
    if (run ? run(&machine) : elementwise_run(&machine))
        machine_complete(&machine);
}
