/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Finds where one thread spins. A spin is all that it runs from one PAUSE to another, with no long
 * way between any two. That takes in the whole loop, whatever it calls and whether it is logged.
 */
#ifndef BOCHS_INSTR_RECORDER_SPINS_H
#define BOCHS_INSTR_RECORDER_SPINS_H

#include "libtrace/write/writer.h"

/* Zeroed at first. */
struct tb_spins {
    GArray *list; /* NULL until the thread pauses */
    uint64_t last_thread_count, last_process_count;
    uint64_t join_within; /* spins this near each other share an item */
};

/* The thread ran a PAUSE. Both counts of instructions include it. */
void tb_spins_add_pause(struct tb_spins *spins, uint64_t thread_count, uint64_t process_count);
void tb_spins_write(const struct tb_spins *spins, uint32_t thread, struct tr_writer *writer);
void tb_spins_clear(struct tb_spins *spins);

#endif
