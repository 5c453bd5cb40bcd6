/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Carries what the CPU did from the emulator's thread to the recorder's. The emulator only stores
 * a token for each piece of code that it leaves; naming, coding and compressing happen elsewhere.
 */
#ifndef INSTR_RING_RING_H
#define INSTR_RING_RING_H

#include <stddef.h>
#include <stdint.h>

#include "libtrace/include/model.h"

/*
 * A piece is one of Bochs's decoded traces: straight-line code at one address, which runs from its
 * first instruction until a branch is taken or something interrupts. Each decoded instruction has
 * a slot, and a later piece may take the same slots over.
 */
#define TR_PIECE_MAX_LENGTH 32
#define TR_SLOT_COUNT (1U << 20)

struct tr_piece_insn {
    uint32_t slot;
    uint8_t kind; /* enum tr_insn_kind */
    uint8_t nbytes;
    uint8_t bytes[TR_INSN_MAX_NBYTES];
};

struct tr_piece {
    uint64_t vaddr;
    uint8_t bits;
    uint8_t length;
    struct tr_piece_insn insns[TR_PIECE_MAX_LENGTH]; /* allocated only up to `length` */
};

enum tr_token_kind {
    TR_TOKEN_EXIT,    /* a piece ran up to and including this slot; value: the stack pointer */
    TR_TOKEN_TAKEN,   /* the same, and that was a conditional branch, taken */
    TR_TOKEN_CUT,     /* the piece that starts at this slot stopped before the address in value */
    TR_TOKEN_REPS,    /* value: REP iterations */
    TR_TOKEN_PIECE,   /* value: a struct tr_piece, which the recorder frees */
    TR_TOKEN_THREAD,  /* value: the struct tr_task that runs from now on */
    TR_TOKEN_STACK,   /* value: the stack pointer for the token that follows */
    TR_TOKEN_SUSPEND, /* the kernel took over; value: the address of the next instruction */
    TR_TOKEN_SYSCALL, /* the same, at the thread's own request */
    TR_TOKEN_RESUME,  /* back in user mode; value: the address */
    TR_TOKEN_ACCESS   /* in place of a slot, the detail below; value: the address */
};

#define TR_TOKEN_KIND_BITS 5
#define TR_TOKEN_HEAD(kind, detail) ((uint32_t)(detail) << TR_TOKEN_KIND_BITS | (kind))

/* The detail of TR_TOKEN_ACCESS. While there are such tokens, TR_TOKEN_REPS has the first field. */
enum {
    TR_DETAIL_INSN_MASK = TR_PIECE_MAX_LENGTH - 1, /* the instruction's place in its piece */
    TR_DETAIL_STYLE_SHIFT = 5,                     /* of an enum tr_access_style */
    TR_DETAIL_STYLE_MASK = 7 << TR_DETAIL_STYLE_SHIFT,
    TR_DETAIL_DESCENDS = 1 << 8,
    TR_DETAIL_KIND_SHIFT = 9,
    TR_DETAIL_NBYTES_SHIFT = 11,
};

struct __attribute__((packed)) tr_token {
    uint32_t head; /* slot << TR_TOKEN_KIND_BITS | kind */
    uint64_t value;
};

/* This many tokens always fit past `full`, so that linked pieces can store theirs unchecked. */
#define TR_FEED_SLACK 8192

struct tr_feed_cursor {
    struct tr_token *next, *full;
};
extern struct tr_feed_cursor tr_feed;

typedef void tr_feed_consumer(void *context, const struct tr_token *tokens, size_t ntokens);
/* Run by the emulator's thread when it would otherwise wait. False when there is nothing to do. */
typedef bool tr_feed_helper(void *context);

void tr_feed_start(tr_feed_consumer *consume, tr_feed_helper *help, void *context);
/* Hands the stored tokens to the recorder's thread. */
void tr_feed_flush(void);
/* Returns once all tokens are consumed. Until the next flush the caller may use the context. */
void tr_feed_drain(void);
/* Drains, and ends the thread. */
void tr_feed_stop(void);

static inline void tr_feed_put_unchecked(uint32_t head, uint64_t value)
{
    struct tr_token *token = tr_feed.next++;
    token->head = head;
    token->value = value;
}

static inline void tr_feed_put(uint32_t head, uint64_t value)
{
    tr_feed_put_unchecked(head, value);
    if (tr_feed.next >= tr_feed.full)
        tr_feed_flush();
}

#endif
