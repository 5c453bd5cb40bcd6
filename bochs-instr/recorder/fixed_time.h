/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Signs that one thread works for a fixed time, from when it reads the clock. How often it reads
 * says nothing: runtimes do so all the time, and a benchmark's harness hardly at all.
 */
#ifndef BOCHS_INSTR_RECORDER_FIXED_TIME_H
#define BOCHS_INSTR_RECORDER_FIXED_TIME_H

#include <stdint.h>

struct tb_clock_read {
    uint64_t count; /* the thread's instructions so far */
    uint64_t nanoseconds;
};

struct tb_fixed_time;

/* For the caller to g_free(). */
struct tb_fixed_time *tb_fixed_time_new(void);
void tb_fixed_time_add_read(struct tb_fixed_time *signs, struct tb_clock_read read);
/* After the last read: how many of the thread's instructions show the signs. */
uint64_t tb_fixed_time_finish(struct tb_fixed_time *signs);

#endif
