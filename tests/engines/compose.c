/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "compose.h"

#include <glib.h>

#include "instruction.h"
#include "oddities.h"

/* Leaves room to close whatever is open. */
#define FULL_NBYTES (MAX_CODE_NBYTES - 600)
#define MAX_DEPTH 3

enum { MOV_LOAD = WIDE | 0x8b, LEA = WIDE | 0x8d, XCHG = WIDE | 0x87, GROUP_FF = 0xff };
enum { FF_DEC = 1, FF_CALL = 2, FF_JMP = 4, FF_PUSH = 6 };

static void add_part(struct builder *b);

static void add_parts(struct builder *b, unsigned count)
{
    while (count-- && b->program.nbytes < FULL_NBYTES)
        add_part(b);
}

static void add_body(struct builder *b, unsigned reserved)
{
    unsigned before = b->reserved;
    b->reserved |= reserved;
    b->depth++;
    add_parts(b, random_below(&b->seed, 4));
    b->depth--;
    b->reserved = before;
}

static void add_instruction(struct builder *b)
{
    bool is_usual = !one_in(&b->seed, 12);
    instruction_add(b,
                    is_usual ? RANDOM_OF(&b->seed, b->kinds) : random_below(&b->seed, KIND_COUNT));
}

/* Adds to the 32 bits that end at `end`. */
static void fix(struct builder *b, unsigned end, uint32_t amount)
{
    uint32_t value;
    uint8_t *at = b->program.code + end - b->program.start - sizeof value;
    memcpy(&value, at, sizeof value);
    value += amount;
    memcpy(at, &value, sizeof value);
}

/* `opcode` is a near branch's. Returns the offset of its end. */
static unsigned emit_branch(struct builder *b, unsigned opcode, unsigned target)
{
    if (opcode > 0xff)
        EMIT(b, 0x0f, opcode);
    else
        EMIT(b, opcode);
    emit_immediate(b, target ? target - (here(b) + 4) : 0, 4);
    return here(b);
}

static void land(struct builder *b, unsigned branch_end)
{
    fix(b, branch_end, here(b) - branch_end);
}

static void add_skip(struct builder *b)
{
    unsigned condition = random_below(&b->seed, 16);
    unsigned branch = emit_branch(b, 0x0f80 | condition, 0);
    add_body(b, 0);
    if (one_in(&b->seed, 3)) {
        unsigned join = emit_branch(b, 0xe9, 0);
        land(b, branch);
        add_body(b, 0);
        branch = join;
    }
    land(b, branch);
}

/* Over one instruction, by a condition, LOOP or JRCXZ. */
static void add_short_skip(struct builder *b)
{
    unsigned opcode = 0x70 + random_below(&b->seed, 16);
    if (one_in(&b->seed, 4) && !(b->reserved >> RCX & 1) && !b->program.pointers[RCX])
        opcode = 0xe0 + random_below(&b->seed, 4);
    if (one_in(&b->seed, 8))
        EMIT(b, one_in(&b->seed, 2) ? 0x67 : 0x3e, opcode, 0);
    else
        EMIT(b, opcode, 0);
    unsigned end = b->program.nbytes;
    add_instruction(b);
    if (b->program.nbytes - end <= INT8_MAX)
        b->program.code[end - 1] = b->program.nbytes - end;
}

static void add_inner_loop(struct builder *b)
{
    unsigned counter = free_register(b);
    emit_set(b, counter, 2 + random_below(&b->seed, 3));
    unsigned head = here(b);
    add_body(b, 1 << counter);
    int distance = head - (here(b) + 2);
    if (counter == RCX && distance >= INT8_MIN) {
        EMIT(b, 0xe2, distance); /* loop */
        return;
    }
    emit_registers(b, GROUP_FF, FF_DEC, counter);
    emit_branch(b, 0x0f8f, head); /* jg */
}

/* The target is the low arena's start until fix() adds to what ends at the returned offset. */
static unsigned emit_indirect(struct builder *b, unsigned operation)
{
    unsigned gpr = free_register(b);
    emit_in_arena(b, MOV_LOAD, gpr, AT_DETOUR, 0);
    emit_based(b, LEA, gpr, gpr, LOW_ARENA);
    unsigned end = here(b);
    if (one_in(&b->seed, 2)) {
        emit_registers(b, GROUP_FF, operation, gpr);
    } else {
        unsigned slot = next_log_slot(b);
        emit_in_arena(b, WIDE | 0x89, gpr, slot, 0);
        emit_in_arena(b, GROUP_FF, operation, slot, 0);
    }
    return end;
}

static void add_indirect_jump(struct builder *b)
{
    bool by_return = one_in(&b->seed, 4);
    unsigned end = emit_indirect(b, by_return ? FF_PUSH : FF_JMP);
    if (by_return)
        EMIT(b, 0xc3);
    if (one_in(&b->seed, 2))
        EMIT(b, INT3);
    fix(b, end, here(b));
}

static void emit_return(struct builder *b, unsigned narguments)
{
    if (one_in(&b->seed, 6)) {
        unsigned gpr = free_register(b);
        emit_in_arena(b, MOV_LOAD, gpr, AT_DETOUR, 0);
        emit_based(b, WIDE | 0x01, gpr, RSP, 0); /* add */
    }
    if (narguments) {
        EMIT(b, 0xc2, narguments * b->program.mode_nbits / 8, 0);
    } else if (one_in(&b->seed, 8)) {
        unsigned gpr = free_register(b);
        emit_registers(b, 0x8f, 0, gpr); /* pop */
        emit_registers(b, GROUP_FF, FF_JMP, gpr);
    } else if (one_in(&b->seed, 8)) {
        EMIT(b, 0xf3, 0xc3);
    } else {
        EMIT(b, 0xc3);
    }
}

/* A function, and calls to it from a few places. */
static void add_calls(struct builder *b)
{
    unsigned over = emit_branch(b, 0xe9, 0), function = here(b);
    unsigned narguments = one_in(&b->seed, 6);
    bool has_frame = one_in(&b->seed, 3) && !(b->reserved >> RBP & 1) && !b->program.pointers[RBP];
    if (has_frame) {
        EMIT(b, 0x55);
        emit_registers(b, MOV_LOAD, RBP, RSP);
    }
    add_body(b, 1 << RSP | has_frame << RBP);
    if (has_frame)
        EMIT(b, 0xc9);
    emit_return(b, narguments);
    land(b, over);
    for (unsigned n = 1 + random_below(&b->seed, 3); n && b->program.nbytes < FULL_NBYTES; n--) {
        if (narguments)
            EMIT(b, 0x6a, n);
        if (one_in(&b->seed, 2))
            emit_branch(b, 0xe8, function);
        else
            fix(b, emit_indirect(b, FF_CALL), function);
        add_instruction(b);
    }
}

static void add_patch(struct builder *b)
{
    struct program *p = &b->program;
    unsigned gpr = free_register(b);
    emit_based(b, LEA, gpr, gpr, (int32_t)random_bits(&b->seed));
    p->patches[p->npatches < MAX_PATCHES ? p->npatches++ : 0] = here(b) - 4;
    emit_log(b, gpr);
}

/* The store comes just before the byte that it changes, or anywhere after. */
static void add_store_to_code(struct builder *b)
{
    static const unsigned opcodes[] = { 0x88, 0x88, 0x00, 0x30, 0xfe }; /* mov, add, xor, inc */
    const struct program *p = &b->program;
    bool is_ahead = !p->npatches || (p->npatches < MAX_PATCHES && one_in(&b->seed, 2));
    unsigned opcode = RANDOM_OF(&b->seed, opcodes);
    unsigned reg = opcode == 0xfe ? 0 : random_below(&b->seed, 8);
    emit_in_arena(b, opcode, reg, one_in(&b->seed, 3) ? AT_CODE_ALIAS : AT_CODE, 0);
    unsigned end = here(b);
    if (is_ahead) {
        for (unsigned n = random_below(&b->seed, 3); n; n--)
            add_instruction(b);
        add_patch(b);
    }
    fix(b, end, p->patches[is_ahead ? p->npatches - 1U : random_below(&b->seed, p->npatches)]);
}

static void add_part(struct builder *b)
{
    static const struct {
        void (*add)(struct builder *b);
        unsigned weight;
        bool nests;
    } parts[] = { { add_skip, 5, true },   { add_inner_loop, 2, true }, { add_calls, 3, true },
                  { add_short_skip, 4 },   { add_indirect_jump, 2 },    { add_patch, 2 },
                  { add_flags_reader, 8 }, { add_mxcsr_access, 2 },     { add_oddity, 2 } };
    if (b->writes_code && one_in(&b->seed, 8)) {
        add_store_to_code(b);
        return;
    }
    unsigned draw = random_below(&b->seed, 100);
    for (size_t i = 0; i < G_N_ELEMENTS(parts); draw -= parts[i++].weight) {
        if (draw < parts[i].weight && (!parts[i].nests || b->depth < MAX_DEPTH)) {
            parts[i].add(b);
            return;
        }
    }
    add_instruction(b);
}

/* One way keeps every flag live around the loop, and the other only the carry. */
static void close_main_loop(struct builder *b, unsigned head)
{
    if (one_in(&b->seed, 3)) {
        emit_in_arena(b, GROUP_FF, FF_DEC, AT_COUNTER, 0);
        emit_branch(b, 0x0f8f, head); /* jg */
        return;
    }
    emit_in_arena(b, XCHG, RCX, AT_COUNTER, 0);
    EMIT(b, 0xe2, 2, INT3, INT3); /* LOOP, and a trap that resumes at no instruction */
    emit_in_arena(b, XCHG, RCX, AT_COUNTER, 0);
    emit_branch(b, 0xe9, head);
}

static void choose_registers(struct builder *b)
{
    uint64_t *seed = &b->seed, *pointers = b->program.pointers;
    pointers[RSP] = b->arena + AT_STACK + 16 * random_below(seed, 8);
    if (one_in(seed, 12))
        pointers[RSP] += random_below(seed, 8);
    for (unsigned n = is_long(b) ? 3 : 1; n; n--) {
        unsigned gpr = free_register(b);
        pointers[gpr] = b->arena + AT_DATA - 64 * random_below(seed, 3) + 64;
    }
    unsigned limit = is_long(b) && !one_in(seed, 3) ? 16 : 8;
    for (size_t i = 0; i < G_N_ELEMENTS(b->favourites); i++)
        b->favourites[i] = random_below(seed, limit);
}

static void choose_values(struct builder *b)
{
    static const enum value_type types[] = {
        FLOAT32, FLOAT32, FLOAT64, FLOAT64, INT8, INT32, INT64
    };
    struct program *p = &b->program;
    uint64_t *seed = &b->seed;
    for (size_t i = 0; i < G_N_ELEMENTS(p->integers); i++) {
        unsigned nbits = one_in(seed, 2) ? p->mode_nbits : 8 << random_below(seed, 3);
        uint64_t above = one_in(seed, 2) ? random_bits(seed) & ~low_bits(nbits) : 0;
        p->integers[i] = random_integer(seed, nbits) ^ above;
    }
    enum value_type usual = RANDOM_OF(seed, types);
    bool is_calm = one_in(seed, 4);
    for (size_t i = 0; i < G_N_ELEMENTS(p->vectors); i++) {
        enum value_type type = one_in(seed, 4) ? random_below(seed, VALUE_TYPE_COUNT) : usual;
        enum style style = is_calm ? CALM : random_below(seed, STYLE_COUNT);
        memcpy(p->vectors[i], values_vector(type, style, random_below(seed, VECTORS_PER_STYLE)),
               VECTOR_NBYTES);
    }
}

void compose(uint64_t seed, struct program *program)
{
    static const enum kind themes[][4] = {
        { KIND_COMMON, KIND_COMMON, KIND_COMMON, KIND_INTEGER },
        { KIND_COMMON, KIND_COMMON, KIND_INTEGER, KIND_INTEGER },
        { KIND_COMMON, KIND_COMMON, KIND_INTEGER, KIND_STACK },
        { KIND_COMMON, KIND_SSE, KIND_SSE, KIND_SSE },
        { KIND_COMMON, KIND_AVX, KIND_AVX, KIND_FMA },
        { KIND_AVX512, KIND_AVX512, KIND_AVX512, KIND_MASK },
        { KIND_COMMON, KIND_SSE, KIND_AVX, KIND_AVX512 },
    };
    /* In a short program few results are overwritten unseen. */
    static const unsigned sizes[] = { 3, 8, 8, 20, 20, 60 };
    struct builder b = { .seed = seed };
    struct program *p = &b.program;
    p->seed = random_bits(&b.seed);
    p->mode_nbits = one_in(&b.seed, 4) ? 32 : 64;
    p->start = one_in(&b.seed, 3) ? PAGE_NBYTES - random_below(&b.seed, 150)
                                  : PAGE_NBYTES / 4 + random_below(&b.seed, 128);
    b.arena = is_long(&b) && one_in(&b.seed, 2) ? HIGH_ARENA : LOW_ARENA;
    b.writes_code = one_in(&b.seed, 8);
    memcpy(b.kinds, RANDOM_OF(&b.seed, themes), sizeof b.kinds);
    choose_registers(&b);
    choose_values(&b);

    emit_restore(&b, 1 << RSP);
    unsigned size = RANDOM_OF(&b.seed, sizes);
    add_parts(&b, 1 + random_below(&b.seed, size));
    close_main_loop(&b, p->start);
    memcpy(program, p, sizeof *p);
}
