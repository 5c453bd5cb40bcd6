/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Inlined functions that are all assembly, so that their counts do not depend on the compiler. */
#include <pthread.h>
#include <signal.h>
#include <time.h>
#include <trmark.h>
#include <unistd.h>

#define INLINED static inline __attribute__((always_inline))
#define HOLDER static __attribute__((noinline))
/* NOLINTBEGIN(bugprone-macro-parentheses): the text must be a bare literal */
#define ASM(text)                                                                                  \
    __asm__ volatile(text ::                                                                       \
                         : "rax", "rcx", "rdx", "rsi", "rdi", "r8", "r9", "r10", "r11", "cc",      \
                           "memory")
/* NOLINTEND(bugprone-macro-parentheses) */
/* 2n + 1 instructions */
#define BURN(n) ASM("mov $" #n ", %%ecx\n1: dec %%ecx\njnz 1b")
/* Keeps a holder's own entry and exit away from its copies. */
#define FENCE() ASM("nop")

int depth = 4, height = 10, pid;
const struct timespec moment = { 0, 1000000 };

/* 102 and 5 instructions */
__asm__(".text\n.type leaf, @function\nleaf: mov $50, %ecx\n1: dec %ecx\njnz 1b\nret\n"
        ".size leaf, . - leaf\n"
        ".type nap, @function\nnap: lea moment(%rip), %rdi\nxor %esi, %esi\nmov $35, %eax\n"
        "syscall\nret\n.size nap, . - nap");

/* 22, and 124 with its callee */
INLINED void inner(void)
{
    BURN(10);
    ASM("call leaf");
}

/* 201, and 449 with its callees */
INLINED void outer(void)
{
    BURN(100);
    inner();
    inner();
}

HOLDER void nest(void)
{
    FENCE();
    outer();
    inner();
    FENCE();
}

/* 2,001, and a return in its own code */
INLINED void partly(void)
{
    BURN(1000);
}

/* 3, or 2 at the bottom */
INLINED void descend(void)
{
    ASM("decl depth(%%rip)\njz 1f\ncall recurse\n1:");
}

HOLDER __attribute__((used)) void recurse(void)
{
    FENCE();
    descend();
    FENCE();
}

/* 5, or 3 in a leaf of the tree */
INLINED void split(void)
{
    ASM("decl height(%%rip)\njz 1f\ncall branch\ncall branch\n1: incl height(%%rip)");
}

HOLDER __attribute__((used)) void branch(void)
{
    FENCE();
    split();
    FENCE();
}

INLINED void library(void)
{
    ASM("call getppid@PLT");
}

/* 1, and 6 with its callee, in which the other thread runs */
INLINED void take_turn(void)
{
    ASM("call nap");
}

HOLDER void *take_turns(void *result)
{
    for (int i = 0; i < 50; i++) {
        FENCE();
        take_turn();
        FENCE();
    }
    return result;
}

/* 4, without the handler of the SIGUSR1 that it sends */
INLINED void interrupt(void)
{
    ASM("mov pid(%%rip), %%edi\nmov $10, %%esi\nmov $62, %%eax\nsyscall");
}

HOLDER void handle(int number __attribute__((unused)))
{
    BURN(500);
}

INLINED void announce(void)
{
    TR_EVENT("inside");
}

int main(void)
{
    void (*volatile call)(void) = partly;
    pid = getpid();
    signal(SIGUSR1, handle);
    for (int i = 0; i < 3; i++)
        nest();
    FENCE();
    partly();
    library();
    interrupt();
    /* Passes of unequal length, so that each mark also comes last in a path. */
    for (volatile int i = 0; i < 40; i++) {
        announce();
        TR_EVENT("outside");
        if (i % 3)
            FENCE();
    }
    call();
    recurse();
    branch();
    pthread_t thread;
    pthread_create(&thread, NULL, take_turns, NULL);
    take_turns(NULL);
    return pthread_join(thread, NULL);
}
