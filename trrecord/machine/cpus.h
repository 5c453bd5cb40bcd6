/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The processor models that are known to boot the guest. */
#ifndef TRRECORD_MACHINE_CPUS_H
#define TRRECORD_MACHINE_CPUS_H

struct tr_cpu {
    const char *name, *bochs_name, *summary;
};

const struct tr_cpu *tr_cpu_default(void);
/* By either name, whatever its case, spaces, hyphens and underscores. NULL if there is none. */
const struct tr_cpu *tr_cpu_find(const char *name);
void tr_cpu_print_list(void);

#endif
