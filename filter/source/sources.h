/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Source lines for a trace's instructions, only ever from the recorded build of each module. */
#ifndef FILTER_SOURCE_SOURCES_H
#define FILTER_SOURCE_SOURCES_H

#include "build.h"

typedef struct tf_sources tf_sources;

/* Borrows `profile`. NULL on failure, which is an --elf that cannot be read. */
tf_sources *tf_sources_new(const tf_profile *profile, GError **error);
/* The same, but it only keeps its warnings. */
tf_sources *tf_sources_new_quiet(const tf_profile *profile);
void tf_sources_free(tf_sources *sources);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(tf_sources, tf_sources_free)

/* Never NULL, even for TR_NONE. The first call for a module warns if its build is not found. */
const struct tf_build *tf_sources_build(tf_sources *sources, uint32_t module);
/* Unknown too for an instruction that the program rewrote. */
struct tf_line tf_sources_line(tf_sources *sources, uint32_t insn);
/* `address` is as objdump shows it. */
struct tf_line tf_sources_line_at(tf_sources *sources, uint32_t module, uint64_t address);
/* The same, but in inlined code the line of the outermost call, so within the function itself. */
struct tf_line tf_sources_outer_line(tf_sources *sources, uint32_t module, uint64_t address);
/* The innermost inlined call that `address` lies in, or NULL. */
const struct tf_inlined *tf_sources_inlined_at(tf_sources *sources, uint32_t module,
                                               uint64_t address);
/* The same for an instruction, unless the program rewrote it. */
const struct tf_inlined *tf_sources_inlined(tf_sources *sources, uint32_t insn);
/* Whether one of the profile's functions has DWARF. */
bool tf_sources_describes(tf_sources *sources, uint32_t function);
/* The source function of which one of the profile's functions is the whole code, or NULL. */
const struct tf_source_function *tf_sources_function(tf_sources *sources, uint32_t function);
/* Why inlined calls that the module describes could not be read, for the caller to free; or NULL.
 */
char *tf_sources_inlining_problem(tf_sources *sources, uint32_t module);

/* Prints a warning, once, and keeps it for tf_sources_warnings(). */
void tf_sources_warn(tf_sources *sources, const char *format, ...) G_GNUC_PRINTF(2, 3);
const GPtrArray *tf_sources_warnings(const tf_sources *sources);

#endif
