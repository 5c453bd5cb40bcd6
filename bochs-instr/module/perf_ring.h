/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Reads a perf ring in the guest's memory. It is how the guest's kernel tells which task runs, and
 * of forks, execs and mappings, through a stable interface and with no knowledge of its structures.
 * Init opens the event: CPU-wide, with mmap2, mmap_data, comm_exec, task, context_switch,
 * sample_id_all and PERF_SAMPLE_TID. A sample means that the thread took a fatal signal. Init maps
 * the ring read-only, so the kernel never waits for us.
 */
#ifndef BOCHS_INSTR_MODULE_PERF_RING_H
#define BOCHS_INSTR_MODULE_PERF_RING_H

#include <stdbool.h>
#include <stdint.h>

enum tb_perf_kind {
    TB_PERF_SWITCH,
    TB_PERF_FORK,
    TB_PERF_EXEC,
    TB_PERF_NAME,
    TB_PERF_MAP,
    TB_PERF_SIGNAL
};

struct tb_perf_record {
    enum tb_perf_kind kind;
    uint32_t pid, tid;
    const char *name; /* the thread's, after an exec or a renaming; lasts until the next record */
    uint32_t parent_pid, parent_tid;       /* of a fork; a new thread's parent is in `pid` */
    uint64_t vaddr, nbytes, offset, inode; /* of a mapping */
    const char *path;                      /* of a mapping; lasts until the next record */
    bool is_code, writes_through; /* of a mapping; the latter if it is shared and writable */
};

enum tb_perf_result { TB_PERF_LOST = -1, TB_PERF_EMPTY, TB_PERF_RECORD };

/* The mapping, in the current address space. Earlier records are passed over. */
bool tb_perf_ring_attach(uint64_t vaddr, uint64_t nbytes);
enum tb_perf_result tb_perf_ring_next(struct tb_perf_record *record);

#endif
