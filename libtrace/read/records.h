/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Cuts a trace's bytes into checked records. */
#ifndef LIBTRACE_READ_RECORDS_H
#define LIBTRACE_READ_RECORDS_H

#include "error.h"
#include "input.h"
#include "libtrace/format/format.h"

struct tr_records {
    struct tr_input *input;
    uint32_t version; /* of the format */
    uint64_t skippable_nbytes;
    struct tr_bytes *framing;
    /* The record that was read last. */
    uint64_t offset;
    uint8_t type, last_type; /* the latter is of the one before */
    struct tr_bytes *payload;
    uint32_t check;
};

void tr_records_init(struct tr_records *records, int fd);
/* To read again what `scanned` has read. It starts with a seek or a rewind. */
void tr_records_share(struct tr_records *records, const struct tr_records *scanned);
void tr_records_clear(struct tr_records *records);

/* On failure each of these fills `err` and returns false. */
bool tr_records_read_header(struct tr_records *records, struct tr_error *err);
bool tr_records_rewind(struct tr_records *records, struct tr_error *err); /* to the first */
bool tr_records_next(struct tr_records *records, struct tr_error *err);
/* Of the gzip member that ends with the last record. A seek would forget its damage. */
bool tr_records_check_trailer(struct tr_records *records, struct tr_error *err);
bool tr_records_expect_end(struct tr_records *records, struct tr_error *err);

/* A position between two records. */
struct tr_records_position {
    struct tr_input_position input;
    uint32_t check;
};

/* False when reading cannot start afresh from here. */
bool tr_records_tell(struct tr_records *records, struct tr_records_position *position);
void tr_records_seek(struct tr_records *records, struct tr_records_position position);

#define TR_ROLE(role) (1U << (role))

/*
 * Passes over the next gzip member without inflating it, if its role is in the set `roles`. With
 * `verifies`, its bytes must also match their CRC. Stays and returns false if it cannot.
 */
bool tr_records_skip_member(struct tr_records *records, unsigned roles, bool verifies,
                            enum tr_member_role *role);

#endif
