/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "arena.h"

#include <glib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "frame.h"
#include "journal.h"
#include "tests/cpu/random.h"

#define READ_WRITE (PROT_READ | PROT_WRITE)
#define ANY_USE (READ_WRITE | PROT_EXEC)
#define CONTROLS_NBYTES (AT_LOG + 8 * LOG_NSLOTS - AT_COUNTER)

/* The pages of the file behind the shared parts. */
enum { IN_FILE_CODE = 0, IN_FILE_TWIN = CODE_NBYTES, IN_FILE_CONTROLS = 2 * CODE_NBYTES };

static uint8_t *const arenas[] = { (uint8_t *)LOW_ARENA, (uint8_t *)HIGH_ARENA };
static int file;
static bool is_swapped;
static struct {
    uint8_t *page;
    int protection;
} hurt;

static void map_shared(uint8_t *at, size_t nbytes, int protection, off_t offset)
{
    void *mapped = mmap(at, nbytes, protection, MAP_SHARED | MAP_FIXED, file, offset);
    g_assert(mapped == at);
}

static void map_private(uint8_t *at, size_t nbytes)
{
    void *mapped = mmap(at, nbytes, READ_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0);
    g_assert(mapped == at);
}

void arena_prepare(void)
{
    uint64_t seed = 0;
    file = memfd_create("arena", 0);
    int failed = ftruncate(file, IN_FILE_CONTROLS + PAGE_NBYTES);
    g_assert(!failed);
    for (size_t i = 0; i < G_N_ELEMENTS(arenas); i++) {
        map_shared(arenas[i] + AT_CODE, CODE_NBYTES, ANY_USE, IN_FILE_CODE);
        map_shared(arenas[i] + AT_CODE_ALIAS, CODE_NBYTES, READ_WRITE, IN_FILE_CODE);
        map_shared(arenas[i] + AT_COUNTER, PAGE_NBYTES, READ_WRITE, IN_FILE_CONTROLS);
        map_private(arenas[i] + AT_WRITABLE, WRITABLE_NBYTES + PAGE_NBYTES);
        for (unsigned at = AT_MXCSRS; at < ARENA_NBYTES; at += sizeof(uint32_t))
            *(uint32_t *)(arenas[i] + at) = random_mxcsr(&seed);
        mprotect(arenas[i] + AT_MXCSRS, PAGE_NBYTES, PROT_READ);
    }
}

void arena_load(const struct program *program)
{
    if (is_swapped)
        map_shared(arenas[0] + AT_CODE, CODE_NBYTES, ANY_USE, IN_FILE_CODE);
    is_swapped = false;
    memset(arenas[0] + AT_CODE, INT3, CODE_NBYTES);
    memcpy(arenas[0] + program->start, program->code, program->nbytes);
    memset(arenas[0] + AT_COUNTER, 0, PAGE_NBYTES);
    for (size_t i = 0; i < G_N_ELEMENTS(arenas); i++)
        memset(arenas[i] + AT_WRITABLE, 0, WRITABLE_NBYTES);
}

void arena_fill(const struct program *program, uint64_t *seed)
{
    for (size_t i = 0; i < G_N_ELEMENTS(arenas); i++) {
        for (unsigned at = AT_DATA - REACH; at < AT_DATA + REACH; at += VECTOR_NBYTES)
            memcpy(arenas[i] + at, RANDOM_OF(seed, program->vectors), VECTOR_NBYTES);
        memcpy(arenas[i] + AT_STACK, program->integers, sizeof program->integers);
    }
}

static void patch(const struct program *program, uint8_t *code, uint64_t *seed)
{
    for (unsigned i = 0; i < program->npatches; i++)
        if (program->code[program->patches[i] - program->start - 1] != NOP)
            code[program->patches[i]] = random_bits(seed);
}

/* One page may stay, so that a jump between the two changes its meaning. */
void arena_swap_code(const struct program *program, uint64_t *seed)
{
    uint8_t *twin = mmap(NULL, CODE_NBYTES, ANY_USE, MAP_SHARED, file, IN_FILE_TWIN);
    g_assert(twin != MAP_FAILED);
    memmove(twin, arenas[0] + AT_CODE_ALIAS, CODE_NBYTES);
    patch(program, twin, seed);
    unsigned at = random_below(seed, 2) * PAGE_NBYTES;
    size_t nbytes = at || one_in(seed, 2) ? PAGE_NBYTES : CODE_NBYTES;
    if (one_in(seed, 2)) {
        mremap(twin + at, nbytes, nbytes, MREMAP_MAYMOVE | MREMAP_FIXED, arenas[0] + at);
    } else {
        munmap(arenas[0] + at, nbytes);
        map_shared(arenas[0] + at, nbytes, ANY_USE, IN_FILE_TWIN + at);
    }
    munmap(twin, CODE_NBYTES);
    is_swapped = true;
}

static void protect(uint8_t *page, int protection, int usual)
{
    hurt.page = page;
    hurt.protection = usual;
    mprotect(page, PAGE_NBYTES, protection);
}

void arena_disturb(const struct program *program, uint64_t *seed)
{
    uint8_t *arena = arenas[program->pointers[RSP] > UINT32_MAX];
    uint8_t *data = arena + AT_WRITABLE + PAGE_NBYTES * (size_t)random_below(seed, 3);
    uint8_t *code = arenas[0] + PAGE_NBYTES * (size_t)random_below(seed, 2);
    frame_restore_libc();
    switch (random_below(seed, 6)) {
    case 0:
        protect(data, one_in(seed, 2) ? PROT_READ : PROT_NONE, READ_WRITE);
        break;
    case 1:
        protect(code, one_in(seed, 2) ? READ_WRITE : PROT_READ | PROT_EXEC, ANY_USE);
        break;
    case 2:
        madvise(data, PAGE_NBYTES, MADV_DONTNEED);
        break;
    case 3:
        patch(program, arenas[0] + (one_in(seed, 2) ? AT_CODE : AT_CODE_ALIAS), seed);
        break;
    case 4: {
        /* The kernel stores to the code. */
        uint8_t copy[CODE_NBYTES];
        memcpy(copy, arenas[0] + AT_CODE_ALIAS, sizeof copy);
        patch(program, copy, seed);
        ssize_t written = pwrite(file, copy, sizeof copy, IN_FILE_CODE);
        g_assert(written == sizeof copy);
        break;
    }
    default:
        arena_swap_code(program, seed);
    }
}

bool arena_heal(void)
{
    uint8_t *page = g_steal_pointer(&hurt.page);
    return page && mprotect(page, PAGE_NBYTES, hurt.protection) == 0;
}

void arena_note(bool all)
{
    static const char *const names[][3] = { { "low:stack-0x100", "low:data-0x100", "low:writable" },
                                            { "high:stack-0x100", "high:data-0x100",
                                              "high:writable" } };
    journal_note("controls", arenas[0] + AT_COUNTER, CONTROLS_NBYTES, 32);
    for (size_t i = 0; i < G_N_ELEMENTS(arenas); i++) {
        journal_note(names[i][0], arenas[i] + AT_STACK - REACH, 2 * (size_t)REACH, 32);
        journal_note(names[i][1], arenas[i] + AT_DATA - REACH, 2 * (size_t)REACH, 32);
        if (all)
            journal_note(names[i][2], arenas[i] + AT_WRITABLE, WRITABLE_NBYTES, 32);
    }
    if (all)
        journal_note("code", arenas[0] + AT_CODE, CODE_NBYTES, 32);
}
