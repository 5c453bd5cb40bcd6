/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * The events that only the module stores. They are apart from ring.h, as Bochs is built anew when
 * that changes. Each keeps a detail where ring.h's have a slot.
 */
#ifndef BOCHS_INSTR_RING_EVENTS_H
#define BOCHS_INSTR_RING_EVENTS_H

#include "libtrace/include/accesses.h"
#include "libtrace/include/marks.h"
#include "ring.h"

enum {
    TB_EVENT_NUMBER = TB_EVENT_ACCESS + 1, /* value: the operand of the mark that follows */
    TB_EVENT_TEXT,  /* the same, a string that the recorder frees; detail: enum tr_text_status */
    TB_EVENT_MARK,  /* ends the superblock. Detail: its type; value: a struct tb_mark_name */
    TB_EVENT_CLOCK, /* a clock was read. Detail: the stack pointer's low bits; value: nanoseconds */
    TB_EVENT_PAUSE, /* value: the position of a PAUSE in the running superblock, from 1 */
    TB_EVENT_STACK_LOAD, /* the stack pointer is loaded; value: the word that it is from, or 0 */
};

/* There is one for each distinct name, and it lasts. */
struct tb_mark_name {
    const char *text;
    size_t length;
    enum tr_text_status text_status;
    /* The recorder's own: the row in which this name was last used, plus 1, by type. */
    struct {
        uint32_t process, row_plus_one;
    } known[TR_MARK_TYPES];
};

/* How an instruction's accesses, as the emulator makes them, become those of the trace. */
enum tb_access_style {
    TB_STYLE_MERGED,      /* those that touch are one */
    TB_STYLE_APART,       /* a string instruction without REP */
    TB_STYLE_ELEMENTS,    /* a gather or scatter: a fault keeps what it has done */
    TB_STYLE_REP,         /* only the first iteration's are needed; TB_EVENT_REPS counts them */
    TB_STYLE_BYTE_MASKED, /* MASKMOVQ and MASKMOVDQU, emulated as read-modify-write */
};

#endif
