/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The constants and limits of the file format, as docs/trace-format.md states them. */
#ifndef LIBTRACE_FORMAT_FORMAT_H
#define LIBTRACE_FORMAT_FORMAT_H

#include "libtrace/include/model.h"

#define TR_MAGIC "\x89TRF\r\n\x1a\n"
#define TR_MAGIC_NBYTES 8
#define TR_FORMAT_VERSION 2
#define TR_RECORD_HEAD_NBYTES 5

enum tr_record_type {
    /* Definitions, in an order in which each table refers only to itself and earlier ones. */
    TR_RECORD_METADATA = 1,
    TR_RECORD_PROCESSES,
    TR_RECORD_EXECS,
    TR_RECORD_THREADS,
    TR_RECORD_MODULES,
    TR_RECORD_SYMBOLS,
    TR_RECORD_INSNS,
    TR_RECORD_BLOCKS,
    TR_RECORD_MARKS,
    TR_RECORD_CAUSES,
    TR_RECORD_LAST_DEFINITION = TR_RECORD_CAUSES,
    /* A chunk is its sums, any new paths, any side records, and its sequence. */
    TR_RECORD_SUMS = 0x20,
    TR_RECORD_SEQUENCE,
    TR_RECORD_OPERANDS,
    TR_RECORD_ACCESSES,
    TR_RECORD_PATHS,
    TR_RECORD_END = 0x7f,
    TR_RECORD_SKIPPABLE = 0x80, /* set in each type that a reader may pass over */
    TR_RECORD_OUTLINE,          /* after a chunk's sums */
    TR_RECORD_PAGES,            /* a side record */
};

/* What a gzip member holds, for a reader that wants to pass it without inflating. */
enum tr_member_role {
    TR_MEMBER_HEADER,
    TR_MEMBER_TABLES,
    TR_MEMBER_SEQUENCE,
    TR_MEMBER_END,
    TR_MEMBER_SIDE,
    TR_MEMBER_PATHS,
    TR_MEMBER_SUMS,
    TR_MEMBER_ROLES
};

#define TR_MAX_METADATA (1U << 20)
#define TR_MAX_PROCESSES (1U << 20)
#define TR_MAX_EXECS (1U << 20)
#define TR_MAX_THREADS (1U << 20)
#define TR_MAX_MODULES (1U << 20)
#define TR_MAX_SYMBOLS (1U << 23)
#define TR_MAX_INSNS (1U << 25)
#define TR_MAX_BLOCKS (1U << 24)
#define TR_MAX_BLOCK_INSNS (1U << 27)
#define TR_MAX_MARKS (1U << 22)
#define TR_MAX_CAUSES ((1U << TR_CAUSE_BITS) - 1) /* so no step is all ones */
#define TR_MAX_KERNEL_COUNTS (1U << 24)
#define TR_MAX_PATHS (1U << 20) /* in the dictionary at one time */
#define TR_MAX_SUSPENDED_STACKS (1U << 22)
#define TR_MAX_FALLTHROUGHS (1U << 24)
#define TR_MAX_STRING_NBYTES (1U << 20)
#define TR_MAX_ALL_STRINGS_NBYTES (1U << 28)
#define TR_MAX_RECORD_NBYTES (1U << 26)
#define TR_MAX_CHUNK_STEPS (1U << 22)
#define TR_MAX_CHUNK_ACCESSES (1U << 22) /* before its last step */
#define TR_MAX_TOTAL ((uint64_t)INT64_MAX)

/* Skippable records may fill this much, plus this many times the file's bytes so far. */
#define TR_SKIPPABLE_FREE_NBYTES (1U << 26)
#define TR_SKIPPABLE_MAX_RATIO 64

#endif
