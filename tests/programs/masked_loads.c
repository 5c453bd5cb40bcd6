/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Checks AVX-512 byte loads under a mask against a loop over their bytes. Each load is a region,
 * and each stretch of bytes that it reads is printed as showtrace prints accesses.
 */
#include <assert.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <sys/mman.h>
#include <trmark.h>

#define PAGE 4096L
#define DATA ((uint8_t *)0x10000000)
#define GUARD (DATA + 4 * PAGE) /* faults when read */
#define KEPT 0xee

static volatile int nfaults;

static void on_fault(int number)
{
    nfaults += number == SIGSEGV;
    mprotect(GUARD, PAGE, PROT_READ); // NOLINT(bugprone-signal-handler): a system call
}

/* Neither 0 nor KEPT. */
static uint8_t byte_at(const uint8_t *at)
{
    return 1 + (uintptr_t)at % 233;
}

#define LOAD(operand)                                                                              \
    __asm__ volatile("kmovq %2, %%k1; vpbroadcastb %3, %%zmm16; vmovdqu8 (%1), " operand           \
                     "; vmovdqu64 %%zmm16, %0"                                                     \
                     : "=m"(loaded)                                                                \
                     : "r"(from), "r"(mask), "r"(KEPT)                                             \
                     : "memory")

static void check_load(const uint8_t *from, int nbytes, uint64_t mask, int zeroes)
{
    uint8_t loaded[64];
    TR_BEGIN("load");
    if (nbytes == 16 && zeroes)
        LOAD("%%xmm16%{%%k1%}%{z%}");
    else if (nbytes == 16)
        LOAD("%%xmm16%{%%k1%}");
    else if (nbytes == 32 && zeroes)
        LOAD("%%ymm16%{%%k1%}%{z%}");
    else if (nbytes == 32)
        LOAD("%%ymm16%{%%k1%}");
    else if (zeroes)
        LOAD("%%zmm16%{%%k1%}%{z%}");
    else
        LOAD("%%zmm16%{%%k1%}");
    TR_END("load");
    for (int i = 0; i < 64; i++)
        assert(loaded[i] == (i >= nbytes     ? 0
                             : mask >> i & 1 ? byte_at(from + i)
                             : zeroes        ? 0
                                             : KEPT));
}

static void print_stretches(const uint8_t *from, int nbytes, uint64_t mask)
{
    for (int i = nbytes - 1, length = 0; i >= -1; i--) {
        if (i >= 0 && mask >> i & 1) {
            length++;
        } else if (length) {
            printf("r %d %lx\n", length, (long)from + i + 1);
            length = 0;
        }
    }
}

static void check(const uint8_t *from, int nbytes, uint64_t mask)
{
    static int nchecks;
    print_stretches(from, nbytes, mask);
    check_load(from, nbytes, mask, ++nchecks % 3);
}

/* Bits past the vector's length must not matter, so every length gets all 64. */
static void check_masks(const uint8_t *from, int nbytes)
{
    check(from, nbytes, 0);
    for (int bit = 0; bit < 64; bit++) {
        check(from, nbytes, 1UL << bit);
        check(from, nbytes, ~(1UL << bit));
        check(from, nbytes, ~0UL << bit);
        check(from, nbytes, ~0UL >> bit);
    }
    /* Each byte of the mask takes each value. */
    for (uint64_t value = 0; value < 256; value++)
        check(from, nbytes, value * 0x0101010101010101 ^ 0x96e13cf0a55a0f00);
}

/* Only a byte that the mask selects may fault. */
static void check_guard(int nbytes, int nbefore)
{
    uint64_t allowed = (1UL << nbefore) - 1;
    mprotect(GUARD, PAGE, PROT_NONE);
    nfaults = 0;
    check(GUARD - nbytes, nbytes, ~0UL);
    check(GUARD - nbefore, nbytes, allowed);
    assert(nfaults == 0);
    check(GUARD - nbefore, nbytes, allowed << 1 | 1);
    assert(nfaults == 1);
}

int main(void)
{
    int flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED;
    assert(mmap(DATA, 5 * PAGE, PROT_READ | PROT_WRITE, flags, -1, 0) == DATA);
    /* In this order, neighbours are no neighbours in physical memory. */
    for (const char *page = "02413"; *page; page++)
        for (uint8_t *at = DATA + (*page - '0') * PAGE, *end = at + PAGE; at < end; at++)
            *at = byte_at(at);
    signal(SIGSEGV, on_fault);
    for (int nbytes = 16; nbytes <= 64; nbytes *= 2) {
        const long offsets[] = { 0, 1001, PAGE - nbytes, PAGE - nbytes + 1, PAGE - 1 };
        for (size_t i = 0; i < sizeof offsets / sizeof *offsets; i++)
            check_masks(DATA + offsets[i], nbytes);
        for (int nbefore = 0; nbefore < nbytes; nbefore++)
            check_guard(nbytes, nbefore);
    }
    return 0;
}
