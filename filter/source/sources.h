/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Source lines for a trace's instructions: from the recorded build of each module, or not at all.
 */
#ifndef FILTER_SOURCE_SOURCES_H
#define FILTER_SOURCE_SOURCES_H

#include "build.h"

typedef struct tr_sources tr_sources;

/* Borrows `profile`. NULL on failure, which is an --elf that cannot be read. */
tr_sources *tr_sources_new(const tr_profile *profile, GError **error);
void tr_sources_free(tr_sources *sources);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(tr_sources, tr_sources_free)

/* Never NULL, even for TR_NONE. The first call for a module warns if its file is missing or new. */
const struct tr_build *tr_sources_build(tr_sources *sources, uint32_t module);
/* Unknown too for an instruction that the program rewrote. */
struct tr_line tr_sources_line(tr_sources *sources, uint32_t insn);
/* `address` is as objdump shows it. */
struct tr_line tr_sources_line_at(tr_sources *sources, uint32_t module, uint64_t address);
/* The innermost inlined call that `address` lies in, or NULL. */
const struct tr_inlined *tr_sources_inlined_at(tr_sources *sources, uint32_t module,
                                               uint64_t address);

/* Prints a warning, once, and keeps it for tr_sources_warnings(). */
void tr_sources_warn(tr_sources *sources, const char *format, ...) G_GNUC_PRINTF(2, 3);
const GPtrArray *tr_sources_warnings(const tr_sources *sources);

#endif
