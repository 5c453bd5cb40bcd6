/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Prints how many ticks each piece of code takes beyond its shorter twin. */
#include <signal.h>
#include <stdio.h>
#include <ucontext.h>

#define UD2_NBYTES 2

static char bytes[100000];

/* The least of several tries is one that no interrupt came into. */
#define TICKS(code, count)                                                                         \
    ({                                                                                             \
        unsigned least = ~0U;                                                                      \
        for (int tries = 0; tries < 5; tries++) {                                                  \
            unsigned ticks;                                                                        \
            char *di = bytes, *si = bytes;                                                         \
            unsigned long cx = (count);                                                            \
            __asm__ __volatile__("rdtsc; mov %%eax, %%ebx; " code "; rdtsc; sub %%ebx, %%eax"      \
                                 : "=&a"(ticks), "+D"(di), "+S"(si), "+c"(cx)                      \
                                 :                                                                 \
                                 : "rbx", "rdx", "memory");                                        \
            least = ticks < least ? ticks : least;                                                 \
        }                                                                                          \
        least;                                                                                     \
    })

static void skip_ud2(int number, siginfo_t *info, void *context)
{
    ((ucontext_t *)context)->uc_mcontext.gregs[REG_RIP] += UD2_NBYTES;
    (void)number, (void)info;
}

int main(void)
{
    sigaction(SIGILL, &(struct sigaction){ .sa_sigaction = skip_ud2, .sa_flags = SA_SIGINFO },
              NULL);
    unsigned nothing = TICKS("", 0);
    printf("100 nops: %u\n", TICKS(".fill 100, 1, 0x90", 0) - nothing);
    printf("an empty REP: %u\n", TICKS("rep stosb", 0) - nothing);
    printf("100000 stores: %u\n", TICKS("rep stosb", sizeof bytes) - nothing);
    printf("1000 comparisons: %u\n", TICKS("repe cmpsb", 1000) - nothing);
    printf("20 nops before a fault: %u\n", TICKS(".fill 20, 1, 0x90; ud2", 0) - TICKS("ud2", 0));
    return 0;
}
