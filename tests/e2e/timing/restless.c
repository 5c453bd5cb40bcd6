/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Does all that is hard to time while a timer and a second thread keep interrupting. After each
 * part it prints the clock and a hash of where the interruptions came, so one tick's slip shows.
 */
#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/time.h>
#include <ucontext.h>
#include <unistd.h>
#include <x86intrin.h>

#define PAGE 4096UL
#define NPAGES 32
#define INTERVAL_US 47

static volatile unsigned long hash, nalarms, nwakes;
static char *pages;

static void mix(unsigned long value)
{
    hash = hash * 1000003 + value;
}

static void on_signal(int number, siginfo_t *info, void *context)
{
    for (int i = 0; i < NGREG; i++)
        mix(((ucontext_t *)context)->uc_mcontext.gregs[i]);
    mix(__rdtsc());
    if (number == SIGALRM)
        nalarms++;
    else
        mprotect(pages + ((char *)info->si_addr - pages) / PAGE * PAGE, PAGE, PROT_WRITE);
}

static void *keep_waking(void *unused)
{
    for (;; nwakes++) {
        usleep(3 * INTERVAL_US);
        mix(__rdtsc());
    }
    return unused;
}

static void branch(void)
{
    for (unsigned n = 1; n < 600; n++)
        for (unsigned at = n; at > 1; at = at % 2 ? 3 * at + 1 : at / 2)
            mix(at);
}

#define REPEAT(insn, to, from, count)                                                              \
    do {                                                                                           \
        char *di = (to), *si = (from);                                                             \
        unsigned long cx = (count);                                                                \
        __asm__ __volatile__(insn "; cld" : "+D"(di), "+S"(si), "+c"(cx) : "a"(7) : "memory");     \
    } while (0)

static void repeat(void)
{
    const unsigned long half = NPAGES * PAGE / 2;
    for (unsigned long skew = 0; skew < 40; skew += 13) {
        REPEAT("rep stosb", pages + skew, NULL, half);
        REPEAT("rep stosl", pages + skew, NULL, half / 4);
        REPEAT("rep movsb", pages + half, pages + skew, half);
        REPEAT("rep movsl", pages + skew + 1, pages, half / 16);
        REPEAT("std; rep movsb", pages + half, pages + half - skew, 3 * PAGE);
        REPEAT("repe cmpsb", pages, pages, 3 * PAGE);
        REPEAT("repne scasw", pages + half, NULL, 3 * PAGE);
    }
}

static void fault(void)
{
    mprotect(pages, NPAGES * PAGE, PROT_NONE);
    for (unsigned long at = 0; at < NPAGES * PAGE / 2; at += 1000)
        mix(pages[at]++);
    REPEAT("rep stosb", pages + 1, NULL, NPAGES * PAGE - 1);
}

/* One store goes beside the code, and one into an instruction that is about to run. */
static void rewrite(void)
{
    static const unsigned char model[] = {
        0xff, 0x42, 0x40, /* incl 64(%edx) */
        0xfe, 0x42, 0x08, /* incb 8(%edx) */
        0x90,             /* nop */
        0xb0, 0,          /* mov $0, %al */
        0xc3,             /* ret */
    };
    char *code = mmap(NULL, 2 * PAGE, PROT_READ | PROT_WRITE | PROT_EXEC,
                      MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    for (unsigned long pass = 0; pass < 300; pass++) {
        char *start = code + PAGE - 200 + pass, result;
        REPEAT("rep movsb", start, (char *)model, sizeof model);
        for (char call = 1; call <= 3; call++) {
            __asm__ __volatile__("call *%1" : "=a"(result) : "d"(start) : "memory", "cc");
            if (result != call)
                abort();
        }
        REPEAT("rep stosb", code, NULL, pass * 20);
    }
}

/* Linux clears the pages' accessed bits without a flush of the TLB. Returns those set again. */
static long count_referenced_pages(void)
{
    volatile char *area = mmap(NULL, NPAGES * PAGE, PROT_READ | PROT_WRITE,
                               MAP_SHARED | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);
    int clear = open("/proc/self/clear_refs", O_WRONLY);
    for (int pass = 0; pass < 2; pass++) {
        if (write(clear, "1", 1) != 1)
            abort();
        for (int page = 0; page < NPAGES; page += 2)
            mix(area[page * PAGE]);
    }
    FILE *maps = fopen("/proc/self/smaps", "r");
    char line[256];
    for (int found = 0; fgets(line, sizeof line, maps);) {
        found |= strtoul(line, NULL, 16) == (unsigned long)area;
        if (found && strncmp(line, "Referenced:", 11) == 0)
            return strtol(line + 11, NULL, 10) * 1024 / (long)PAGE;
    }
    abort();
}

static void run(const char *name, void (*part)(void))
{
    part();
    printf("%s: clock %llu, hash %lx\n", name, __rdtsc(), hash);
}

int main(void)
{
    printf("referenced %ld\n", count_referenced_pages());
    pages = mmap(NULL, NPAGES * PAGE, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    struct sigaction action = { .sa_sigaction = on_signal, .sa_flags = SA_SIGINFO | SA_RESTART };
    sigaction(SIGALRM, &action, NULL);
    sigaction(SIGSEGV, &action, NULL);
    pthread_t thread;
    pthread_create(&thread, NULL, keep_waking, NULL);
    /* So the other thread runs as soon as it wakes. */
    sched_setscheduler(0, SCHED_IDLE, &(struct sched_param){ 0 });
    sched_yield();
    setitimer(ITIMER_REAL, &(struct itimerval){ { 0, INTERVAL_US }, { 0, INTERVAL_US } }, NULL);

    run("branches", branch);
    run("repeats", repeat);
    run("faults", fault);
    run("rewriting", rewrite);
    printf("alarms %lu\nwakes %lu\n", nalarms, nwakes);
    return 0;
}
