/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The first pass over a trace's records. In a large one, another thread inflates the next few. */
#ifndef LIBTRACE_READ_SCANNER_H
#define LIBTRACE_READ_SCANNER_H

#include "records.h"

struct tr_scanner;

struct tr_scanned {
    uint8_t type;
    uint64_t offset;
    struct tr_bytes
        *payload; /* NULL for a SEQUENCE that was passed over; other such records do not come */
    /* Only for a SEQUENCE. */
    struct tr_records_position end;
    bool can_seek;
};

/*
 * Has the use of `records`, which stand after the header, until it is freed. They then stand after
 * END if that has come. With `skims`, the gzip members that it passes over are not even read.
 */
struct tr_scanner *tr_scanner_new(struct tr_records *records, bool skims);
void tr_scanner_free(struct tr_scanner *scanner);
/* The record lasts until the next call. None follows END, or NULL, which comes with `err`. */
const struct tr_scanned *tr_scanner_next(struct tr_scanner *scanner, struct tr_error *err);

#endif
