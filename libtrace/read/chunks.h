/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The chunks that were accepted as a trace was opened, and how to read any of them again. */
#ifndef LIBTRACE_READ_CHUNKS_H
#define LIBTRACE_READ_CHUNKS_H

#include "libtrace/format/sums.h"
#include "scanner.h"

struct tr_chunk {
    struct tr_records_position end;
    bool can_seek; /* to `end` */
    bool has_marks;
    struct tr_bytes *outline;  /* a payload, or NULL */
    uint32_t counts_end;       /* its thread counts lie between the last chunk's and this index */
    uint32_t dictionary_start; /* the first chunk whose paths it may use */
    uint64_t sums_hash;        /* sums are checked only once, and a CRC is easy to match */
};

/* The instructions that one lane retired in one chunk. */
struct tr_thread_count {
    uint32_t process;
    bool is_kernel;
    uint64_t ninstructions;
};

/* The chunks from the first in which a process ran to the last. Both are 0 if it never did. */
struct tr_chunk_span {
    uint32_t first, end;
};

/* The payloads of one chunk. One that it lacks is empty; one that was not wanted may be. */
struct tr_chunk_parts {
    struct tr_bytes *paths, *operands, *accesses, *pages, *sequence;
    struct tr_sums sums;
    uint64_t offset; /* of the last record that was read */
};

/* Once the trace is open, nothing here changes. */
struct tr_chunks {
    const struct tr_records *scanned;
    const struct tr_tables *tables;
    struct tr_array *list;          /* struct tr_chunk */
    struct tr_array *thread_counts; /* struct tr_thread_count */
    struct tr_array *spans;         /* struct tr_chunk_span, by process */
    uint64_t seed;                  /* of the hashes */
    uint32_t version;               /* of the format */
};

/* A position of its own in the file. Two threads may share one. */
struct tr_chunk_reader {
    const struct tr_chunks *chunks;
    pthread_mutex_t lock; /* of the rest */
    struct tr_records records;
    uint32_t next; /* the chunk at which `records` stands, or TR_NONE */
};

/* Borrows both. */
void tr_chunks_init(struct tr_chunks *chunks, const struct tr_records *scanned,
                    const struct tr_tables *tables);
uint64_t tr_chunks_hash(const struct tr_chunks *chunks, const struct tr_bytes *payload);
/* The chunk has these sums, and ends with `sequence`. Takes `outline`. */
void tr_chunks_add(struct tr_chunks *chunks, const struct tr_sums *sums, uint64_t sums_hash,
                   struct tr_bytes *outline, const struct tr_scanned *sequence);
/* How many end before instruction number `at` of `process`, or of any for TR_NONE. */
uint32_t tr_chunks_before(const struct tr_chunks *chunks, uint32_t process, uint64_t at,
                          bool numbers_kernel);
/* How many there are up to the last that may hold such an instruction, or an earlier one. */
uint32_t tr_chunks_through(const struct tr_chunks *chunks, uint32_t process, uint64_t at,
                           bool numbers_kernel);
struct tr_chunk_span tr_chunks_span(const struct tr_chunks *chunks, uint32_t process);
bool tr_chunks_has_process(const struct tr_chunks *chunks, uint32_t number, uint32_t process);

void tr_chunk_parts_init(struct tr_chunk_parts *parts);
void tr_chunk_parts_clear(struct tr_chunk_parts *parts);
/* Returns true if there is no cause. */
bool tr_chunk_parts_check(const struct tr_chunk_parts *parts, const char *cause,
                          struct tr_error *err);

/* Borrows `chunks`. */
void tr_chunk_reader_init(struct tr_chunk_reader *reader, const struct tr_chunks *chunks);
void tr_chunk_reader_clear(struct tr_chunk_reader *reader);
/* `roles` is a set of TR_ROLE()s: what is wanted. On failure fills `err` and returns false. */
bool tr_chunks_read(struct tr_chunk_reader *reader, uint32_t number, unsigned roles,
                    struct tr_chunk_parts *parts, struct tr_error *err);

static inline const struct tr_chunk *tr_chunk_at(const struct tr_chunks *chunks, uint32_t number)
{
    return &TR_ARRAY_AT(chunks->list, struct tr_chunk, number);
}

static inline uint64_t tr_thread_count_numbered(const struct tr_thread_count *count,
                                                bool numbers_kernel)
{
    return numbers_kernel || !count->is_kernel ? count->ninstructions : 0;
}

/* Where a chunk's thread counts start. `number` may be one past the last. */
static inline const struct tr_thread_count *tr_chunks_counts(const struct tr_chunks *chunks,
                                                             uint32_t number)
{
    return &TR_ARRAY_AT(chunks->thread_counts, struct tr_thread_count,
                        number ? tr_chunk_at(chunks, number - 1)->counts_end : 0);
}

#endif
