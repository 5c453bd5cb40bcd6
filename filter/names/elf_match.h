/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Recognises a program by its bytes, in a trace that does not say what each process ran. */
#ifndef FILTER_NAMES_ELF_MATCH_H
#define FILTER_NAMES_ELF_MATCH_H

#include "filter/base/failure.h"
#include "libtrace/include/model.h"

/*
 * Whether each process ran the file at `path`: at some load address, all its instructions are the
 * file's. If it ran the file's entry point, those outside the file's code may be libraries'.
 * Indexed by process, for the caller to free. NULL on failure.
 */
bool *tf_elf_match(struct tr_trace *trace, const char *path, GError **error);

/*
 * In a user's own guest, code belongs to no file. This gives to the one at `path` what it holds of
 * each process that ran it, and of a kernel. Returns how many instructions of a kernel's lie in the
 * file but differ from it, as where it has patched itself.
 */
uint32_t tf_elf_claim_code(const struct tr_tables *tables, const char *path);

#endif
