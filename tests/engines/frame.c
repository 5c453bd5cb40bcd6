/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "frame.h"

#include <asm/ldt.h>
#include <asm/prctl.h>
#include <cpuid.h>
#include <glib.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "journal.h"
#include "tests/cpu/extensions.h"
#include "tests/cpu/random.h"

#define XSAVE_HEADER_OFFSET 512
#define LOCAL_SELECTOR(entry) ((entry) << 3 | 7)
#define LOAD_SEGMENT(name, selector) __asm__ volatile("mov %k0, %%" name : : "r"(selector))

enum { CODE_32 = 0x23, FLAT = 0x2b, CODE_64 = 0x33 };
enum { ENTRY_FS, ENTRY_GS, ENTRY_SHORT, ENTRY_SHIFTED };

static const char *const register_names[NGREG] = {
    "r8",  "r9",  "r10", "r11", "r12", "r13",   "r14",      "r15",   "rdi",  "rsi",  "rbp", "rbx",
    "rdx", "rax", "rcx", "rsp", "rip", "flags", "segments", "error", "trap", "mask", "cr2"
};
static const int slots[16] = { REG_RAX, REG_RCX, REG_RDX, REG_RBX, REG_RSP, REG_RBP,
                               REG_RSI, REG_RDI, REG_R8,  REG_R9,  REG_R10, REG_R11,
                               REG_R12, REG_R13, REG_R14, REG_R15 };

/* XSAVE's components. The offset is 0 for one that the processor lacks. */
static struct component {
    const char *name, *feature;
    unsigned number, unit_nbytes, nbytes, offset;
} components[] = { { "st", NULL, 0, 16, 128, 32 },   { "xmm", NULL, 1, 16, 256, 160 },
                   { "ymm_high", "avx", 2, 16 },     { "k", "avx512f", 5, 8 },
                   { "zmm_high", "avx512f", 6, 32 }, { "zmm16+", "avx512f", 7, 64 } };
static bool has_xsave;
static uint64_t libc_fs_base;

static void define_segment(unsigned entry, uint32_t base, uint32_t npages)
{
    struct user_desc segment = { entry, base, npages - 1, .seg_32bit = 1, .limit_in_pages = 1 };
    long failed = syscall(SYS_modify_ldt, 1, &segment, sizeof segment);
    g_assert(!failed);
}

void frame_prepare(void)
{
    uint64_t features = features_present();
    has_xsave = features & feature_named("avx");
    for (struct component *c = components; c < components + G_N_ELEMENTS(components); c++) {
        unsigned flags, unused;
        if (c->feature && features & feature_named(c->feature))
            __cpuid_count(13, c->number, c->nbytes, c->offset, flags, unused);
    }
    syscall(SYS_arch_prctl, ARCH_GET_FS, &libc_fs_base);
    define_segment(ENTRY_FS, FS_BASE, 1 << 20);
    define_segment(ENTRY_GS, GS_BASE, (LOW_ARENA + AT_DATA - GS_BASE) / PAGE_NBYTES + 1);
    define_segment(ENTRY_SHORT, 0, (LOW_ARENA + AT_DATA) / PAGE_NBYTES);
    define_segment(ENTRY_SHIFTED, 64, 1 << 20);
}

void frame_restore_libc(void)
{
    syscall(SYS_arch_prctl, ARCH_SET_FS, libc_fs_base);
}

uint32_t random_mxcsr(uint64_t *seed)
{
    uint32_t bits = random_bits(seed), masks = ALL_FLAGS << MXCSR_MASKS_SHIFT;
    uint32_t modes = one_in(seed, 2) ? MXCSR_DAZ | MXCSR_FTZ | 3 << MXCSR_ROUNDING_SHIFT : 0;
    uint32_t status = one_in(seed, 6) ? ALL_FLAGS : 0;
    uint32_t unmasked = one_in(seed, 10) ? masks : 0;
    return masks ^ (bits & (modes | status | unmasked));
}

static void fill_vectors(struct _libc_fpstate *fpu, const struct program *program, uint64_t *seed)
{
    uint8_t *area = (uint8_t *)fpu;
    /* Code that has used no long vectors finds their upper parts in their first state. */
    unsigned ncomponents = one_in(seed, 4) ? 2 + random_below(seed, 3) : G_N_ELEMENTS(components);
    uint8_t in_use = 0;
    for (const struct component *c = components; c < components + ncomponents; c++) {
        for (unsigned at = 0; at < c->nbytes; at += VECTOR_NBYTES)
            memcpy(area + c->offset + at, RANDOM_OF(seed, program->vectors), VECTOR_NBYTES);
        in_use |= (c->offset != 0) << c->number;
    }
    /* Neighbours would else hold equal values too often. */
    for (size_t i = 0; i < G_N_ELEMENTS(fpu->_xmm); i++)
        memcpy(&fpu->_xmm[i], RANDOM_OF(seed, program->vectors), sizeof *fpu->_xmm);
    if (has_xsave)
        area[XSAVE_HEADER_OFFSET] = in_use;
    fpu->mxcsr = random_mxcsr(seed);
    fpu->cwd = 0x37f;
    fpu->swd = 4 << X87_TOP_SHIFT;
    fpu->ftw = 0xf0;
    fpu->fop = fpu->rip = fpu->rdp = 0;
}

static void fill_segments(mcontext_t *context, bool is_long, bool is_wild, uint64_t *seed)
{
    static const uint16_t odd[] = { FLAT, FLAT, LOCAL_SELECTOR(ENTRY_SHORT),
                                    LOCAL_SELECTOR(ENTRY_SHIFTED) };
    uint64_t stack = is_wild ? RANDOM_OF(seed, odd) : FLAT;
    context->gregs[REG_CSGSFS] = stack << 48 | (is_long ? CODE_64 : CODE_32);
    LOAD_SEGMENT("ds", is_wild ? RANDOM_OF(seed, odd) : FLAT);
    LOAD_SEGMENT("es", is_wild ? RANDOM_OF(seed, odd) : FLAT);
    LOAD_SEGMENT("fs", LOCAL_SELECTOR(ENTRY_FS));
    LOAD_SEGMENT("gs", LOCAL_SELECTOR(ENTRY_GS));
}

static uint64_t spoil_pointer(uint64_t pointer, uint64_t *seed)
{
    static const int64_t errors[] = { 1,        4,        8,           16,
                                      32,       -3,       PAGE_NBYTES, 2L * PAGE_NBYTES,
                                      1L << 28, 1L << 32, 1L << 47,    INT64_MIN };
    return pointer + RANDOM_OF(seed, errors);
}

void frame_fill(mcontext_t *context, const struct program *program, bool is_wild, uint64_t *seed)
{
    enum { FIXED_FLAGS = 0x202, ARITHMETIC_FLAGS = 0x8d5, DIRECTION_FLAG = 0x400 };
    bool is_long = program->mode_nbits == 64;
    greg_t *gregs = context->gregs;
    for (size_t i = 0; i < G_N_ELEMENTS(slots); i++) {
        uint64_t value = program->pointers[i];
        if (!value)
            value = RANDOM_OF(seed, program->integers);
        else if (is_wild && one_in(seed, 3))
            value = spoil_pointer(value, seed);
        gregs[slots[i]] = is_long || is_wild ? value : (uint32_t)value;
    }
    gregs[REG_RIP] = (is_long && one_in(seed, 8) ? HIGH_ARENA : LOW_ARENA) + program->start;
    uint64_t flags = ARITHMETIC_FLAGS | (one_in(seed, 4) ? DIRECTION_FLAG : 0);
    if (is_wild && one_in(seed, 2))
        flags |= TRAP_FLAG | ALIGNMENT_FLAG;
    gregs[REG_EFL] = FIXED_FLAGS | (random_bits(seed) & flags);
    fill_vectors(context->fpregs, program, seed);
    fill_segments(context, is_long, is_wild && one_in(seed, 2), seed);
}

void frame_note(const mcontext_t *context)
{
    const uint8_t *area = (const uint8_t *)context->fpregs;
    for (size_t i = 0; i < NGREG; i++)
        journal_note(register_names[i], &context->gregs[i], 8, 8);
    journal_note("x87_words", area, 24, 24);
    journal_note("mxcsr", &context->fpregs->mxcsr, 8, 8);
    if (has_xsave)
        journal_note("components", area + XSAVE_HEADER_OFFSET, 8, 8);
    for (const struct component *c = components; c < components + G_N_ELEMENTS(components); c++)
        journal_note(c->name, area + c->offset, c->nbytes, c->unit_nbytes);
}
