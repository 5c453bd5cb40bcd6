/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A trace's inflated bytes, from a file or a pipe, gzip or plain, as often as they are wanted. */
#ifndef LIBTRACE_READ_INPUT_H
#define LIBTRACE_READ_INPUT_H

#include "libtrace/format/array.h"

struct tr_input;

/* A position from which reading can start afresh. */
struct tr_input_position {
    uint64_t file_offset, offset;
};

/* Borrows `fd` and starts at its current position. */
struct tr_input *tr_input_new(int fd);
/* Another position in the same file, once all that is wanted of a pipe has been read. */
struct tr_input *tr_input_share(const struct tr_input *other);
void tr_input_free(struct tr_input *in);
void tr_input_rewind(struct tr_input *in);

/* False unless the input is plain, or stands between two gzip members. */
bool tr_input_tell(struct tr_input *in, struct tr_input_position *position);
void tr_input_seek(struct tr_input *in, struct tr_input_position position);
/* The file's own bytes. False when they are not all there, or while a pipe is still being read. */
bool tr_input_peek(const struct tr_input *in, uint64_t file_offset, void *bytes, size_t nbytes);

/* False when the stream ends or fails first. `to` then has all that came before. */
bool tr_input_append(struct tr_input *in, struct tr_bytes *to, size_t nbytes);
/* After a short read: NULL at a clean end, else the cause. */
const char *tr_input_error(const struct tr_input *in);
/* errno if the fault lies with the system and not with the trace's bytes; else 0. */
int tr_input_system_error(const struct tr_input *in);

uint64_t tr_input_offset(const struct tr_input *in);
/* How much of the file has been read, which is at most a buffer ahead of what was needed. */
uint64_t tr_input_file_nbytes(const struct tr_input *in);

#endif
