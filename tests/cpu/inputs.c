/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "inputs.h"

#include <glib.h>
#include <sys/mman.h>

#include "random.h"
#include "values.h"

#define ARITHMETIC_FLAGS 0x8d5
#define DIRECTION_FLAG 0x400
#define FIXED_FLAGS 0x202

/* What is no operand has these values, so that using or changing it shows. */
static struct state usual_state;
static uint8_t usual_data[DATA_NBYTES];

static void fill_at_random(uint64_t *seed, void *start, size_t nbytes)
{
    for (size_t at = 0; at < nbytes; at += sizeof(uint64_t))
        memcpy((char *)start + at, &(uint64_t){ random_bits(seed) }, sizeof(uint64_t));
}

void inputs_prepare(struct trial *trial)
{
    uint64_t seed = 1;
    values_prepare();
    usual_state = (struct state){ .rip = CODE_START,
                                  .selectors = { [ES] = 0x2b, [SS] = 0x2b, [DS] = 0x2b },
                                  .fs_base = 0x50001000,
                                  .gs_base = 0x60002000,
                                  .x87_control = 0x37f };
    fill_at_random(&seed, usual_state.gpr, sizeof usual_state.gpr);
    fill_at_random(&seed, usual_state.masks, sizeof usual_state.masks);
    fill_at_random(&seed, usual_state.vectors, sizeof usual_state.vectors);
    fill_at_random(&seed, usual_data, sizeof usual_data);
    void *data = mmap(DATA, sizeof usual_data, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1, 0);
    g_assert(data == DATA);
    memcpy(data, usual_data, sizeof usual_data);
    memcpy(trial->data_before, usual_data, sizeof usual_data);
}

static void put_data(struct trial *trial, uint64_t address, const void *bytes, unsigned nbytes)
{
    unsigned offset, length = data_overlap(address, nbytes, &offset);
    if (!length)
        return;
    const uint8_t *from = (const uint8_t *)bytes + (DATA_START + offset - address);
    memcpy(DATA + offset, from, length);
    memcpy(trial->data_before + offset, from, length);
}

static void forget_operands(struct trial *trial)
{
    for (unsigned i = 0; trial->probe && i < trial->probe->naddresses; i++) {
        unsigned offset, nbytes = MAX(trial->probe->addresses[i].nbytes, VECTOR_NBYTES);
        nbytes = data_overlap(trial->addresses[i], nbytes, &offset);
        put_data(trial, DATA_START + offset, usual_data + offset, nbytes);
    }
}

/* Most exceptions stay masked, or few results would be seen. */
static unsigned choose_unmasked(uint64_t *seed, unsigned ignored)
{
    return one_in(seed, 6) ? random_bits(seed) & ALL_FLAGS & ~ignored : 0;
}

static void choose_controls(uint64_t *seed, const struct probe *probe, struct state *state)
{
    uint64_t bits = random_bits(seed);
    state->selectors[CS] = probe->mode_nbits == 64 ? 0x33 : 0x23;
    state->flags = FIXED_FLAGS | (bits & (ARITHMETIC_FLAGS | DIRECTION_FLAG));
    state->mxcsr = (ALL_FLAGS & ~choose_unmasked(seed, probe->ignored_mxcsr)) << MXCSR_MASKS_SHIFT;
    state->mxcsr |= bits >> 16 & 3 << MXCSR_ROUNDING_SHIFT;
    state->mxcsr |= bits >> 16 & bits >> 32 & (MXCSR_DAZ | MXCSR_FTZ);
    if (one_in(seed, 16))
        state->mxcsr |= bits >> 48 & ALL_FLAGS;
}

static void choose_x87(uint64_t *seed, const struct probe *probe, struct state *state)
{
    static const unsigned precisions[] = { 0, 0x200, 0x300, 0x300 };
    state->x87_control = 0x40 | RANDOM_OF(seed, precisions);
    state->x87_control |= random_below(seed, 4) << 10;
    state->x87_control |= ALL_FLAGS & ~choose_unmasked(seed, probe->ignored_x87_status);
    unsigned top = random_below(seed, 8);
    state->x87_status = top << X87_TOP_SHIFT;
    state->x87_status |= random_bits(seed) & (X87_C0 | X87_C1 | X87_C2 | X87_C3);
    if (one_in(seed, 16))
        state->x87_status |= random_bits(seed) & ALL_FLAGS & ~probe->ignored_x87_status;
    if (state->x87_status & ~state->x87_control & ALL_FLAGS)
        state->x87_status |= X87_PENDING;
    state->x87_tags = one_in(seed, 8) ? random_below(seed, 256) : 0xff & ~(1 << (top + 7) % 8);
    for (unsigned i = 0; i < 8; i++)
        memcpy(state->x87[i], values_vector(FLOAT80, CALM, random_below(seed, VECTORS_PER_STYLE)),
               sizeof state->x87[i]);
}

static uint64_t choose_target(uint64_t *seed, const struct probe *probe, unsigned nbytes)
{
    const uint64_t end = DATA_START + DATA_NBYTES;
    unsigned part = random_below(seed, nbytes + 1);
    part &= UINT32_MAX << random_below(seed, 4);
    switch (random_below(seed, probe->traits & NEVER_FAULTS ? 12 : 20)) {
    case 0 ... 7:
        return DATA_MIDDLE - 64 * random_below(seed, 32);
    case 8 ... 9:
        return DATA_MIDDLE + random_below(seed, 1024);
    case 10 ... 11:
        return DATA_MIDDLE - part;
    case 12 ... 15:
        return end - nbytes;
    case 16 ... 18:
        return end - part;
    default:
        return DATA_START - part;
    }
}

static void choose_vector_indices(uint64_t *seed, const struct address *address,
                                  struct state *state)
{
    unsigned nbytes = address->vector_index_nbytes, count = VECTOR_NBYTES / nbytes;
    unsigned stray = random_below(seed, 8 * count), spread = one_in(seed, 4) ? 4 : 256;
    for (unsigned i = 0; i < count; i++) {
        int64_t index = i == stray ? 1 << 20 : (int64_t)random_below(seed, spread) - spread / 2;
        memcpy((char *)state->vectors[address->index] + i * nbytes, &index, nbytes);
    }
}

static uint64_t offset_from_base(const struct address *address, const struct state *state)
{
    bool has_index = address->index != NO_REGISTER && !address->vector_index_nbytes;
    return address->displacement + (has_index ? state->gpr[address->index] * address->scale : 0);
}

/* The bits of a register that the address does not use keep their values. */
static void aim(uint64_t *seed, const struct probe *probe, const struct address *address,
                struct state *state)
{
    uint64_t target = choose_target(seed, probe, address->nbytes);
    if (probe->traits & IS_ALIGNED)
        target &= -UINT64_C(16);
    if (address->vector_index_nbytes) {
        choose_vector_indices(seed, address, state);
        target = DATA_MIDDLE + target % 16;
    } else if (address->index != NO_REGISTER && address->base == NO_REGISTER) {
        state->gpr[address->index] = 16 * random_below(seed, 8);
    }
    if (address->base == NO_REGISTER)
        return;
    uint64_t *base = &state->gpr[address->base], used = low_bits(address->nbits);
    *base = (*base & ~used) | ((target - offset_from_base(address, state)) & used);
}

static uint64_t address_of(const struct address *address, const struct state *state)
{
    uint64_t base = address->base == NO_REGISTER ? 0 : state->gpr[address->base];
    return (base + offset_from_base(address, state)) & low_bits(address->nbits);
}

/* Operands are often equal, or nearly so, as comparisons and cancellation need. */
static void choose_values(uint64_t *seed, const struct probe *probe,
                          uint8_t values[][VECTOR_NBYTES])
{
    bool share_style = one_in(seed, 2);
    unsigned style = 0, number = 0;
    for (unsigned i = 0; i < probe->ninputs; i++) {
        enum value_type type = probe->inputs[i].type;
        if (type <= INT64 && (probe->traits & USES_SEGMENTS) && !one_in(seed, 4))
            type = SELECTOR;
        else if (type < FLOAT80 && one_in(seed, 12))
            type = random_below(seed, INT64 + 1);
        bool is_repeat = i > 0 && one_in(seed, 8);
        if (i == 0 || (!share_style && !is_repeat && type != MASK))
            style = random_below(seed, STYLE_COUNT);
        if (!is_repeat && (i == 0 || type != MASK))
            number = random_below(seed, VECTORS_PER_STYLE);
        memcpy(values[i], values_vector(type, style, number), VECTOR_NBYTES);
        if (is_repeat && type != BCD && one_in(seed, 2)) {
            unsigned bit = random_below(seed, 80);
            values[i][bit / 8] ^= 1 << bit % 8;
        }
    }
}

static void put_register(const struct input *input, const uint8_t *value, struct state *state)
{
    unsigned number = input->number, top = state->x87_status >> X87_TOP_SHIFT & 7;
    switch (input->storage) {
    case IN_GPR:
        memcpy(&state->gpr[number], value, 8);
        break;
    case IN_VECTOR:
        memcpy(state->vectors[number], value, VECTOR_NBYTES);
        break;
    case IN_MASK:
        memcpy(&state->masks[number], value, 8);
        break;
    case IN_MMX:
        memcpy(state->x87[(number - top) % 8], value, 8);
        break;
    case IN_X87:
        memcpy(state->x87[number], value, 10);
        break;
    default:
        break;
    }
}

/* AMD has a 17th bit. The 31st is reserved everywhere. */
static void put_mxcsr(uint64_t *seed, struct trial *trial, uint64_t address)
{
    uint32_t mxcsr = random_below(seed, 1 << 16);
    mxcsr |= (uint32_t)one_in(seed, 16) << 31;
    put_data(trial, address, &mxcsr, sizeof mxcsr);
}

static uint64_t choose_components(uint64_t *seed, const struct probe *probe)
{
    return random_bits(seed) & (probe->traits & WIDE_IMAGE ? 0xe7 : 7);
}

static void put_image(uint64_t *seed, struct trial *trial)
{
    enum { MXCSR_OFFSET = 24, HEADER_OFFSET = 512 };
    put_mxcsr(seed, trial, trial->addresses[0] + MXCSR_OFFSET);
    if (!(trial->probe->traits & SELECTS_COMPONENTS))
        return;
    uint64_t header[8] = { choose_components(seed, trial->probe) };
    if (trial->probe->traits & COMPACT_IMAGE)
        header[1] = UINT64_C(1) << 63 | header[0] | choose_components(seed, trial->probe);
    put_data(trial, trial->addresses[0] + HEADER_OFFSET, header, sizeof header);
}

static void limit_registers(uint64_t *seed, const struct probe *probe, struct state *state)
{
    /* With 32-bit addresses and no iteration, only Intel clears the pointers' upper halves. */
    if (probe->traits & REPEATS) {
        state->gpr[RCX] = random_below(seed, one_in(seed, 2) ? 4 : 300);
        state->gpr[RSI] = state->gpr[RDI] = 0;
    }
    if (probe->traits & COUNT_BELOW_16)
        state->gpr[RCX] &= ~UINT64_C(16);
    if (probe->traits & SELECTS_COMPONENTS) {
        state->gpr[RAX] = choose_components(seed, probe);
        state->gpr[RDX] = 0;
    }
}

void inputs_choose(struct trial *trial, const struct probe *probe, unsigned number)
{
    uint64_t seed = hash_add(probe->seed, number);
    forget_operands(trial);
    trial->probe = probe;
    struct state *state = &trial->before;
    *state = usual_state;
    choose_controls(&seed, probe, state);
    if (probe->traits & USES_X87)
        choose_x87(&seed, probe, state);

    uint8_t values[MAX_INPUTS][VECTOR_NBYTES];
    choose_values(&seed, probe, values);
    for (unsigned i = 0; i < probe->ninputs; i++)
        put_register(&probe->inputs[i], values[i], state);
    limit_registers(&seed, probe, state);
    for (unsigned i = 0; i < probe->naddresses; i++)
        aim(&seed, probe, &probe->addresses[i], state);
    for (unsigned i = 0; i < probe->naddresses; i++)
        trial->addresses[i] = address_of(&probe->addresses[i], state);
    for (unsigned i = 0; i < probe->ninputs; i++)
        if (probe->inputs[i].storage == IN_MEMORY)
            put_data(trial, trial->addresses[probe->inputs[i].number], values[i], VECTOR_NBYTES);

    /* Whether a store's page fault or its unmasked exception comes first is open. */
    unsigned offset, nbytes = probe->addresses->nbytes;
    if ((probe->traits & USES_X87) && data_overlap(trial->addresses[0], nbytes, &offset) < nbytes &&
        !(state->x87_status & X87_PENDING))
        state->x87_control |= ALL_FLAGS;
    if (probe->traits & RETURNS_BELOW_4_GIB)
        put_data(trial, trial->addresses[0] + 4, &(uint32_t){ 0 }, 4);
    if (probe->traits & LOADS_MXCSR)
        put_mxcsr(&seed, trial, trial->addresses[0]);
    if (probe->traits & LOADS_IMAGE)
        put_image(&seed, trial);
}
