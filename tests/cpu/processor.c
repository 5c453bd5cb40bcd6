/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Each trial starts with a return from a signal and ends in the next signal. So the kernel loads
 * and saves every register, in 32-bit mode too, and a fault needs no path of its own. */
#include "processor.h"

#include <asm/prctl.h>
#include <cpuid.h>
#include <glib.h>
#include <setjmp.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/syscall.h>

#include "extensions.h"

#define INT3 0xcc
#define XSAVE_HEADER_OFFSET 512
#define RESUME_FLAG 0x10000

enum component { X87, SSE, YMM_HIGH, OPMASK = 5, ZMM_HIGH, ZMM_16_UP, COMPONENT_COUNT };

static const int gregs[16] = { REG_RAX, REG_RCX, REG_RDX, REG_RBX, REG_RSP, REG_RBP,
                               REG_RSI, REG_RDI, REG_R8,  REG_R9,  REG_R10, REG_R11,
                               REG_R12, REG_R13, REG_R14, REG_R15 };

static struct trial *current;
static bool (*next_trial)(struct trial *);
static bool is_running;
static sigjmp_buf finished;
static uint64_t own_fs_base;
static unsigned offsets[COMPONENT_COUNT]; /* in the signal's frame; 0 for what is absent */

/* libc's would use the FS base, which a probe may have changed. */
static void call_arch_prctl(long code, uint64_t argument)
{
    long number = SYS_arch_prctl;
    __asm__ volatile("syscall" : "+a"(number) : "D"(code), "S"(argument) : "rcx", "r11", "memory");
}

#define LOAD_SEGMENT(name, selector) __asm__ volatile("mov %k0, %%" name : : "r"(selector))
#define SAVE_SEGMENT(name, selector) __asm__ volatile("mov %%" name ", %k0" : "=r"(selector))

static void load_segments(const struct state *state)
{
    LOAD_SEGMENT("ds", state->selectors[DS]);
    LOAD_SEGMENT("es", state->selectors[ES]);
    if (!(current->probe->traits & USES_SEGMENTS))
        return;
    call_arch_prctl(ARCH_SET_GS, state->gs_base);
    call_arch_prctl(ARCH_SET_FS, state->fs_base);
}

static void save_segments(struct state *state)
{
    if (!(current->probe->traits & USES_SEGMENTS))
        return;
    SAVE_SEGMENT("ds", state->selectors[DS]);
    SAVE_SEGMENT("es", state->selectors[ES]);
    SAVE_SEGMENT("fs", state->selectors[FS]);
    SAVE_SEGMENT("gs", state->selectors[GS]);
    call_arch_prctl(ARCH_GET_GS, (uintptr_t)&state->gs_base);
    call_arch_prctl(ARCH_GET_FS, (uintptr_t)&state->fs_base);
    call_arch_prctl(ARCH_SET_FS, own_fs_base);
}

static inline void move(bool is_loading, void *in_frame, void *in_state, size_t nbytes)
{
    memcpy(is_loading ? in_frame : in_state, is_loading ? in_state : in_frame, nbytes);
}

G_ALWAYS_INLINE static inline void move_registers(bool is_loading, mcontext_t *context,
                                                  struct state *state)
{
    struct _libc_fpstate *fpu = context->fpregs;
    char *area = (char *)fpu;
    move(is_loading, &context->gregs[REG_RIP], &state->rip, 8);
    move(is_loading, &context->gregs[REG_EFL], &state->flags, 8);
    move(is_loading, &context->gregs[REG_CSGSFS], &state->selectors[CS], 2);
    move(is_loading, (char *)&context->gregs[REG_CSGSFS] + 6, &state->selectors[SS], 2);
    move(is_loading, &fpu->mxcsr, &state->mxcsr, 4);
    move(is_loading, &fpu->cwd, &state->x87_control, 2);
    move(is_loading, &fpu->swd, &state->x87_status, 2);
    move(is_loading, &fpu->ftw, &state->x87_tags, 1);
    for (size_t i = 0; i < 8; i++)
        move(is_loading, &fpu->_st[i], state->x87[i], 10);
    for (size_t i = 0; i < 16; i++) {
        move(is_loading, &context->gregs[gregs[i]], &state->gpr[i], 8);
        move(is_loading, &fpu->_xmm[i], state->vectors[i], 16);
        if (offsets[YMM_HIGH])
            move(is_loading, area + offsets[YMM_HIGH] + 16 * i, state->vectors[i] + 2, 16);
        if (offsets[ZMM_HIGH])
            move(is_loading, area + offsets[ZMM_HIGH] + 32 * i, state->vectors[i] + 4, 32);
    }
    if (offsets[OPMASK]) {
        move(is_loading, area + offsets[OPMASK], state->masks, sizeof state->masks);
        move(is_loading, area + offsets[ZMM_16_UP], state->vectors[16], sizeof state->vectors / 2);
    }
}

static void load(mcontext_t *context)
{
    const struct probe *probe = current->probe;
    uint8_t code[sizeof probe->bytes];
    memset(code, INT3, sizeof code);
    memcpy(code, probe->bytes, probe->length);
    /* A store to code is slow in an emulator. */
    if (memcmp((void *)CODE_START, code, sizeof code) != 0)
        memcpy((void *)CODE_START, code, sizeof code);
    move_registers(true, context, &current->before);
    if (offsets[YMM_HIGH])
        ((uint8_t *)context->fpregs)[XSAVE_HEADER_OFFSET] = offsets[OPMASK] ? 0xe7 : 7;
    load_segments(&current->before);
}

static void save(const siginfo_t *info, mcontext_t *context)
{
    struct state *state = &current->after;
    *state = current->before;
    save_segments(state);
    move_registers(false, context, state);
    state->flags &= ~RESUME_FLAG;
    state->signal = info->si_signo;
    state->trap = context->gregs[REG_TRAPNO];
    if (state->trap == TRAP_PAGE)
        state->fault_page = (uintptr_t)info->si_addr & -PAGE_NBYTES;
    for (unsigned i = 0; !offsets[ZMM_HIGH] && state->trap == TRAP_BREAKPOINT && i < 16; i++)
        if (current->probe->zero_extended >> i & 1)
            memset(state->vectors[i] + 4, 0, 32);
}

static void on_signal(int number, siginfo_t *info, void *ucontext)
{
    (void)number;
    /* POPF may have set AC, NT or ID, which the kernel leaves. */
    __asm__ volatile("lea -128(%%rsp), %%rsp; push $0x202; popf; lea 128(%%rsp), %%rsp" ::
                         : "cc", "memory");
    mcontext_t *context = &((ucontext_t *)ucontext)->uc_mcontext;
    if (is_running)
        save(info, context);
    is_running = next_trial(current);
    if (!is_running)
        siglongjmp(finished, 1);
    load(context);
}

static void find_offsets(void)
{
    unsigned size, flags, unused;
    uint64_t features = features_present();
    for (enum component i = YMM_HIGH; i < COMPONENT_COUNT; i = i == YMM_HIGH ? OPMASK : i + 1)
        if (features & feature_named(i == YMM_HIGH ? "avx" : "avx512f"))
            __cpuid_count(13, i, size, offsets[i], flags, unused);
}

static void catch_signals(void)
{
    static char stack[1 << 18];
    static const int signals[] = { SIGTRAP, SIGSEGV, SIGBUS, SIGILL, SIGFPE };
    struct sigaction action = { .sa_sigaction = on_signal, .sa_flags = SA_SIGINFO | SA_ONSTACK };
    sigfillset(&action.sa_mask);
    sigaltstack(&(stack_t){ .ss_sp = stack, .ss_size = sizeof stack }, NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(signals); i++)
        sigaction(signals[i], &action, NULL);
}

void processor_run(struct trial *trial, bool (*next)(struct trial *trial))
{
    void *code = mmap((void *)CODE_PAGE, PAGE_NBYTES, PROT_READ | PROT_WRITE | PROT_EXEC,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1, 0);
    g_assert(code == (void *)CODE_PAGE);
    memset(code, INT3, PAGE_NBYTES);
    current = trial;
    next_trial = next;
    call_arch_prctl(ARCH_GET_FS, (uintptr_t)&own_fs_base);
    find_offsets();
    catch_signals();
    if (!sigsetjmp(finished, true))
        raise(SIGTRAP);
}
