/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * The tokens that only the module stores. They are apart from feed.h, as Bochs is built anew when
 * that changes. Each keeps a detail where feed.h's have a slot.
 */
#ifndef INSTR_RING_EVENTS_H
#define INSTR_RING_EVENTS_H

#include "libtrace/include/accesses.h"
#include "libtrace/include/marks.h"
#include "ring.h"

enum {
    TR_EVENT_NUMBER = TR_EVENT_ACCESS + 1, /* value: the operand of the mark that follows */
    TR_EVENT_TEXT,  /* the same, a string that the recorder frees; detail: enum tr_text_flaw */
    TR_EVENT_MARK,  /* the piece ends in a mark. Detail: its type; value: a struct tr_mark_name */
    TR_EVENT_CLOCK, /* the program read a clock */
};

/* There is one for each distinct name, and it lasts. */
struct tr_mark_name {
    const char *text;
    size_t length;
    enum tr_text_flaw flaw;
    /* The recorder's own: the row in which this name was last used, plus 1, by type. */
    struct {
        uint32_t process, row_plus_one;
    } known[TR_MARK_TYPES];
};

/* How an instruction's accesses, as the emulator makes them, become those of the trace. */
enum tr_access_style {
    TR_STYLE_MERGED,      /* those that touch are one */
    TR_STYLE_APART,       /* a string instruction without REP */
    TR_STYLE_ELEMENTS,    /* a gather or scatter: a fault keeps what it has done */
    TR_STYLE_REP,         /* only the first iteration's are needed; TR_EVENT_REPS counts them */
    TR_STYLE_BYTE_MASKED, /* MASKMOVQ and MASKMOVDQU, which the emulator runs as read-modify-write
                           */
};

#endif
