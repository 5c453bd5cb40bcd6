/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * rep_strings GROUP: checks REP MOVS and STOS against a loop over their elements. Each REP is a
 * region, and its operands are printed as showtrace prints accesses.
 */
#include <asm/prctl.h>
#include <assert.h>
#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <trmark.h>
#include <unistd.h>
#include <x86intrin.h>

#define PAGE 4096L
#define NBYTES (6 * PAGE)
#define DATA ((uint8_t *)0x10000000) /* mapped again at DATA + NBYTES */
#define FILL 0x88776655443322c3      /* its first byte is RET */
#define ANY_ACCESS (PROT_READ | PROT_WRITE | PROT_EXEC)

struct rep {
    bool copies, descends;
    long width, to, from, count; /* `to` and `from` are offsets in DATA */
};

static union {
    uint8_t bytes[NBYTES];
    uint64_t words[NBYTES / 8];
} volatile model;
static long gs_base;

static void map_data(void)
{
    int fd = memfd_create("data", 0);
    assert(ftruncate(fd, NBYTES) == 0);
    for (uint8_t *at = DATA; at <= DATA + NBYTES; at += NBYTES)
        assert(mmap(at, NBYTES, ANY_ACCESS, MAP_SHARED | MAP_FIXED, fd, 0) == at);
    /* In this order, neighbours are no neighbours in physical memory. */
    for (const char *page = "024135"; *page; page++)
        *(volatile uint8_t *)(DATA + (*page - '0') * PAGE) = 0;
}

/* Not by memcpy, which may use the instructions under test. */
static void shuffle(void)
{
    static uint64_t random;
    for (long i = 0; i < NBYTES / 8; i++) {
        random = random * 6364136223846793005 + 1442695040888963407;
        model.words[i] = ((volatile uint64_t *)DATA)[i] = random ^ random >> 32;
    }
}

static long step_of(const struct rep *rep)
{
    return rep->descends ? -rep->width : rep->width;
}

static void run_model(const struct rep *rep)
{
    for (long n = 0, moved = 0; n < rep->count; n++, moved += step_of(rep)) {
        uint64_t element = rep->copies ? 0 : FILL;
        for (long i = 0; rep->copies && i < rep->width; i++)
            element |= (uint64_t)model.bytes[(rep->from + moved + i) % NBYTES] << 8 * i;
        for (long i = 0; i < rep->width; i++)
            model.bytes[(rep->to + moved + i) % NBYTES] = element >> 8 * i;
    }
}

#define REP(instruction)                                                                           \
    __asm__ volatile("test %3, %3; jz 1f; std; 1: rep " instruction "; cld"                        \
                     : "+D"(to), "+S"(from), "+c"(count)                                           \
                     : "r"(rep->descends), "a"(FILL)                                               \
                     : "memory")
#define REP_OF_WIDTH(nbytes, suffix)                                                               \
    do {                                                                                           \
        if (rep->width == (nbytes) && rep->copies)                                                 \
            REP("movs" suffix " %%gs:(%%rsi), (%%rdi)");                                           \
        else if (rep->width == (nbytes))                                                           \
            REP("stos" suffix);                                                                    \
    } while (0)

static void run_cpu(const struct rep *rep)
{
    uint8_t *to = DATA + rep->to, *from = DATA + rep->from - gs_base;
    long count = rep->count, moved = count * step_of(rep);
    TR_BEGIN("rep");
    REP_OF_WIDTH(1, "b");
    REP_OF_WIDTH(2, "w");
    REP_OF_WIDTH(4, "l");
    REP_OF_WIDTH(8, "q");
    TR_END("rep");
    assert(count == 0 && to == DATA + rep->to + moved);
    assert(from + gs_base == DATA + rep->from + (rep->copies ? moved : 0));
}

static void print_operand(const struct rep *rep, char kind, long offset)
{
    printf("%c %ld %lx x%ld%s\n", kind, rep->width, (long)DATA + offset, rep->count,
           rep->descends ? " down" : "");
}

static void check(const struct rep *rep)
{
    if (rep->copies)
        print_operand(rep, 'r', rep->from);
    print_operand(rep, 'w', rep->to);
    run_cpu(rep);
    run_model(rep);
    for (long i = 0; i < NBYTES / 8; i++)
        assert(((volatile uint64_t *)DATA)[i] == model.words[i]);
}

/* Each operand starts at a page's edge, one element from it, across it, or far from it. */
static void across_pages(struct rep rep)
{
    const long starts[] = { 0, -rep.width, -1, -2 * rep.width - 1, 1000 };
    const long counts[] = { 2, 3, 4, 11, PAGE / rep.width };
    for (int i = 0; i < (rep.copies ? 125 : 25); i++) {
        rep.count = counts[i % 5];
        rep.to = 4 * PAGE + starts[i / 5 % 5];
        rep.from = 2 * PAGE + starts[i / 25];
        shuffle();
        check(&rep);
    }
}

static void from_a_segment(struct rep rep)
{
    gs_base = PAGE + 24;
    assert(syscall(SYS_arch_prctl, ARCH_SET_GS, gs_base) == 0);
    rep.from = 3 * PAGE - 100, rep.to = 4 * PAGE + 100, rep.count = 300;
    shuffle();
    check(&rep);
}

/* Near the source, or as near its end; by the same address, or by the other mapping. */
static void overlapping(struct rep rep)
{
    rep.count = 40;
    for (long distance = -41 * rep.width; rep.copies && distance <= 41 * rep.width; distance++) {
        if (distance < -17 ? distance > -38 * rep.width
                           : distance > 17 && distance < 38 * rep.width)
            continue;
        for (int i = 0; i < 3; i++) {
            rep.from = PAGE + (i == 1 ? -20 * step_of(&rep) : 2000);
            rep.to = rep.from + distance + (i == 2 ? NBYTES : 0);
            shuffle();
            check(&rep);
        }
    }
}

static volatile long nsignals, count_at_fault;

static void on_fault(int number, siginfo_t *info, void *context)
{
    assert(number == SIGSEGV && ((uint8_t *)info->si_addr - DATA) / PAGE == 2);
    nsignals++;
    count_at_fault = ((ucontext_t *)context)->uc_mcontext.gregs[REG_RCX];
    mprotect(DATA + 2 * PAGE, PAGE, ANY_ACCESS);
}

/* `nbefore` elements fit before the page that faults, and the next may straddle its edge. */
static void fault_after(struct rep rep, bool in_source, long nbefore, long straddle)
{
    long edge = rep.descends ? 3 * PAGE - rep.width + straddle : 2 * PAGE - straddle;
    rep.from = rep.to = 5 * PAGE - 2000;
    *(in_source ? &rep.from : &rep.to) = edge - nbefore * step_of(&rep);
    rep.count = 200;
    shuffle();
    mprotect(DATA + 2 * PAGE, PAGE, in_source ? PROT_NONE : PROT_READ);
    if (!in_source) /* puts it in the TLB, for reading */
        assert(*(volatile uint8_t *)(DATA + 2 * PAGE) == model.bytes[2 * PAGE]);
    nsignals = 0;
    check(&rep);
    assert(nsignals == 1 && count_at_fault == rep.count - nbefore);
}

static void into_faults(struct rep rep)
{
    sigaction(SIGSEGV, &(struct sigaction){ .sa_sigaction = on_fault, .sa_flags = SA_SIGINFO }, 0);
    const long nbefore[] = { 0, 1, 2, 77 };
    for (int i = 0; i < (rep.copies ? 16 : 8); i++)
        fault_after(rep, i >= 8, nbefore[i % 4], i & 4 ? rep.width - 1 : 0);
}

static int call_with_zero(const uint8_t *function)
{
    int result = 0;
    __asm__ volatile("call *%1" : "+a"(result) : "r"(function) : "memory");
    return result;
}

/* The REP starts far from a function that has run, and makes a RET of its first instruction. */
static void over_code(struct rep rep)
{
    static const uint8_t increment[] = { 0xff, 0xc0, 0xc3 }; /* inc %eax; ret */
    const long function = 3 * PAGE + 2048;
    rep.count = 2000 / rep.width;
    rep.to = function - 1000 / rep.width * step_of(&rep);
    rep.from = rep.to - 2 * PAGE;
    for (long i = 0; i < NBYTES; i++)
        DATA[i] = model.bytes[i] = (uint8_t)FILL;
    for (size_t i = 0; i < sizeof increment; i++)
        DATA[function + i] = model.bytes[function + i] = increment[i];
    assert(call_with_zero(DATA + function) == 1);
    check(&rep);
    assert(call_with_zero(DATA + function) == 0);
}

static void on_step(int number)
{
    nsignals += number == SIGTRAP;
}

static long traps_in(long count)
{
    uint8_t *to = DATA;
    nsignals = 0;
    __asm__ volatile(
        "pushf; orl $0x100, (%%rsp); popf; rep stosb; pushf; andl $~0x100, (%%rsp); popf"
        : "+D"(to), "+c"(count)
        :
        : "memory");
    return nsignals;
}

/* The least of a few, since an interrupt may fall in one. */
static uint64_t ticks_in(long count)
{
    uint64_t least = UINT64_MAX;
    for (int i = 0; i < 4; i++) {
        uint8_t *to = DATA;
        long left = count;
        uint64_t start = __rdtsc();
        __asm__ volatile("rep stosb" : "+D"(to), "+c"(left) : : "memory");
        uint64_t ticks = __rdtsc() - start;
        least = ticks < least ? ticks : least;
    }
    return least;
}

static const struct {
    const char *name;
    void (*run)(struct rep rep);
} groups[] = {
    { "pages", across_pages }, { "segment", from_a_segment }, { "overlaps", overlapping },
    { "faults", into_faults }, { "code", over_code },
};

int main(int argc, char **argv)
{
    assert(argc == 2);
    map_data();
    signal(SIGTRAP, on_step);
    if (!strcmp(argv[1], "steps"))
        printf("%ld traps, %lu ticks\n", traps_in(110) - traps_in(10),
               ticks_in(9010) - ticks_in(10));
    for (size_t n = 0; n < sizeof groups / sizeof *groups; n++)
        for (int i = 0; i < 16 && !strcmp(argv[1], groups[n].name); i++)
            groups[n].run((struct rep){ .width = 1 << i % 4, .copies = i & 4, .descends = i & 8 });
    return 0;
}
