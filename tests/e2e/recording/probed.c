/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* For probes. The tests find lines by the comments on them. */
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <time.h>
#include <trmark.h>
#include <unistd.h>

#ifdef __clang__
#define KEPT __attribute__((noinline))
#else
#define KEPT __attribute__((noipa))
#endif

volatile int sink;
static char *page;
static sigjmp_buf escape;

KEPT int add(int a, int b, int c)
{
    return a + b + c;
}

KEPT int fib(int n)
{
    return n < 2 ? n : add(fib(n - 1), fib(n - 2), 0);
}

KEPT void unused(void)
{
    sink = 0;
}

static inline __attribute__((always_inline)) void bump(int by)
{
    sink += by; /* in bump */
}

KEPT void count(int n)
{
#pragma GCC unroll 4
    for (int i = 0; i < n; i++) {
        sink--; /* in the loop */
        bump(i);
    }
    /* no code */
    bump(n);
}

KEPT void fill(char *at, size_t nbytes)
{
    __asm__ volatile("filling: rep stosb" : "+D"(at), "+c"(nbytes) : "a"(0) : "memory");
}

KEPT void poke(char *at)
{
    __asm__ volatile("poking: movb $1, (%0)" : : "a"(at) : "memory");
}

static void mend(int number)
{
    /* NOLINTNEXTLINE(bugprone-signal-handler): the signal is the program's own fault */
    mprotect(page, number, PROT_READ | PROT_WRITE);
}

static void give_up(int number)
{
    siglongjmp(escape, number);
}

static void *in_thread(void *nothing)
{
    add(7, 8, 9);
    return nothing;
}

static void fault(void)
{
    page = mmap((void *)0x10000000, 1 << 20, PROT_READ | PROT_WRITE,
                MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0);
    fill(page, 1 << 20);
    signal(SIGSEGV, mend);
    mprotect(page, 1, PROT_NONE);
    poke(page);
    signal(SIGSEGV, give_up);
    for (volatile int i = 0; i < 2; i++)
        if (!sigsetjmp(escape, 1))
            poke((char *)1);
    signal(SIGSEGV, SIG_DFL);
    poke((char *)2);
}

static int use_libc(const char *word)
{
    void *(*volatile copiers[])(void *, const void *, size_t) = { memmove, memcpy };
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    copiers[0](&now, word, 2);
    copiers[1](&now, word, 3);
    return !strchr(word, 'b');
}

int main(int argc, char **argv)
{
    pthread_t thread;
    if (argc > 1 && strcmp(argv[1], "fault") == 0)
        fault();
    if (argc > 1 && strcmp(argv[1], "libc") == 0)
        return use_libc(argv[1]);
    add(1, -2, 3);
    TR_BEGIN("work");
    sink = fib(15);
    TR_END("work");
    count(1001);
    pthread_create(&thread, NULL, in_thread, NULL);
    pthread_join(thread, NULL);
    if (argc > 1 && fork() == 0)
        _exit(add(4, 5, 6));
    wait(NULL);
    return getpgid(-12345) != -1;
}
