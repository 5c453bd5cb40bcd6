/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The emulator and the guest's files, found from where trrecord itself lies. */
#ifndef TRRECORD_MACHINE_PARTS_H
#define TRRECORD_MACHINE_PARTS_H

#include <stdbool.h>

/* In the order that the guest's id hashes them. */
enum {
    TR_PART_KERNEL,
    TR_PART_INITRD,
    TR_PART_BIOS,
    TR_PART_VGABIOS,
    TR_PART_BOOT_SECTOR,
    TR_NPARTS
};
extern const char *const tr_part_names[TR_NPARTS];

#define TR_PARTS_FOLDER "machine/" /* in a bundle */
#define TR_PART_MAX_NBYTES (256 << 20)

/* Starts as zeros. */
struct tr_parts {
    char *bochs, *paths[TR_NPARTS];
    char *bochs_id, *guest_id; /* hashes */
    char *kernel_release, *kernel_options;
};

/* These two say what is missing, if anything. */
bool tr_parts_find(struct tr_parts *parts);
bool tr_parts_find_emulator(struct tr_parts *parts);
/* Takes the guest from descriptors, which must stay open. Returns 0 or a negative errno. */
int tr_parts_adopt(struct tr_parts *parts, const int fds[TR_NPARTS]);
void tr_parts_clear(struct tr_parts *parts);

#endif
