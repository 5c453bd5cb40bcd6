/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The emulated computer: all that decides what a snapshot holds. */
#ifndef TRRECORD_MACHINE_MACHINE_H
#define TRRECORD_MACHINE_MACHINE_H

#include <glib.h>
#include <stdint.h>

#include "cpus.h"
#include "parts.h"

#define TR_MEMORY_BLOCK_NBYTES (8U << 20)

/* trbochs gets its files as these descriptors, so no path's spelling can matter to Bochs. */
enum tr_machine_fd {
    TR_FD_CHANNEL = 3,
    TR_FD_BOCHSRC,
    TR_FD_MSRS,
    TR_FD_BIOS,
    TR_FD_VGABIOS,
    TR_FD_BOOT_SECTOR,
    TR_FD_KERNEL,
    TR_FD_INITRD,
    TR_FD_SNAPSHOT,
    TR_FD_TRACE,
    TR_FD_END
};
#define TR_FD_PATH "/proc/self/fd/%d"

struct tr_machine {
    const struct tr_parts *parts;
    const struct tr_cpu *cpu;
    uint64_t memory_nbytes;
};

extern const char tr_kernel_options[], tr_machine_msrs[];

/* The caller frees these. */
char *tr_machine_bochsrc(const struct tr_machine *machine);
char *tr_machine_hash(const struct tr_machine *machine);
/* Of what this release decides, whatever the emulator and the guest. */
char *tr_machine_hardware_hash(const struct tr_cpu *cpu, uint64_t memory_nbytes);

#endif
