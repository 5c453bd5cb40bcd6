/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A pass starts with a return from a signal and ends in another signal, so the kernel loads and
 * saves every register. A faulting instruction is noted and passed over. */
#include "passes.h"

#include <glib.h>
#include <setjmp.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>
#include <x86intrin.h>

#include "arena.h"
#include "frame.h"
#include "journal.h"
#include "tests/cpu/random.h"

#define NPASSES 8
#define LONG_PASS 2 /* it makes the code hot, for the passes that follow */
#define LONG_NROUNDS 120
#define MAX_EVENTS 12     /* in a pass */
#define PATIENCE_US 3000L /* for a program, which may have made itself an endless loop */

static const struct program *program;
static uint64_t seed, started_at;
static unsigned nsignals;
static sigjmp_buf finished;
static bool is_child;
static struct {
    unsigned number, nevents, nalarms_left, nsteps;
} pass;

static void set_alarm(void)
{
    long us = pass.nalarms_left ? 2 + (long)random_below(&seed, 5) : PATIENCE_US;
    setitimer(ITIMER_REAL, &(struct itimerval){ .it_value.tv_usec = us }, NULL);
}

/* The child runs the pass on other code at the same address, and then the parent runs it. */
static void run_in_child_first(void)
{
    is_child = syscall(SYS_fork) == 0;
    if (is_child)
        arena_swap_code(program, &seed);
    else
        syscall(SYS_wait4, -1, NULL, 0, NULL);
    started_at = __rdtsc();
    set_alarm();
}

static void start_pass(mcontext_t *context)
{
    static const uint64_t detours[] = {
        HIGH_ARENA - LOW_ARENA, HIGH_ARENA - LOW_ARENA,
        AT_CODE_ALIAS,          1 << 20,
        UINT64_C(1) << 47,      UINT64_C(0xffff) << 48 | UINT64_C(1) << 47
    };
    bool is_late = pass.number > LONG_PASS;
    if (is_late && one_in(&seed, 400))
        run_in_child_first();
    arena_fill(program, &seed);
    if (is_late && one_in(&seed, 8))
        arena_disturb(program, &seed);
    *IN_ARENA(uint64_t, AT_DETOUR) = is_late && one_in(&seed, 6) ? RANDOM_OF(&seed, detours) : 0;
    pass.nevents = pass.nsteps = 0;
    pass.nalarms_left = is_late && one_in(&seed, 30) ? 4 : 0;
    *IN_ARENA(uint64_t, AT_COUNTER) = pass.nalarms_left          ? 1 + 50000U / program->nbytes
                                      : pass.number == LONG_PASS ? LONG_NROUNDS
                                                                 : 1 + random_below(&seed, 3);
    frame_fill(context, program, is_late && one_in(&seed, 5), &seed);
    journal_event(pass.number, 0);
    frame_note(context);
    if (pass.nalarms_left || pass.number == 0)
        set_alarm();
}

/* The length of the program's instruction at an address, or 0. */
static unsigned length_at(uint64_t vaddr)
{
    uint64_t at = vaddr - (vaddr >= HIGH_ARENA ? HIGH_ARENA : LOW_ARENA) - program->start;
    return at < program->nbytes && program->code[at] != INT3 ? program->lengths[at] : 0;
}

/* Returns whether the pass goes on. */
static bool recover(int number, greg_t *gregs)
{
    enum { TRAP_STEP = 1, TRAP_OVERFLOW = 4, TRAP_ALIGNMENT = 17 };
    if (number == SIGALRM) {
        pass.nalarms_left -= pass.nalarms_left > 0;
        set_alarm();
        return true;
    }
    greg_t trap = gregs[REG_TRAPNO];
    if (trap == TRAP_PAGE && arena_heal())
        return true;
    if (trap == TRAP_STEP || trap == TRAP_ALIGNMENT) {
        if (trap == TRAP_ALIGNMENT || ++pass.nsteps % 3 == 0)
            gregs[REG_EFL] &= ~(TRAP_FLAG | ALIGNMENT_FLAG);
        return true;
    }
    unsigned length = length_at(gregs[REG_RIP]);
    if (!length || trap == TRAP_BREAKPOINT || trap == TRAP_OVERFLOW)
        return length;
    /* What faults in most rounds would keep the rest from growing hot. */
    if (pass.number == LONG_PASS)
        memset(IN_ARENA(uint8_t, AT_CODE_ALIAS + gregs[REG_RIP] % CODE_NBYTES), NOP, length);
    gregs[REG_RIP] += length;
    return true;
}

static void on_signal(int number, siginfo_t *info, void *ucontext)
{
    /* The kernel leaves AC and NT as the program set them. */
    __asm__ volatile("lea -128(%%rsp), %%rsp; push $0x202; popf; lea 128(%%rsp), %%rsp" ::
                         : "cc", "memory");
    mcontext_t *context = &((ucontext_t *)ucontext)->uc_mcontext;
    if (number == SIGUSR1) {
        start_pass(context);
        return;
    }
    nsignals++;
    journal_event(pass.number, ++pass.nevents);
    uint64_t cause[] = { number, info->si_code, (uintptr_t)info->si_addr };
    journal_note("signal", cause, sizeof cause, sizeof cause);
    frame_note(context);
    bool is_overdue = number == SIGALRM && __rdtsc() - started_at >= PATIENCE_US * 1000;
    if (!is_overdue && pass.nevents < MAX_EVENTS && recover(number, context->gregs))
        return;
    arena_heal();
    bool is_last = is_overdue || ++pass.number == NPASSES;
    arena_note(is_last);
    if (is_child)
        _exit(0);
    if (is_last) {
        frame_restore_libc();
        siglongjmp(finished, 1);
    }
    start_pass(context);
}

static const int signals[] = { SIGUSR1, SIGALRM, SIGTRAP, SIGSEGV, SIGBUS, SIGILL, SIGFPE };

static void catch_signal(int number)
{
    struct sigaction action = { .sa_sigaction = on_signal, .sa_flags = SA_SIGINFO | SA_ONSTACK };
    sigfillset(&action.sa_mask);
    sigaction(number, &action, NULL);
}

void passes_prepare(void)
{
    static char stack[1 << 16];
    sigaltstack(&(stack_t){ .ss_sp = stack, .ss_size = sizeof stack }, NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(signals); i++)
        catch_signal(signals[i]);
}

unsigned passes_run(const struct program *given)
{
    program = given;
    seed = program->seed;
    nsignals = pass.number = 0;
    arena_load(program);
    started_at = __rdtsc();
    sigset_t none;
    sigemptyset(&none);
    if (!sigsetjmp(finished, false)) {
        catch_signal(SIGALRM);
        sigprocmask(SIG_SETMASK, &none, NULL);
        raise(SIGUSR1);
    }
    /* That also drops one that is pending. */
    setitimer(ITIMER_REAL, &(struct itimerval){ 0 }, NULL);
    signal(SIGALRM, SIG_IGN);
    return nsignals;
}
