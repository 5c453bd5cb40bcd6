/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Each way to switch stacks with the C library, with calls that must land on the right one. Build
 * at -O0. */
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdlib.h>
#include <ucontext.h>

#include "burn.h"

#define STACK_NBYTES 65536
#define NCROWD 300

static ucontext_t home, contexts[NCROWD];
static char stacks[NCROWD][STACK_NBYTES];
static int running;
static jmp_buf landing, home_landing;
static sigjmp_buf signal_landing;

static void prepare(int task, void (*body)(void), char *stack)
{
    getcontext(&contexts[task]);
    contexts[task].uc_stack = (stack_t){ .ss_sp = stack, .ss_size = STACK_NBYTES };
    contexts[task].uc_link = &home;
    makecontext(&contexts[task], body, 0);
}

static void resume(int task)
{
    running = task;
    swapcontext(&home, &contexts[task]);
}

static void yield(void)
{
    swapcontext(&contexts[running], &home);
}

static void on_signal(void (*handler)(int), int flags)
{
    sigaction(SIGUSR1, &(struct sigaction){ .sa_handler = handler, .sa_flags = flags }, NULL);
}

KEEP static void step(void)
{
    burn();
    yield();
    burn();
}

KEEP static void ping(void)
{
    for (int i = 0; i < 5; i++)
        step();
}

KEEP static void pong(void)
{
    for (int i = 0; i < 3; i++)
        step();
}

KEEP static void alternates(void)
{
    prepare(0, ping, stacks[0]);
    prepare(1, pong, stacks[1]);
    for (int i = 0; i < 6; i++) {
        resume(0);
        if (i < 4)
            resume(1);
        burn();
    }
}

KEEP static void abandoned(void)
{
    step();
}

KEEP static void heir(void)
{
    step();
}

KEEP static void reuses(void)
{
    for (int i = 0; i < 2; i++) {
        prepare(0, abandoned, stacks[0]);
        resume(0);
        prepare(0, heir, stacks[0]);
        resume(0);
        resume(0);
    }
    burn();
}

KEEP static void lodger(void)
{
    step();
}

KEEP static void lends_frame(void)
{
    char local[2][STACK_NBYTES];
    for (int i = 0; i < 2; i++)
        prepare(i, lodger, local[i]);
    for (int i = 0; i < 4; i++) {
        resume(i % 2);
        burn();
    }
}

KEEP static void even(void)
{
    step();
}

KEEP static void odd(void)
{
    step();
    step();
}

KEEP static void crowds(void)
{
    for (int i = 0; i < NCROWD; i++)
        prepare(i, i % 2 ? odd : even, stacks[i]);
    for (int i = 0; i < 2 * NCROWD; i++)
        resume(i * 7 % NCROWD);
    for (int i = 1; i < NCROWD; i += 2)
        resume(i);
}

KEEP static void migrant(void)
{
    step();
    step();
}

KEEP static void *host(void *unused)
{
    resume(0);
    burn();
    return unused;
}

KEEP static void migrates(void)
{
    pthread_t thread;
    prepare(0, migrant, stacks[0]);
    resume(0);
    pthread_create(&thread, NULL, host, NULL);
    pthread_join(thread, NULL);
    resume(0);
    burn();
}

/* As QEMU's coroutines do: swapcontext to start, and longjmp from then on. */
KEEP static void leaper(void)
{
    for (;;) {
        burn();
        if (!_setjmp(landing))
            _longjmp(home_landing, 1);
    }
}

KEEP static void leaps(void)
{
    prepare(0, leaper, stacks[0]);
    if (!_setjmp(home_landing))
        resume(0);
    for (volatile int i = 0; i < 3; i++) {
        if (!_setjmp(home_landing))
            _longjmp(landing, 1);
        burn();
    }
}

KEEP static void preempter(int number)
{
    (void)number;
    step();
}

KEEP static void preempted(void)
{
    raise(SIGUSR1);
    burn();
}

KEEP static void preempts(void)
{
    on_signal(preempter, 0);
    prepare(0, preempted, stacks[0]);
    resume(0);
    burn();
    resume(0);
}

KEEP static void returning_handler(int number)
{
    (void)number;
    burn();
}

KEEP static void jumping_handler(int number)
{
    burn();
    siglongjmp(signal_landing, number);
}

KEEP static void signalled(void)
{
    on_signal(returning_handler, SA_ONSTACK);
    raise(SIGUSR1);
    burn();
    on_signal(jumping_handler, SA_ONSTACK);
    if (!sigsetjmp(signal_landing, 1))
        raise(SIGUSR1);
    burn();
}

/* The handlers' stack lies below the interrupted one, then within it, then above it. */
KEEP static void alternate_stacks(void)
{
    char local[STACK_NBYTES];
    sigaltstack(&(stack_t){ .ss_sp = stacks[1], .ss_size = STACK_NBYTES }, NULL);
    signalled();
    sigaltstack(&(stack_t){ .ss_sp = local, .ss_size = STACK_NBYTES }, NULL);
    signalled();
    prepare(0, signalled, stacks[0]);
    resume(0);
    burn();
}

int main(void)
{
    alternates();
    reuses();
    lends_frame();
    crowds();
    migrates();
    leaps();
    preempts();
    alternate_stacks();
}
