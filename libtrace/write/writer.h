/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Streams a trace to a file. Memory grows with the tables, never with the number of steps. */
#ifndef LIBTRACE_WRITE_WRITER_H
#define LIBTRACE_WRITE_WRITER_H

#include <glib.h>

#include "libtrace/codec/access_coder.h"
#include "libtrace/codec/cutter.h"
#include "libtrace/format/page_map.h"

struct tr_writer;

/*
 * Borrows `fd`, which need not be seekable, and writes the header at once. The first failure
 * sticks and later calls do nothing, so callers need only check tr_writer_error() now and then.
 * From then on every row number is 0. A row or step that breaks the rules of model.h is a failure.
 * One thread at a time may use a writer.
 */
struct tr_writer *tr_writer_new(int fd);
/* NULL, or the cause of the first failure: a failed write, a limit or a broken rule. */
const char *tr_writer_error(const struct tr_writer *w);

/* Each copies what it is given and returns the new row's number. */
uint32_t tr_writer_process(struct tr_writer *w, const struct tr_process *process);
uint32_t tr_writer_thread(struct tr_writer *w, const struct tr_thread *thread);
uint32_t tr_writer_module(struct tr_writer *w, const struct tr_module *module);
uint32_t tr_writer_symbol(struct tr_writer *w, const struct tr_symbol *symbol);
uint32_t tr_writer_cause(struct tr_writer *w, const struct tr_cause *cause);
void tr_writer_exec(struct tr_writer *w, const struct tr_exec *exec);
void tr_writer_metadata(struct tr_writer *w, const char *key, const char *value);

/* These three return the number of an equal row when there is one. All processes share an
 * instruction that has a module, whatever its `process`. */
uint32_t tr_writer_insn(struct tr_writer *w, const struct tr_insn *insn);
uint32_t tr_writer_block(struct tr_writer *w, const uint32_t *insns, uint32_t length);
uint32_t tr_writer_mark(struct tr_writer *w, const struct tr_mark *mark);
/* tr_writer_insn() for each, but quicker. It may change their `process`. */
void tr_writer_insns(struct tr_writer *w, struct tr_insn *insns, size_t ninsns, uint32_t *rows);
/* The rows so far. */
const struct tr_tables *tr_writer_tables(const struct tr_writer *w);

/* The first step is a TR_STEP_THREAD. How steps are split among calls does not matter. */
void tr_writer_steps(struct tr_writer *w, const tr_step *steps, size_t nsteps);
/* A TR_STEP_MARK whose type has an operand can be added only so. */
void tr_writer_step_with_operand(struct tr_writer *w, uint32_t mark,
                                 const struct tr_mark_operand *operand);

/* A quicker way to add steps that have no accesses: see cutter.h. */
struct tr_path_room tr_writer_path_room(const struct tr_writer *w);
void tr_writer_find_paths(struct tr_writer *w, const struct tr_path_key *keys, size_t nkeys,
                          tr_item *items);
void tr_writer_took_paths(struct tr_writer *w, size_t npaths, uint64_t ninsns, tr_step last_step);

/* Before the first step: the trace will hold data accesses. Adds the metadata mem=1. */
void tr_writer_want_accesses(struct tr_writer *w);
/* Next: it will hold physical addresses too, which `pages` has as each step is added. Borrows that,
 * and adds the metadata physical=1. */
void tr_writer_want_pages(struct tr_writer *w, const struct tr_page_map *pages);
/* Step i made the accesses from first[i] up to, but not including, first[i + 1]. */
void tr_writer_steps_with_accesses(struct tr_writer *w, const tr_step *steps, size_t nsteps,
                                   const struct tr_access_lists *accesses, const uint32_t *first);

/* Ends the chunk here, as the writer otherwise does by itself. */
void tr_writer_close_chunk(struct tr_writer *w);
/* Writes what is pending and the end record. False on failure. `digests` has a uint64_t for each
 * thread, or is NULL. */
bool tr_writer_finish(struct tr_writer *w, const struct tr_ending *ending, const GArray *digests);
void tr_writer_free(struct tr_writer *w);

#endif
