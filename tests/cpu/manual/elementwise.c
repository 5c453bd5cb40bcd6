/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "elementwise.h"

#include <glib.h>

#include "operations.h"
#include "tests/cpu/random.h"

#define EFLAGS_OF_ARITHMETIC 0x8d5
#define BEFORE_COMPUTING (FLAG_INVALID | FLAG_DENORMAL | FLAG_ZERO_DIVIDE)
#define XMM_NBYTES 16

#define SIGNED(nbits)                                                                              \
    &(const struct format)                                                                         \
    {                                                                                              \
        nbits, 0, true                                                                             \
    }
#define UNSIGNED(nbits)                                                                            \
    &(const struct format)                                                                         \
    {                                                                                              \
        nbits, 0, false                                                                            \
    }

/* As mnemonics spell them. */
static const struct type {
    const char *name;
    const struct format *format;
    bool is_scalar;
    const struct format *wide; /* instead, if the operand has 64 bits */
} types[] = {
    { "ph", &binary16 },
    { "sh", &binary16, true },
    { "ps", &binary32 },
    { "ss", &binary32, true },
    { "pd", &binary64 },
    { "sd", &binary64, true },
    { "cph", UNSIGNED(32) },
    { "csh", UNSIGNED(32), true },
    { "w", SIGNED(16) },
    { "uw", UNSIGNED(16) },
    { "dq", SIGNED(32) },
    { "udq", UNSIGNED(32) },
    { "qq", SIGNED(64) },
    { "uqq", UNSIGNED(64) },
    { "si", SIGNED(32), true, SIGNED(64) },
    { "usi", UNSIGNED(32), true, UNSIGNED(64) },
    { "d", SIGNED(32) },
};

struct recipe {
    const struct operation *operation;
    const struct type *from, *to;
    char order[MAX_SOURCES + 1]; /* the operand that each source is, from '1'; or empty */
    bool is_parsed;
};

struct job {
    struct machine *machine;
    const struct recipe *recipe;
    struct lane blank; /* what all lanes share */
    bool is_scalar;
    unsigned count;
    uint64_t active;
};

static const struct type *type_in(const GMatchInfo *match, const char *group)
{
    g_autofree char *name = g_match_info_fetch_named(match, group);
    for (size_t i = 0; i < G_N_ELEMENTS(types); i++)
        if (g_strcmp0(types[i].name, name) == 0)
            return &types[i];
    return NULL;
}

static bool parse(const char *mnemonic, const struct operation *operation, struct recipe *recipe)
{
    g_autofree char *pattern = g_strconcat("^", operation->mnemonics, "$", NULL);
    g_autoptr(GRegex) regex = g_regex_new(pattern, 0, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    if (!g_regex_match(regex, mnemonic, 0, &match))
        return false;
    g_autofree char *order = g_match_info_fetch_named(match, "order");
    const struct type *from = type_in(match, "from"), *to = type_in(match, "to");
    *recipe = (struct recipe){ .operation = operation, .from = from, .to = to ? to : from };
    g_strlcpy(recipe->order, order ? order : "", sizeof recipe->order);
    return true;
}

static const struct recipe *recipe_for(ZydisMnemonic mnemonic)
{
    static struct recipe recipes[ZYDIS_MNEMONIC_MAX_VALUE + 1];
    struct recipe *recipe = &recipes[mnemonic];
    for (size_t i = 0; !recipe->is_parsed && i < noperations; i++)
        if (parse(ZydisMnemonicGetString(mnemonic), &operations[i], recipe))
            break;
    recipe->is_parsed = true;
    return recipe;
}

bool elementwise_knows(ZydisMnemonic mnemonic)
{
    return recipe_for(mnemonic)->operation;
}

static const struct format *format_of(const struct type *type, const ZydisDecodedOperand *op)
{
    return type->wide && op->size == 64 ? type->wide : type->format;
}

static bool suppresses_exceptions(const ZydisDecodedInstruction *insn)
{
    return insn->encoding == ZYDIS_INSTRUCTION_ENCODING_EVEX && insn->raw.evex.b &&
           insn->raw.modrm.mod == 3;
}

static struct environment environment_of(const struct machine *machine, uint32_t traits)
{
    enum { USE_MXCSR = 4 };
    const ZydisDecodedInstruction *insn = &machine->decoded.insn;
    unsigned mxcsr = machine->trial->before.mxcsr, immediate = insn->raw.imm[0].value.u;
    struct environment env = { .rounding = mxcsr >> MXCSR_ROUNDING_SHIFT & 3,
                               .denormals_are_zeros = mxcsr & MXCSR_DAZ,
                               .unmasked = ~mxcsr >> MXCSR_MASKS_SHIFT & ALL_FLAGS };
    if (suppresses_exceptions(insn) || (traits & NEVER_TRAPS))
        env.unmasked = 0;
    env.flush_to_zero = (mxcsr & MXCSR_FTZ) && !(env.unmasked & FLAG_UNDERFLOW);
    if (traits & TRUNCATES)
        env.rounding = TOWARD_ZERO;
    else if (traits & IMMEDIATE_ROUNDS)
        env.rounding = immediate & USE_MXCSR ? env.rounding : immediate % 4;
    else if (suppresses_exceptions(insn))
        env.rounding = insn->raw.evex.L2 << 1 | insn->raw.evex.L;
    return env;
}

static struct job plan(struct machine *machine)
{
    const ZydisDecodedInstruction *insn = &machine->decoded.insn;
    const struct recipe *recipe = recipe_for(insn->mnemonic);
    uint32_t traits = recipe->operation->traits;
    struct job job = { machine, recipe };
    job.blank = (struct lane){
        .env = environment_of(machine, traits),
        .from = format_of(recipe->from, machine->operands[machine->noperands - 1]),
        .to = format_of(recipe->to, machine->operands[0]),
        .traits = traits,
        .immediate = (uint8_t)insn->raw.imm[0].value.u,
    };
    job.is_scalar = recipe->from->is_scalar || (traits & SCALAR);
    job.count = job.is_scalar
                    ? 1
                    : insn->avx.vector_length / MAX(job.blank.from->nbits, job.blank.to->nbits);
    job.active = low_bits(job.count);
    if (insn->encoding == ZYDIS_INSTRUCTION_ENCODING_EVEX && insn->raw.evex.aaa)
        job.active &= machine->trial->before.masks[insn->raw.evex.aaa];
    return job;
}

static struct elements active_elements(const struct job *job, const struct format *format)
{
    return (struct elements){ job->active, format->nbits / 8 };
}

static bool read_sources(const struct job *job, struct vector *sources)
{
    struct machine *machine = job->machine;
    const char *order = job->recipe->order;
    unsigned nsources = job->recipe->operation->nsources;
    for (unsigned i = 0; i < nsources; i++) {
        unsigned number = *order ? (unsigned)order[i] - '1' : machine->noperands - nsources + i;
        if (!machine_read(machine, machine->operands[number], active_elements(job, job->blank.from),
                          &sources[i]))
            return false;
    }
    return true;
}

/* Returns the exceptions that were raised. */
static unsigned compute(const struct job *job, const struct vector *sources, uint64_t *results)
{
    const struct operation *operation = job->recipe->operation;
    size_t nbytes = job->blank.from->nbits / 8;
    unsigned raised = 0;
    for (unsigned index = 0; index < job->count; index++) {
        if (!(job->active >> index & 1))
            continue;
        struct lane lane = job->blank;
        lane.index = index;
        for (unsigned i = 0; i < operation->nsources; i++)
            memcpy(&lane.bits[i], sources[i].bytes + index * nbytes, nbytes);
        results[index] = operation_apply(operation, &lane);
        raised |= lane.env.raised;
    }
    return suppresses_exceptions(&job->machine->decoded.insn) ? 0 : raised;
}

static bool report(const struct job *job, unsigned raised)
{
    unsigned unmasked = raised & job->blank.env.unmasked;
    job->machine->trial->after.mxcsr |=
        unmasked & BEFORE_COMPUTING ? raised & BEFORE_COMPUTING : raised;
    return !unmasked || machine_trap(job->machine, TRAP_SIMD);
}

static struct vector read_register(const struct job *job, unsigned number)
{
    struct vector value;
    machine_read(job->machine, job->machine->operands[number], (struct elements){ 0, 1 }, &value);
    return value;
}

/* A scalar's neighbours come from the first source, which for an FMA is the destination. */
static struct vector merge(const struct job *job, const uint64_t *results)
{
    const struct machine *machine = job->machine;
    struct vector value = { 0 }, old = read_register(job, 0);
    if (job->is_scalar && machine->noperands == 3)
        memcpy(&value, read_register(job, *job->recipe->order ? 0 : 1).bytes, XMM_NBYTES);
    bool merges = machine->decoded.insn.avx.mask.mode == ZYDIS_MASK_MODE_MERGING;
    size_t nbytes = job->blank.to->nbits / 8;
    for (size_t i = 0; i < job->count; i++) {
        const void *kept = old.bytes + i * nbytes;
        memcpy(value.bytes + i * nbytes, merges && !(job->active >> i & 1) ? kept : &results[i],
               nbytes);
    }
    return value;
}

static bool write_results(const struct job *job, const uint64_t *results)
{
    const ZydisDecodedOperand *op = job->machine->operands[0];
    if (job->blank.traits & SETS_EFLAGS) {
        uint64_t *eflags = &job->machine->trial->after.flags;
        *eflags = (*eflags & ~EFLAGS_OF_ARITHMETIC) | results[0];
        return true;
    }
    struct vector value = { 0 };
    if (op->type == ZYDIS_OPERAND_TYPE_REGISTER &&
        ZydisRegisterGetClass(op->reg.value) == ZYDIS_REGCLASS_MASK)
        for (unsigned i = 0; i < job->count; i++)
            value.bytes[i / 8] |= results[i] << i % 8;
    else
        value = merge(job, results);
    return machine_write(job->machine, op, active_elements(job, job->blank.to), &value);
}

bool elementwise_run(struct machine *machine)
{
    struct job job = plan(machine);
    struct vector sources[MAX_SOURCES];
    uint64_t results[sizeof(struct vector) / 2] = { 0 };
    return read_sources(&job, sources) &&
           machine_reach(machine, machine->operands[0], active_elements(&job, job.blank.to)) &&
           report(&job, compute(&job, sources, results)) && write_results(&job, results);
}
