/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A user's own guest, with no init of ours: processes are known only by their page tables. */
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "bochs-instr/machine/guest_memory.h"
#include "common/io.h"
#include "common/text.h"
#include "entry_point.h"
#include "guest_kind.h"

/* Page-table isolation gives user mode the page after the one that the kernel knows. */
#define ISOLATION_BIT 0x1000
#define PAGE_TABLE_ADDRESS_AND_PRESENT 0x000ffffffffff001
#define MAX_THREADS 1024

struct thread {
    struct tr_task *task;
    uint64_t sp, tls_base; /* when it last left user mode */
};

struct space {
    uint64_t cr3;
    struct tr_process *process;
    GArray *threads; /* struct thread */
    unsigned running;
    bool is_target;
    /* A top-level page-table entry that maps its code. Linux clears that when the process ends or
     * calls execve, before the CR3 can be given to another. NULL outside long mode. */
    const uint64_t *sign_of_life;
    uint64_t sign_value;
};

static struct {
    const struct tr_settings *settings;
    struct tr_recorder *recorder;
    int fd;
    struct tr_program program;
    GPtrArray *spaces; /* the living ones that are recorded */
    struct space *current;
    bool saw_space, saw_target;
    int exit_status; /* of the last target */
} guest;

static void free_space(void *pointer)
{
    struct space *space = pointer;
    if (guest.current == space)
        guest.current = NULL;
    g_array_unref(space->threads);
    g_free(space);
}

static char *start(struct tr_settings *settings)
{
    char *problem = tr_settings_check(settings);
    if (problem ||
        (settings->elf_path && (problem = tr_program_open(&guest.program, settings->elf_path))))
        return problem;
    if (settings->elf_path && tr_is_same_file(settings->trace_path, settings->elf_path))
        return g_strdup("trace= and elf= name the same file");
    guest.fd = open(settings->trace_path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
    if (guest.fd < 0)
        return g_strdup_printf("trace=%s: %s", settings->trace_path, g_strerror(errno));
    guest.settings = settings;
    guest.spaces = g_ptr_array_new_with_free_func(free_space);
    guest.exit_status = -1;
    guest.recorder = tr_recording_start(guest.fd, settings);
    return NULL;
}

static void warn(const char *text)
{
    tr_say("%s", text);
    tr_recorder_fact(guest.recorder, "warning", text);
}

static void forget_dead_spaces(void)
{
    for (unsigned i = guest.spaces->len; i--;) {
        const struct space *space = guest.spaces->pdata[i];
        if (space->sign_of_life &&
            (*space->sign_of_life & PAGE_TABLE_ADDRESS_AND_PRESENT) != space->sign_value)
            g_ptr_array_remove_index_fast(guest.spaces, i);
    }
}

static bool target_is_alive(void)
{
    for (unsigned i = 0; i < guest.spaces->len; i++)
        if (((const struct space *)guest.spaces->pdata[i])->is_target)
            return true;
    return false;
}

static void end(bool powered_off)
{
    bool reached_limit = !tr_recording_drained();
    bool target_ended = guest.saw_target && !target_is_alive();
    if (guest.settings->elf_path && !guest.saw_target)
        warn("the program of elf= never started in the guest");
    else if (!guest.saw_space)
        warn(guest.settings->cr3_choice == TR_CR3_ALL ? "no user code ran"
                                                      : "no user code ran with the CR3 of cr3=");
    if (target_ended && guest.exit_status < 0)
        warn("the program was killed, or called execve, which is not followed in this guest");

    bool follows_target = guest.settings->cr3_choice <= TR_CR3_AUTO;
    struct tr_ending ending = { !reached_limit && (follows_target ? target_ended : powered_off),
                                target_ended ? guest.exit_status : -1, 0 };
    const char *cause = reached_limit ? "the instruction limit was reached" : "Bochs was stopped";
    char *failure = tr_recording_finish(ending, ending.complete ? NULL : cause);
    if (failure || close(guest.fd) != 0) {
        tr_say("cannot write %s: %s", guest.settings->trace_path,
               failure ? failure : g_strerror(errno));
        exit(EXIT_FAILURE);
    }
}

static bool cr3_is_chosen(uint64_t cr3)
{
    uint64_t chosen = guest.settings->cr3 & ~(uint64_t)(TR_PAGE_NBYTES - 1) & INT64_MAX;
    if (guest.settings->cr3_choice != TR_CR3_VALUE)
        return guest.settings->cr3_choice == TR_CR3_ALL;
    return cr3 == chosen || cr3 == (chosen | ISOLATION_BIT);
}

static void map_program(struct tr_process *process, uint64_t bias)
{
    const struct tr_binary *binary = guest.program.binary;
    for (unsigned i = 0; i < binary->segments->len; i++) {
        const struct tr_segment *segment = &g_array_index(binary->segments, struct tr_segment, i);
        if (segment->executable && segment->file_nbytes)
            tr_recorder_map(guest.recorder, process, segment->address + bias, segment->file_nbytes,
                            binary, segment->offset);
    }
}

/* `vaddr` is code that it runs: for a target, its entry point. */
static struct space *add_space(const struct tr_cpu_state *cpu, uint64_t vaddr, bool is_target)
{
    if (!tr_recording_drained())
        return NULL;
    struct space *space = g_new0(struct space, 1);
    space->cr3 = cpu->cr3;
    space->is_target = is_target;
    space->threads = g_array_new(FALSE, FALSE, sizeof(struct thread));
    space->process = tr_recorder_process(guest.recorder, 0, NULL, is_target);
    if (cpu->top_shift) {
        uint64_t entry_paddr = cpu->cr3 + (vaddr >> cpu->top_shift) % 512 * sizeof(uint64_t);
        space->sign_of_life = (const uint64_t *)tr_guest_physical(entry_paddr, sizeof(uint64_t));
    }
    if (space->sign_of_life)
        space->sign_value = *space->sign_of_life & PAGE_TABLE_ADDRESS_AND_PRESENT;
    if (is_target) {
        map_program(space->process, vaddr - guest.program.binary->entry);
        guest.saw_target = true;
        guest.exit_status = -1;
    }
    tr_recorder_image(guest.recorder, space->process, cpu->cr3);
    g_ptr_array_add(guest.spaces, space);
    guest.saw_space = true;
    return space;
}

static struct space *find_space(uint64_t cr3)
{
    for (unsigned i = 0; i < guest.spaces->len; i++)
        if (((struct space *)guest.spaces->pdata[i])->cr3 == cr3)
            return guest.spaces->pdata[i];
    return NULL;
}

/* The thread that left from this stack; or, for a signal, the one with this thread-local storage.
 */
static unsigned guess_thread(const struct space *space, const struct tr_cpu_state *cpu)
{
    unsigned guess = MIN(space->threads->len, MAX_THREADS - 1);
    for (unsigned i = 0; i < space->threads->len; i++) {
        const struct thread *thread = &g_array_index(space->threads, struct thread, i);
        if (thread->sp == cpu->sp)
            return i;
        if (thread->tls_base == cpu->tls_base)
            guess = i;
    }
    return guess;
}

static struct tr_task *run_in(struct space *space, const struct tr_cpu_state *cpu)
{
    guest.current = NULL;
    if (!space)
        return NULL;
    space->running = guess_thread(space, cpu);
    if (space->running == space->threads->len) {
        if (!tr_recording_drained())
            return NULL;
        struct thread thread = { tr_recorder_task(guest.recorder, space->process, 0), 0, 0 };
        g_array_append_val(space->threads, thread);
    }
    struct thread *thread = &g_array_index(space->threads, struct thread, space->running);
    thread->tls_base = cpu->tls_base;
    guest.current = space;
    return thread->task;
}

static struct tr_task *enter_user(void)
{
    if (tr_recorder_has_stopped(guest.recorder))
        tr_emulator_request_stop();
    forget_dead_spaces();
    struct tr_cpu_state cpu = tr_emulator_cpu();
    struct space *space = find_space(cpu.cr3);
    /* A new process first faults its code in, and runs nothing until it comes back. */
    uint64_t paddr;
    if (!space && cr3_is_chosen(cpu.cr3) && tr_emulator_translate(cpu.ip, &paddr))
        space = add_space(&cpu, cpu.ip,
                          guest.program.binary && tr_program_starts_at(&guest.program, cpu.ip));
    return run_in(space, &cpu);
}

static void leave_user(bool is_system_call, uint64_t sp)
{
    enum { EXIT_64 = 60, EXIT_GROUP_64 = 231, EXIT_32 = 1, EXIT_GROUP_32 = 252 };
    struct space *space = guest.current;
    if (!space)
        return;
    g_array_index(space->threads, struct thread, space->running).sp = sp;
    if (!is_system_call || !space->is_target)
        return;
    struct tr_cpu_state cpu = tr_emulator_cpu();
    uint32_t number = cpu.ax;
    if (guest.program.binary->bits == 64 && (number == EXIT_64 || number == EXIT_GROUP_64))
        guest.exit_status = (uint8_t)cpu.di;
    if (guest.program.binary->bits == 32 && (number == EXIT_32 || number == EXIT_GROUP_32))
        guest.exit_status = (uint8_t)cpu.bx;
}

static bool wants_watch(const struct tr_piece *piece)
{
    return guest.program.binary && tr_program_may_start_with(&guest.program, piece);
}

static struct tr_task *watched_piece(uint64_t vaddr)
{
    struct tr_cpu_state cpu = tr_emulator_cpu();
    struct space *space = guest.current;
    bool may_lock = guest.settings->cr3_choice <= TR_CR3_AUTO || cr3_is_chosen(cpu.cr3);
    if (may_lock && !(space && space->is_target) && tr_program_starts_at(&guest.program, vaddr)) {
        g_ptr_array_remove_fast(guest.spaces, space);
        return run_in(add_space(&cpu, vaddr, true), &cpu);
    }
    return space ? g_array_index(space->threads, struct thread, space->running).task : NULL;
}

static void reset(void)
{
    g_ptr_array_set_size(guest.spaces, 0);
}

const struct tr_guest_kind tr_own_guest = {
    .start = start,
    .end = end,
    .enter_user = enter_user,
    .leave_user = leave_user,
    .wants_watch = wants_watch,
    .watched_piece = watched_piece,
    .cr3_written = forget_dead_spaces,
    .reset = reset,
};
