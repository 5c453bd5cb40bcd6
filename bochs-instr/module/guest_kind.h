/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What differs between a guest that trrecord runs and a user's own. */
#ifndef BOCHS_INSTR_MODULE_GUEST_KIND_H
#define BOCHS_INSTR_MODULE_GUEST_KIND_H

#include "bochs-instr/recorder/recorder.h"
#include "module.h"

/* Any function but the first five may be NULL. */
struct tb_guest_kind {
    /* Returns NULL, or a message that the caller frees. `settings` lasts. */
    char *(*start)(struct tb_settings *settings);
    void (*end)(bool powered_off);
    /* The task that is entering user mode, or NULL when it is not recorded. */
    struct tb_task *(*enter_user)(uint64_t nretired);
    /* These, and the two after the next, return as their namesakes in module.h do. */
    bool (*enter_kernel)(const struct tb_entry *entry);
    bool (*watched_superblock)(uint64_t vaddr, uint64_t nretired);

    /* In the handler of SIGINT, SIGTERM or SIGHUP. False leaves the emulator to stop at once. */
    bool (*takes_signal)(void);
    bool (*return_to_kernel)(uint64_t sp, uint64_t nretired);
    bool (*restart_kernel)(void);
    bool (*wants_watch)(const struct tb_superblock *superblock);
    bool (*watches_kernel)(const struct tb_kernel_insn *insn);
    void (*cr3_written)(void);
    void (*port_written)(uint16_t port, uint32_t value);
    void (*halt)(void);
    void (*reset)(void);
    void (*notice)(const char *text);
};

extern const struct tb_guest_kind tb_hosted_guest, tb_own_guest;

/* For both: the one recording. */
struct tb_recorder *tb_recording_start(int fd, struct tb_settings *settings);
/* NULL when logging is off or the trace is finished. */
struct tb_recorder *tb_recording(void);
/* The recorder, idle and up to date. NULL when logging is off or has stopped: past a limit the
 * guest runs on for a time that depends on the host, which must not show in the trace. */
struct tb_recorder *tb_recording_drained(void);
/* Adds `stopped` unless it is NULL, ends the trace and frees the recorder. Returns NULL, or the
 * cause of a failure, which the caller frees. */
char *tb_recording_finish(struct tr_ending ending, const char *stopped);
/* The events that follow are this task's. Returns false for NULL. */
bool tb_recording_run(struct tb_task *task);
/* Takes "key=value". */
void tb_recording_metadata(const char *assignment);

#endif
