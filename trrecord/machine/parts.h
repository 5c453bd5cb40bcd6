/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The emulator and the guest's files, found from where trrecord itself lies. */
#ifndef TRRECORD_MACHINE_PARTS_H
#define TRRECORD_MACHINE_PARTS_H

#include <stdbool.h>

/* In the order that the guest's id hashes them. */
enum {
    REC_PART_KERNEL,
    REC_PART_INITRD,
    REC_PART_BIOS,
    REC_PART_VGABIOS,
    REC_PART_BOOT_SECTOR,
    REC_NPARTS
};
extern const char *const rec_part_names[REC_NPARTS];

#define REC_PARTS_FOLDER "machine/" /* in a bundle */
#define REC_PART_MAX_NBYTES (256 << 20)

/* Starts as zeros. */
struct rec_parts {
    char *bochs, *paths[REC_NPARTS];
    char *bochs_id, *guest_id; /* hashes */
    char *kernel_release, *kernel_options;
};

/* These three say what is missing, if anything. */
/* A folder of this build or installation, such as "bin", or NULL. The caller frees it. */
char *rec_parts_folder(const char *name);
bool rec_parts_find(struct rec_parts *parts);
bool rec_parts_find_emulator(struct rec_parts *parts);
/* Takes the guest from descriptors, which must stay open. Returns 0 or a negative errno. */
int rec_parts_adopt(struct rec_parts *parts, const int fds[REC_NPARTS]);
void rec_parts_clear(struct rec_parts *parts);

#endif
