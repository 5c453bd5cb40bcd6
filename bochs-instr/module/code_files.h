/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Gets hold of the files that a hosted guest maps as code. Each is read once, and lasts. */
#ifndef BOCHS_INSTR_MODULE_CODE_FILES_H
#define BOCHS_INSTR_MODULE_CODE_FILES_H

#include "bochs-instr/settings/settings.h"
#include "bochs-instr/symbols/binary.h"
#include "perf_ring.h"

/* Linux adds this to the path of an unlinked file, or a memfd. */
#define TB_DELETED_SUFFIX " (deleted)"

/* Borrows `settings`, which may be filled in later. Their snapshot holds the vDSOs. */
void tb_code_files_start(const struct tb_settings *settings);

/* NULL for anonymous memory. It has only a path unless trrecord serves it, or it is a vDSO. */
const struct tb_binary *tb_code_file_mapped(const struct tb_perf_record *record);
/* A file in the guest's own memory, whose byte `offset` is at `paddr`. NULL unless it is ELF. */
const struct tb_binary *tb_code_file_in_guest(const char *path, uint64_t inode, uint64_t paddr,
                                              uint64_t offset);

bool tb_is_served_by_trrecord(const char *path);

#endif
