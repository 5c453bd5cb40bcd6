/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Turns the tokens of feed.h into a trace. It knows nothing of the emulator. Apart from
 * tr_recorder_consume() and the calls marked "any time", the feed must be drained first.
 */
#ifndef INSTR_RECORDER_RECORDER_H
#define INSTR_RECORDER_RECORDER_H

#include "bochs-instr/ring/ring.h"
#include "bochs-instr/settings/settings.h"
#include "bochs-instr/symbols/binary.h"
#include "bochs-instr/symbols/perf_map.h"
#include "common/code_location.h"

/* The recorder owns its processes and tasks. */
struct tr_recorder;
struct tr_tracked_process;
struct tr_task;

/* Borrows `fd` and `settings`. */
struct tr_recorder *tr_recorder_new(int fd, const struct tr_settings *settings);
void tr_recorder_free(struct tr_recorder *r);
tr_ring_consumer tr_recorder_consume;
tr_ring_helper tr_recorder_help; /* any time */

/* A child starts with its parent's mappings. A process enters the trace with its first task. */
struct tr_tracked_process *tr_recorder_process(struct tr_recorder *r, uint32_t pid,
                                       const struct tr_tracked_process *parent, bool target);
struct tr_task *tr_recorder_task(struct tr_recorder *r, struct tr_tracked_process *process, uint32_t tid);

/* All mappings go. The first file to be mapped afterwards is the program. `task` may be NULL. */
void tr_recorder_exec(struct tr_recorder *r, struct tr_tracked_process *process, struct tr_task *task);
/* `file` is NULL for anonymous memory, and otherwise outlasts the recorder. */
void tr_recorder_map(struct tr_recorder *r, struct tr_tracked_process *process, uint64_t vaddr,
                     uint64_t nbytes, const struct tr_binary *file, uint64_t offset);
/* The process is about to run for the first time since it started or called execve. */
void tr_recorder_first_switch(struct tr_recorder *r, struct tr_tracked_process *process, uint64_t cr3);
void tr_recorder_metadata(struct tr_recorder *r, const char *key, const char *value);

/* Any time. Instructions so far, and whether a limit or a failure has ended the recording. */
uint64_t tr_recorder_progress(const struct tr_recorder *r);
bool tr_recorder_has_stopped(const struct tr_recorder *r);

/* NULL, or why the trace cannot be written. */
const char *tr_recorder_error(const struct tr_recorder *r);
/* Whether it stopped because every process was past the last window. */
bool tr_recorder_windows_are_done(const struct tr_recorder *r);
/* NULL, or a warning that the caller frees: a window, region or range that no code fell in. */
char *tr_recorder_unmet_choice(const struct tr_recorder *r);
uint64_t tr_recorder_clock_reads(const struct tr_recorder *r);
/* Where the task last entered the kernel, and the calls that led there. Returns how many. */
unsigned tr_recorder_locate(const struct tr_recorder *r, const struct tr_task *task,
                            struct tr_code_place *places, unsigned room);
/* Once the last token is consumed. */
struct tr_perf_map *tr_recorder_perf_map(struct tr_recorder *r);
bool tr_recorder_finish(struct tr_recorder *r, const struct tr_ending *ending);

#endif
