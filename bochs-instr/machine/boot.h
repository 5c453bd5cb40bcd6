/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Loads Linux into the guest's RAM, as its x86 boot protocol asks. */
#ifndef BOCHS_INSTR_MACHINE_BOOT_H
#define BOCHS_INSTR_MACHINE_BOOT_H

#include "bochs-instr/settings/settings.h"

/* Returns NULL, or a message that the caller frees. */
char *tb_boot_load(const struct tb_settings *settings);

#endif
