/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "module.h"

#include <inttypes.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

#include "bochs-instr/machine/emulator.h"
#include "bochs-instr/ring/events.h"
#include "common/memory.h"
#include "common/text.h"
#include "guest/protocol/hypercall.h"
#include "guest_kind.h"

static struct tb_settings settings;
static const struct tb_guest_kind idle_kind, *kind = &idle_kind;
static struct tb_recorder *recorder;

static struct tb_settings *the_settings(void)
{
    if (!settings.ranges)
        tb_settings_init(&settings);
    return &settings;
}

const char *tb_module_set(const char *assignment)
{
    const char *problem = tb_settings_set(the_settings(), assignment);
    if (settings.socket_fd >= 0)
        tr_memory_on_exhaustion(TR_EXIT_NO_MEMORY, NULL);
    return problem;
}

static void on_signal(int number)
{
    if (number != SIGVTALRM && kind->takes_signal && kind->takes_signal())
        return;
    tb_emulator_request_stop(); // NOLINT(bugprone-signal-handler): it only sets two flags
}

/* RDRAND and RDSEED draw on rand(), which Bochs seeds from the clock. srand(0) equals srand(1). */
static void seed_random_instructions(uint64_t seed)
{
    srand((unsigned)((seed + 1) * 0x9e3779b97f4a7c15 >> 32));
}

const char *tb_module_start(void)
{
    g_set_prgname("trbochs");
    if (the_settings()->socket_fd < 0 && !settings.trace_path)
        return tb_settings_check(&settings);

    struct sigaction action = { .sa_handler = on_signal, .sa_flags = SA_RESTART };
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
    sigaction(SIGHUP, &action, NULL);
    sigaction(SIGVTALRM, &action, NULL);
    /* These would kill us with no word; the failed write says more. */
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);

    const struct tb_guest_kind *chosen = settings.socket_fd >= 0 ? &tb_hosted_guest : &tb_own_guest;
    const char *problem = chosen->start(&settings);
    seed_random_instructions(settings.seed);
    kind = chosen;
    return problem;
}

bool tb_module_wants_accesses(void)
{
    return recorder && settings.mem;
}

bool tb_module_wants_pages(void)
{
    return recorder && settings.physical;
}

bool tb_module_wants_kernel(void)
{
    return recorder && settings.kernel;
}

bool tb_module_kernel_is_a_process(void)
{
    return kind->restart_kernel;
}

uint64_t tb_module_stress_seed(void)
{
    return settings.stress_seed;
}

const struct tb_engine_settings *tb_module_engine(void)
{
    return &settings.engine;
}

void tb_module_notice(const char *text)
{
    if (kind->notice)
        kind->notice(text);
    else
        tr_say_once(text);
}

void tb_module_end(bool powered_off)
{
    if (kind->end)
        kind->end(powered_off);
}

/* A user's own kernel may never reach a hook that could look whether the recorder has stopped. */
static void consume_until_stopped(void *context, const uint32_t *words, size_t nwords)
{
    tb_recorder_consume(context, words, nwords);
    if (tb_recorder_has_stopped(context))
        tb_emulator_request_stop();
}

struct tb_recorder *tb_recording_start(int fd, struct tb_settings *chosen)
{
    if (chosen->ranges->len == 0)
        g_ptr_array_add(chosen->ranges,
                        g_strdup(chosen->trace_path && !chosen->elf_path ? "all" : "text"));
    recorder = tb_recorder_new(fd, chosen);
    tb_recorder_metadata(recorder, "bochs", tb_emulator_version());
    tb_recorder_metadata(recorder, "release", TR_VERSION);
    for (unsigned i = 0; i < chosen->metadata->len; i++)
        tb_recording_metadata(chosen->metadata->pdata[i]);
    for (unsigned i = 0; i < chosen->ranges->len; i++)
        tb_recorder_metadata(recorder, "range", chosen->ranges->pdata[i]);
    for (unsigned i = 0; i < chosen->windows->len; i++) {
        const struct tb_window *window = &g_array_index(chosen->windows, struct tb_window, i);
        g_autofree char *text =
            g_strdup_printf("%" PRIu64 ",%" PRIu64, window->first, window->count);
        tb_recorder_metadata(recorder, "window", text);
    }
    if (chosen->only_regions)
        tb_recorder_metadata(recorder, "only_regions", "1");
    if (chosen->probes->len)
        tb_recorder_want_probes(recorder, chosen->probes, tb_emulator_probe);
    tb_ring_start(chosen->trace_path ? consume_until_stopped : tb_recorder_consume, recorder);
    return recorder;
}

struct tb_recorder *tb_recording(void)
{
    return recorder;
}

struct tb_recorder *tb_recording_drained(void)
{
    if (!recorder)
        return NULL;
    tb_ring_drain();
    return tb_recorder_has_stopped(recorder) ? NULL : recorder;
}

void tb_recording_metadata(const char *assignment)
{
    size_t key_length = strcspn(assignment, "=");
    g_autofree char *key = g_strndup(assignment, key_length);
    tb_recorder_metadata(recorder, key, assignment + key_length + (assignment[key_length] == '='));
}

char *tb_recording_finish(struct tr_ending ending, const char *stopped)
{
    tb_ring_stop();
    if (tb_recorder_windows_are_done(recorder)) {
        tb_recorder_metadata(recorder, "windows_done", "1");
        stopped = "the last window ended";
    }
    if (stopped)
        tb_recorder_metadata(recorder, "stopped", stopped);
    char *failure = NULL;
    if (!tb_recorder_finish(recorder, &ending))
        failure = g_strdup(tb_recorder_error(recorder));
    /* The process is about to end, and freeing large tables takes as long as a short run. */
    static struct tb_recorder *volatile finished G_GNUC_UNUSED;
    finished = g_steal_pointer(&recorder);
    return failure;
}

static void put_registers(uint32_t head, uint64_t vaddr, uint64_t sp)
{
    tb_ring_put_sp(sp);
    tb_ring_put(head, vaddr);
}

bool tb_recording_run(struct tb_task *task)
{
    if (task)
        tb_ring_put(TB_EVENT_THREAD, (uintptr_t)task);
    return task;
}

/* Whether the registers hold the arguments that Linux gives a signal handler. */
static bool enters_handler(const struct tb_cpu_state *cpu)
{
    enum { MAX_SIGNAL = 64, INFO_OFFSET_32 = 16 };
    if (cpu->bits == 64)
        return cpu->ax == 0 && cpu->dx == cpu->sp + sizeof cpu->sp;
    return cpu->ax - 1 < MAX_SIGNAL &&
           (!(cpu->cx | cpu->dx) || cpu->dx == cpu->sp + INFO_OFFSET_32);
}

bool tb_module_enter_user(uint64_t nretired)
{
    if (!kind->enter_user || !tb_recording_run(kind->enter_user(nretired)))
        return false;
    struct tb_cpu_state cpu = tb_emulator_cpu();
    put_registers(TB_EVENT_HEAD(TB_EVENT_RESUME, enters_handler(&cpu)), cpu.ip, cpu.sp);
    return true;
}

bool tb_module_enter_kernel(const struct tb_entry *entry)
{
    if (entry->was_recorded && entry->is_from_user)
        put_registers(entry->is_request ? TB_EVENT_SYSCALL : TB_EVENT_SUSPEND, entry->next_vaddr,
                      entry->sp);
    bool is_wanted = kind->enter_kernel && kind->enter_kernel(entry) && recorder;
    if (is_wanted && !entry->is_from_user)
        put_registers(TB_KERNEL_HEAD(TB_KERNEL_INTERRUPTED, 0), entry->next_vaddr, entry->sp);
    return is_wanted;
}

bool tb_module_return_to_kernel(uint64_t sp, uint64_t nretired)
{
    return kind->return_to_kernel && kind->return_to_kernel(sp, nretired);
}

bool tb_module_restart_kernel(void)
{
    return kind->restart_kernel && kind->restart_kernel();
}

bool tb_module_watches_kernel(const struct tb_kernel_insn *insn)
{
    return kind->watches_kernel && recorder && kind->watches_kernel(insn);
}

/* Every process's code is described, as a recorded one may come to run the same superblock. */
bool tb_module_superblock(const struct tb_superblock *superblock)
{
    if (!recorder)
        return false;
    tb_ring_put_superblock(superblock);
    return kind->wants_watch && kind->wants_watch(superblock);
}

bool tb_module_watched_superblock(uint64_t vaddr, uint64_t nretired)
{
    return kind->watched_superblock(vaddr, nretired);
}

void tb_module_cr3_written(void)
{
    if (kind->cr3_written)
        kind->cr3_written();
}

void tb_module_port_written(uint16_t port, uint32_t value)
{
    if (kind->port_written)
        kind->port_written(port, value);
}

void tb_module_halt(void)
{
    if (kind->halt)
        kind->halt();
}

void tb_module_reset(void)
{
    if (kind->reset)
        kind->reset();
}
