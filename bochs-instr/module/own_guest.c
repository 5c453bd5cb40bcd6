/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A user's own guest, with no init of ours: processes are known only by their page tables. */
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <unistd.h>

#include "bochs-instr/machine/guest_memory.h"
#include "common/io.h"
#include "common/text.h"
#include "entry_point.h"
#include "guest_kind.h"
#include "own_kernel.h"

/* Page-table isolation gives user mode the page after the one that the kernel knows. */
#define ISOLATION_BIT 0x1000
#define PAGE_TABLE_ADDRESS_AND_PRESENT 0x000ffffffffff001
#define MAX_THREADS 1024

struct thread {
    struct tb_task *task;
    uint64_t sp, tls_base; /* when it last left user mode */
};

struct process {
    uint64_t cr3;
    struct tb_process *recorded;
    GArray *threads; /* struct thread */
    unsigned running;
    bool is_target;
    /* A top-level page-table entry that maps its code. Linux clears that when the process ends or
     * calls execve, before the CR3 can be given to another. NULL outside long mode. */
    const uint64_t *sign_of_life;
    uint64_t sign_value;
};

static struct {
    const struct tb_settings *settings;
    struct tb_recorder *recorder;
    int fd;
    struct tb_program program;
    GPtrArray *processes; /* the living ones that are recorded */
    struct process *current;
    bool saw_process, saw_target;
    int exit_status; /* of the last target */
} guest;

static void free_process(void *pointer)
{
    struct process *process = pointer;
    if (guest.current == process)
        guest.current = NULL;
    g_array_unref(process->threads);
    g_free(process);
}

/* As bochs.id has it, which spares trrecord's runs the work. */
static void name_emulator(void)
{
    g_autoptr(GMappedFile) self =
        g_mapped_file_new((const char *)getauxval(AT_EXECFN), false, NULL);
    g_autoptr(GBytes) bytes = self ? g_mapped_file_get_bytes(self) : NULL;
    g_autofree char *hash = bytes ? g_compute_checksum_for_bytes(G_CHECKSUM_SHA256, bytes) : NULL;
    if (hash)
        tb_recorder_metadata(guest.recorder, "emulator", hash);
}

static char *start(struct tb_settings *settings)
{
    char *problem = tb_settings_check(settings);
    if (problem ||
        (settings->elf_path && (problem = tb_program_open(&guest.program, settings->elf_path))))
        return problem;
    if (settings->elf_path && tr_is_same_file(settings->trace_path, settings->elf_path))
        return g_strdup("trace= and elf= name the same file");
    guest.fd = open(settings->trace_path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
    if (guest.fd < 0)
        return g_strdup_printf("trace=%s: %s", settings->trace_path, g_strerror(errno));
    guest.settings = settings;
    guest.processes = g_ptr_array_new_with_free_func(free_process);
    guest.exit_status = -1;
    if (settings->cr3_choice == TB_CR3_UNSET && !settings->elf_path)
        settings->cr3_choice = TB_CR3_ALL;
    bool has_ranges = settings->ranges->len;
    guest.recorder = tb_recording_start(guest.fd, settings);
    name_emulator();
    if (settings->kernel)
        tb_own_kernel_start(&guest.program, has_ranges);
    return NULL;
}

static void warn(const char *text)
{
    tr_say("%s", text);
    tb_recorder_metadata(guest.recorder, "warning", text);
}

static void forget_dead_processes(void)
{
    for (unsigned i = guest.processes->len; i--;) {
        const struct process *process = guest.processes->pdata[i];
        if (process->sign_of_life &&
            (*process->sign_of_life & PAGE_TABLE_ADDRESS_AND_PRESENT) != process->sign_value)
            g_ptr_array_remove_index_fast(guest.processes, i);
    }
}

static bool target_is_alive(void)
{
    for (unsigned i = 0; i < guest.processes->len; i++)
        if (((const struct process *)guest.processes->pdata[i])->is_target)
            return true;
    return false;
}

static void end(bool powered_off)
{
    bool reached_limit = !tb_recording_drained();
    bool target_ended = guest.saw_target && !target_is_alive();
    if (guest.settings->elf_path && !guest.saw_target && !tb_own_kernel_is_target())
        warn("the program of elf= never started in the guest");
    else if (!guest.saw_process &&
             (!guest.settings->kernel || guest.settings->cr3_choice == TB_CR3_VALUE))
        warn(guest.settings->cr3_choice == TB_CR3_ALL ? "no user code ran"
                                                      : "no user code ran with the CR3 of cr3=");
    if (target_ended && guest.exit_status < 0)
        warn("the program was killed, or called execve, which is not followed in this guest");

    bool follows_target = guest.settings->cr3_choice <= TB_CR3_AUTO && !tb_own_kernel_is_target();
    struct tr_ending ending = { !reached_limit && (follows_target ? target_ended : powered_off),
                                target_ended ? guest.exit_status : -1, 0 };
    const char *cause = reached_limit ? "the instruction limit was reached" : "Bochs was stopped";
    char *failure = tb_recording_finish(ending, ending.complete ? NULL : cause);
    if (failure || close(guest.fd) != 0) {
        tr_say("cannot write %s: %s", guest.settings->trace_path,
               failure ? failure : g_strerror(errno));
        exit(EXIT_FAILURE);
    }
}

static bool cr3_is_chosen(uint64_t cr3)
{
    uint64_t chosen = guest.settings->cr3 & ~(uint64_t)(TB_PAGE_NBYTES - 1) & INT64_MAX;
    if (guest.settings->cr3_choice != TB_CR3_VALUE)
        return guest.settings->cr3_choice == TB_CR3_ALL;
    return cr3 == chosen || cr3 == (chosen | ISOLATION_BIT);
}

/* `vaddr` is code that it runs: for a target, its entry point. */
static struct process *add_process(const struct tb_cpu_state *cpu, uint64_t vaddr, bool is_target)
{
    if (!tb_recording_drained())
        return NULL;
    struct process *process = g_new0(struct process, 1);
    process->cr3 = cpu->cr3;
    process->is_target = is_target;
    process->threads = g_array_new(FALSE, FALSE, sizeof(struct thread));
    process->recorded = tb_recorder_process(guest.recorder, 0, NULL, is_target);
    if (cpu->top_shift) {
        uint64_t entry_paddr = cpu->cr3 + (vaddr >> cpu->top_shift) % 512 * sizeof(uint64_t);
        process->sign_of_life = (const uint64_t *)tb_guest_physical(entry_paddr, sizeof(uint64_t));
    }
    if (process->sign_of_life)
        process->sign_value = *process->sign_of_life & PAGE_TABLE_ADDRESS_AND_PRESENT;
    if (is_target) {
        tb_program_map(&guest.program, guest.recorder, process->recorded, vaddr);
        guest.saw_target = true;
        guest.exit_status = -1;
    }
    tb_recorder_define_exec(guest.recorder, process->recorded, cpu->cr3);
    g_ptr_array_add(guest.processes, process);
    guest.saw_process = true;
    return process;
}

static struct process *find_process(uint64_t cr3)
{
    for (unsigned i = 0; i < guest.processes->len; i++)
        if (((struct process *)guest.processes->pdata[i])->cr3 == cr3)
            return guest.processes->pdata[i];
    return NULL;
}

/* The thread that left from this stack or, for a signal, that has this thread-local storage. */
static unsigned guess_thread(const struct process *process, const struct tb_cpu_state *cpu)
{
    unsigned guess = MIN(process->threads->len, MAX_THREADS - 1);
    for (unsigned i = 0; i < process->threads->len; i++) {
        const struct thread *thread = &g_array_index(process->threads, struct thread, i);
        if (thread->sp == cpu->sp)
            return i;
        if (thread->tls_base == cpu->tls_base)
            guess = i;
    }
    return guess;
}

static struct tb_task *run_in(struct process *process, const struct tb_cpu_state *cpu)
{
    guest.current = NULL;
    if (!process)
        return NULL;
    process->running = guess_thread(process, cpu);
    if (process->running == process->threads->len) {
        if (!tb_recording_drained())
            return NULL;
        struct thread thread = { tb_recorder_task(guest.recorder, process->recorded, 0), 0, 0 };
        g_array_append_val(process->threads, thread);
    }
    struct thread *thread = &g_array_index(process->threads, struct thread, process->running);
    thread->tls_base = cpu->tls_base;
    guest.current = process;
    return thread->task;
}

static struct tb_task *enter_user(uint64_t nretired G_GNUC_UNUSED)
{
    tb_own_kernel_leave();
    forget_dead_processes();
    struct tb_cpu_state cpu = tb_emulator_cpu();
    struct process *process = find_process(cpu.cr3);
    /* A new process first faults its code in, and runs nothing until it comes back. */
    uint64_t paddr;
    if (!process && cr3_is_chosen(cpu.cr3) && tb_emulator_translate(cpu.ip, &paddr))
        process = add_process(&cpu, cpu.ip,
                              guest.program.binary && tb_program_starts_at(&guest.program, cpu.ip));
    return run_in(process, &cpu);
}

static void leave_user(bool is_system_call, uint64_t sp)
{
    enum { EXIT_64 = 60, EXIT_GROUP_64 = 231, EXIT_32 = 1, EXIT_GROUP_32 = 252 };
    struct process *process = guest.current;
    if (!process)
        return;
    g_array_index(process->threads, struct thread, process->running).sp = sp;
    if (!is_system_call || !process->is_target)
        return;
    struct tb_cpu_state cpu = tb_emulator_cpu();
    uint32_t number = cpu.ax;
    if (guest.program.binary->bits == 64 && (number == EXIT_64 || number == EXIT_GROUP_64))
        guest.exit_status = (uint8_t)cpu.di;
    if (guest.program.binary->bits == 32 && (number == EXIT_32 || number == EXIT_GROUP_32))
        guest.exit_status = (uint8_t)cpu.bx;
}

static bool enter_kernel(const struct tb_entry *entry)
{
    if (entry->is_from_user && entry->was_recorded)
        leave_user(entry->is_request, entry->sp);
    return tb_own_kernel_enter(entry);
}

static bool wants_watch(const struct tb_superblock *superblock)
{
    return guest.program.binary && tb_program_may_start_with(&guest.program, superblock);
}

static struct tb_task *task_at_watched(struct tb_cpu_state cpu, uint64_t vaddr)
{
    struct process *process = guest.current;
    bool may_lock = guest.settings->cr3_choice <= TB_CR3_AUTO || cr3_is_chosen(cpu.cr3);
    if (may_lock && !(process && process->is_target) &&
        tb_program_starts_at(&guest.program, vaddr)) {
        g_ptr_array_remove_fast(guest.processes, process);
        return run_in(add_process(&cpu, vaddr, true), &cpu);
    }
    return process ? g_array_index(process->threads, struct thread, process->running).task : NULL;
}

static bool watched_superblock(uint64_t vaddr, uint64_t nretired G_GNUC_UNUSED)
{
    struct tb_cpu_state cpu = tb_emulator_cpu();
    return cpu.user ? tb_recording_run(task_at_watched(cpu, vaddr))
                    : tb_own_kernel_watched_superblock(vaddr);
}

static void reset(void)
{
    g_ptr_array_set_size(guest.processes, 0);
}

const struct tb_guest_kind tb_own_guest = {
    .start = start,
    .end = end,
    .enter_user = enter_user,
    .enter_kernel = enter_kernel,
    .watched_superblock = watched_superblock,
    .restart_kernel = tb_own_kernel_restart,
    .wants_watch = wants_watch,
    .cr3_written = forget_dead_processes,
    .reset = reset,
};
