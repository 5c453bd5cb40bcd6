/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Turns the events of ring.h into a trace. It knows nothing of the emulator. Apart from
 * tb_recorder_consume() and the calls marked "any time", the ring must be drained first.
 */
#ifndef BOCHS_INSTR_RECORDER_RECORDER_H
#define BOCHS_INSTR_RECORDER_RECORDER_H

#include "bochs-instr/ring/ring.h"
#include "bochs-instr/settings/settings.h"
#include "bochs-instr/symbols/binary.h"
#include "bochs-instr/symbols/perf_map.h"
#include "common/code_location.h"

/* The recorder owns its processes and tasks. */
struct tb_recorder;
struct tb_process;
struct tb_task;

/* Borrows `fd` and `settings`. */
struct tb_recorder *tb_recorder_new(int fd, const struct tb_settings *settings);
void tb_recorder_free(struct tb_recorder *r);
tb_ring_consumer tb_recorder_consume;

/* As tb_emulator_probe(). It is never called on the recorder's thread. */
typedef void tb_probe_watcher(uint64_t vaddr, uint32_t sources);
/* Before the first process. Borrows `probes` (struct tr_probe), whose sites the binaries have. */
void tb_recorder_want_probes(struct tb_recorder *r, const GPtrArray *probes,
                             tb_probe_watcher *watch);
/* A new array of warnings (char *): probes that logged nothing, or not all that was asked for. */
GPtrArray *tb_recorder_unmet_probes(const struct tb_recorder *r);

/* A child starts with its parent's mappings. A process enters the trace with its first task. */
struct tb_process *tb_recorder_process(struct tb_recorder *r, uint32_t pid,
                                       const struct tb_process *parent, bool target);
struct tb_task *tb_recorder_task(struct tb_recorder *r, struct tb_process *process, uint32_t tid);

/* For a process that is all kernel. */
struct tb_task *tb_recorder_kernel_task(struct tb_recorder *r, struct tb_process *process);
void tb_recorder_ignore_ranges(struct tb_process *process);
/* The kernel's work for each thread will be logged. `kernel` outlasts the recorder. */
void tb_recorder_log_kernel(struct tb_recorder *r, const struct tb_binary *kernel);

/* All mappings go. The first file to be mapped afterwards is the program. `task` may be NULL. */
void tb_recorder_exec(struct tb_recorder *r, struct tb_process *process, struct tb_task *task);
/* `file` is NULL for anonymous memory, and otherwise outlasts the recorder. */
void tb_recorder_map(struct tb_recorder *r, struct tb_process *process, uint64_t vaddr,
                     uint64_t nbytes, const struct tb_binary *file, uint64_t offset);
void tb_recorder_move(struct tb_recorder *r, struct tb_process *process,
                      const struct tb_move *move);
/* The process is about to run for the first time since it started or called execve. */
void tb_recorder_define_exec(struct tb_recorder *r, struct tb_process *process, uint64_t cr3);
void tb_recorder_metadata(struct tb_recorder *r, const char *key, const char *value);
/* The rows that the trace has for a task, and for its process. */
uint32_t tb_task_number(const struct tb_task *task);
uint32_t tb_task_process_number(const struct tb_task *task);

/* Any time. Instructions so far, and whether a limit or a failure has ended the recording. */
uint64_t tb_recorder_progress(const struct tb_recorder *r);
bool tb_recorder_has_stopped(const struct tb_recorder *r);

/* NULL, or why the trace cannot be written. */
const char *tb_recorder_error(const struct tb_recorder *r);
/* Whether it stopped because every process was past the last window. */
bool tb_recorder_windows_are_done(const struct tb_recorder *r);
/* NULL, or a warning that the caller frees: a window, region or range that no code fell in. */
char *tb_recorder_unmet_choice(const struct tb_recorder *r);
uint64_t tb_recorder_clock_reads(const struct tb_recorder *r);
/* Where the task last entered the kernel, and the calls that led there. Returns how many. */
unsigned tb_recorder_locate(const struct tb_task *task, struct tr_code_location *locations,
                            unsigned room);
/* Once the last event is consumed. */
struct tb_perf_map *tb_recorder_perf_map(struct tb_recorder *r);
bool tb_recorder_finish(struct tb_recorder *r, const struct tr_ending *ending);

#endif
