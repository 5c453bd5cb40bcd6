/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The processor models that are known to boot the guest. */
#ifndef TRRECORD_MACHINE_CPUS_H
#define TRRECORD_MACHINE_CPUS_H

struct rec_cpu {
    const char *name, *bochs_name, *summary;
};

const struct rec_cpu *rec_cpu_default(void);
/* By either name, whatever its case, spaces, hyphens and underscores. NULL if there is none. */
const struct rec_cpu *rec_cpu_find(const char *name);
void rec_cpu_print_list(void);

#endif
