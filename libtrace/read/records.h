/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Cuts a trace's bytes into checked records. */
#ifndef LIBTRACE_READ_RECORDS_H
#define LIBTRACE_READ_RECORDS_H

#include "input.h"
#include "reader.h"

struct tr_records {
    struct tr_input *input;
    uint64_t skippable_nbytes;
    GString *framing;
    /* The record that was read last. */
    uint64_t offset;
    uint8_t type;
    GString *payload;
    uint32_t check;
};

void tr_records_init(struct tr_records *records, int fd);
void tr_records_clear(struct tr_records *records);

/* On failure each of these fills `err` and returns false. */
bool tr_records_read_header(struct tr_records *records, struct tr_error *err);
bool tr_records_next(struct tr_records *records, struct tr_error *err);
bool tr_records_expect_end(struct tr_records *records, struct tr_error *err);

/* Fills `err` and returns false. */
bool tr_error_set(struct tr_error *err, uint64_t offset, const char *format, ...)
    G_GNUC_PRINTF(3, 4);

/* A position between two records. */
struct tr_records_position {
    struct tr_input_position input;
    uint32_t check;
};

/* False when reading cannot start afresh from here. */
bool tr_records_tell(struct tr_records *records, struct tr_records_position *position);
void tr_records_seek(struct tr_records *records, struct tr_records_position position);
/* After a chunk's sums: moves past its path unread, or stays and returns false if it cannot. */
bool tr_records_skip_path(struct tr_records *records);

/* What a decoder needs of an open trace: its records, and the chunks that were accepted. */
struct tr_chunk {
    struct tr_records_position end;
    bool can_seek;       /* to `end` */
    uint32_t counts_end; /* its thread counts lie between the last chunk's and this index */
};

/* The instructions that one thread retired in one chunk. */
struct tr_thread_count {
    uint32_t process;
    uint64_t ninstructions;
};

struct tr_chunks {
    GArray *chunks;        /* struct tr_chunk */
    GArray *thread_counts; /* struct tr_thread_count */
};

struct tr_records *tr_trace_records(struct tr_trace *trace);
const struct tr_chunks *tr_trace_chunks(const struct tr_trace *trace);

#endif
