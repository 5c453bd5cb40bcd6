/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Cuts a trace's bytes into checked records. */
#ifndef TR_SOURCE_H
#define TR_SOURCE_H

#include "input.h"
#include "reader.h"

struct tr_source {
    struct tr_input *input;
    uint64_t skippable_nbytes;
    GString *framing;
    /* The record that was read last. */
    uint64_t offset;
    uint8_t type;
    GString *payload;
    uint32_t check;
};

void tr_source_init(struct tr_source *source, int fd);
void tr_source_clear(struct tr_source *source);

/* On failure each of these fills `err` and returns false. */
bool tr_source_read_header(struct tr_source *source, struct tr_error *err);
bool tr_source_read_record(struct tr_source *source, struct tr_error *err);
bool tr_source_read_nothing_more(struct tr_source *source, struct tr_error *err);

/* Fills `err` and returns false. */
bool tr_error_set(struct tr_error *err, uint64_t offset, const char *format, ...)
    G_GNUC_PRINTF(3, 4);

/* What a walk needs of an open trace: its source, and how much of it was accepted. */
struct tr_extent {
    uint64_t nchunks;
    uint32_t check; /* of the last chunk's path record */
};

struct tr_source *tr_trace_source(struct tr_trace *trace);
struct tr_extent tr_trace_extent(const struct tr_trace *trace);

#endif
