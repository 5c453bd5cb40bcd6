/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Frames records and writes them as whole gzip members. */
#ifndef LIBTRACE_WRITE_SINK_H
#define LIBTRACE_WRITE_SINK_H

#include <glib.h>

#include "libtrace/format/array.h"
#include "libtrace/format/format.h"

struct tr_sink {
    int fd;
    struct tr_bytes *pending; /* the next gzip member, not yet deflated */
    uint32_t pending_crc;     /* of that, for gzip */
    size_t nnoisy;            /* bytes at its end that may not be worth deflating */
    GByteArray *member;       /* kept, as fresh memory for each costs page faults */
    uint32_t check;           /* of the stream so far */
    uint32_t written_check;   /* of the stream before `pending` */
    char *error;              /* the first failure, after which nothing is written */
};

/* Writes the header. */
void tr_sink_init(struct tr_sink *sink, int fd);
void tr_sink_clear(struct tr_sink *sink);
void tr_sink_fail(struct tr_sink *sink, const char *cause);
void tr_sink_record(struct tr_sink *sink, uint8_t type, const struct tr_bytes *payload);
/* Writes the records since the last flush, if any, as one gzip member. */
void tr_sink_flush(struct tr_sink *sink, enum tr_member_role role);

#endif
