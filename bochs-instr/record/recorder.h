/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Turns the tokens of feed.h into a trace. It knows nothing of the emulator. Apart from
 * tr_recorder_consume() and the calls marked "any time", the feed must be drained first.
 */
#ifndef TR_RECORDER_H
#define TR_RECORDER_H

#include "binary.h"
#include "bochs-instr/channel.h"
#include "bochs-instr/feed.h"
#include "bochs-instr/settings.h"
#include "perf_map.h"

/* The recorder owns its processes and tasks. */
struct tr_recorder;
struct tr_process;
struct tr_task;

/* Borrows `fd` and `settings`. */
struct tr_recorder *tr_recorder_new(int fd, const struct tr_settings *settings);
void tr_recorder_free(struct tr_recorder *r);
tr_feed_consumer tr_recorder_consume;
tr_feed_helper tr_recorder_help; /* any time */

/* A child starts with its parent's mappings. A process enters the trace with its first task. */
struct tr_process *tr_recorder_process(struct tr_recorder *r, uint32_t pid,
                                       const struct tr_process *parent, bool target);
struct tr_task *tr_recorder_task(struct tr_recorder *r, struct tr_process *process, uint32_t tid);

/* All mappings go. The first file to be mapped afterwards is the program. `task` may be NULL. */
void tr_recorder_exec(struct tr_recorder *r, struct tr_process *process, struct tr_task *task);
/* `file` is NULL for anonymous memory, and otherwise outlasts the recorder. */
void tr_recorder_map(struct tr_recorder *r, struct tr_process *process, uint64_t vaddr,
                     uint64_t nbytes, const struct tr_binary *file, uint64_t offset);
/* The process is about to run for the first time since it started or called execve. */
void tr_recorder_image(struct tr_recorder *r, struct tr_process *process, uint64_t cr3);
void tr_recorder_fact(struct tr_recorder *r, const char *key, const char *value);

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
/* Fills in the places: where the task last entered the kernel, and the calls that led there. */
void tr_recorder_locate(const struct tr_recorder *r, const struct tr_task *task,
                        struct tr_whereabouts *whereabouts);
/* Once the last token is consumed. */
struct tr_perf_map *tr_recorder_perf_map(struct tr_recorder *r);
bool tr_recorder_finish(struct tr_recorder *r, const struct tr_ending *ending);

#endif
