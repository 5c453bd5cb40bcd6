/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The emulated computer: all that decides what a snapshot holds. */
#ifndef TRRECORD_MACHINE_MACHINE_H
#define TRRECORD_MACHINE_MACHINE_H

#include <glib.h>
#include <stdint.h>

#include "cpus.h"
#include "parts.h"

#define REC_MEMORY_BLOCK_NBYTES (8U << 20)

/* trbochs gets its files as these descriptors, so no path's spelling can matter to Bochs. */
enum rec_machine_fd {
    REC_FD_SOCKET = 3,
    REC_FD_BOCHSRC,
    REC_FD_MSRS,
    REC_FD_BIOS,
    REC_FD_VGABIOS,
    REC_FD_BOOT_SECTOR,
    REC_FD_KERNEL,
    REC_FD_INITRD,
    REC_FD_SNAPSHOT,
    REC_FD_TRACE,
    REC_FD_END
};
#define REC_FD_PATH "/proc/self/fd/%d"

struct rec_machine {
    const struct rec_parts *parts;
    const struct rec_cpu *cpu;
    uint64_t memory_nbytes;
    bool has_fast_clock; /* an instruction takes TR_FAST_CLOCK_FACTOR times as long */
    bool interprets;     /* which no snapshot shows */
};

extern const char rec_kernel_options[], rec_machine_msrs[];

/* The caller frees these. */
char *rec_machine_bochsrc(const struct rec_machine *machine);
char *rec_machine_kernel_options(const struct rec_machine *machine);
char *rec_machine_hash(const struct rec_machine *machine);
/* Of what this release decides, whatever the emulator and the guest. */
char *rec_machine_hardware_hash(const struct rec_cpu *cpu, uint64_t memory_nbytes);

#endif
