/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Assertions on whole traces. */
#ifndef TESTS_UNIT_LIBTRACE_EXPECT_H
#define TESTS_UNIT_LIBTRACE_EXPECT_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "libtrace/packed/decoder.h"
#include "sample.h"

#define TEST(name) static void name(G_GNUC_UNUSED void **state)

struct opened {
    int fd;
    struct tr_trace *trace; /* or NULL, and `error` says why */
    struct tr_error error;
};

struct opened open_bytes(const void *bytes, size_t nbytes, unsigned flags);
struct opened skim_bytes(const GString *bytes);
void close_opened(struct opened *opened);

/* All the steps, or NULL with `err` filled. */
GArray *decode_all(struct tr_trace *trace, struct tr_error *err);

void expect_text(const char *text, const char *part);
/* The trace is refused, with `cause` in the message. Returns the offset. */
uint64_t expect_refusal(const GString *bytes, const char *cause);
/* The trace's sums, in all and for each process, are those of these steps. */
void expect_sums(struct tr_trace *trace, const GArray *steps);
/* The trace holds the sample's first steps, and sums that match them. Returns how many. */
size_t expect_prefix(struct tr_trace *trace, const struct sample *sample);
/* The trace holds all of the sample. */
void expect_sample(struct tr_trace *trace, const struct sample *sample);
void expect_bytes_hold(const GString *bytes, const struct sample *sample);

#endif
