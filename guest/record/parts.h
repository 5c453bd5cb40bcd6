/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The emulator and the guest's files, found from where trrecord itself lies. */
#ifndef TR_RECORD_PARTS_H
#define TR_RECORD_PARTS_H

#include <stdbool.h>

struct tr_parts {
    char *bochs, *kernel, *initrd, *bios, *vgabios, *boot_sector; /* paths */
    char *bochs_id, *guest_id;                                    /* hashes, made by the build */
    char *kernel_release;
};

/* Says what is missing, if anything. Either way, `parts` must then be cleared. */
bool tr_parts_find(struct tr_parts *parts);
void tr_parts_clear(struct tr_parts *parts);

#endif
