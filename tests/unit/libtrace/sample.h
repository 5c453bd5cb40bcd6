/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Seeded random traces, and the means to move traces between memory and files. */
#ifndef TESTS_UNIT_LIBTRACE_SAMPLE_H
#define TESTS_UNIT_LIBTRACE_SAMPLE_H

#include "libtrace/format/tables.h"
#include "libtrace/write/writer.h"

#define STEP(kind, operand) ((tr_step)(operand) << TR_STEP_KIND_BITS | TR_STEP_##kind)

/*
 * Threads 0 and 2, mark 0 and the first half of the blocks are in process 0, and the rest in 1. But
 * both may run the blocks that are in a module.
 */
#define SAMPLE_CAUSES TR_CAUSE_KINDS
#define SAMPLE_THREADS 3

struct sample {
    struct tr_tables tables;
    GArray *steps, *digests;
    struct tr_ending ending;
};

/* It has about `nchunks` chunks, which huge gaps close. */
void sample_init(struct sample *sample, uint32_t seed, uint32_t nblocks, uint32_t nsteps,
                 uint32_t nchunks);
void sample_clear(struct sample *sample);
void sample_define(const struct sample *sample, struct tr_writer *w);
/* The trace, with the steps handed over `batch` at a time. */
GString *sample_write(const struct sample *sample, size_t batch);
/* With `ends_chunks`, a chunk ends after each batch. */
GString *sample_write_in_chunks(const struct sample *sample, size_t batch, bool ends_chunks);

/* Between the tests' strings and the library's. The first frees its argument. */
GString *string_from(struct tr_bytes *bytes);
#define BYTES_OF(string) (&(struct tr_bytes){ (string)->str, (string)->len, 0 })

/* A descriptor at the start of a file in memory. */
int file_holding(const void *bytes, size_t nbytes);
/* Closes `fd`. */
GString *file_contents(int fd);
GString *gunzipped(const GString *gzip);
GString *gzipped(const GString *plain);

#endif
