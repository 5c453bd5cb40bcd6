/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* How translated code keeps the guest's state, and the routines by which it is entered and left. */
#ifndef BOCHS_INSTR_TRANSLATOR_GATE_H
#define BOCHS_INSTR_TRANSLATOR_GATE_H

#include "assembler.h"
#include "translator.h"

/*
 * The host's registers that hold none of the guest's. RCX is scratch too, as only a jump on RCX
 * leaves the flags alone. The scratch registers need no REX prefix, so they can go with AH.
 */
enum {
    TB_ADDRESS = TB_RDI, /* scratch: a guest's address */
    TB_ENTRY = TB_RSI,   /* scratch: an index in a table, and then what that holds */
    TB_CURSOR = TB_R14,  /* in the ring */
    TB_BUDGET = TB_R15,  /* counts down, and has an upper half of 0 once the ticks are used up */
};

/* SHRX needs a register for its count, so the budget's low bits stay 12 and RSP's are 56. */
#define TB_BUDGET_PER_TICK 64

/* The host's stack holds six of the guest's registers, and then: */
enum {
    TB_FRAME_SAVED_FLAGS = 48,
    TB_FRAME_SAVED_WORD = 56,
    TB_FRAME_GROUPS = 64, /* what each adds to an address */
    TB_FRAME_NGROUPS = 8,
    TB_FRAME_NBYTES = TB_FRAME_GROUPS + 8 * TB_FRAME_NGROUPS,
};

/* Vector registers stay in the emulator's memory until an instruction needs them. */
enum tb_vectors { TB_VECTORS_NONE, TB_VECTORS_XMM, TB_VECTORS_ALL, TB_VECTOR_LEVELS };

/* Why translated code left an instruction to the interpreter. */
enum tb_stop { TB_STOP_HANDLER, TB_STOP_TLB, TB_STOP_JUMP, TB_STOP_OTHER };

#define TB_TRANSLATION_NBITS 18

/* Where it did so. Stubs hold this as a constant. */
union tb_site {
    struct {
        uint32_t translation : TB_TRANSLATION_NBITS, nth : 5, naccesses : 7, stop : 2;
    };
    uint32_t word;
};

/* What the routines share with C. */
struct tb_gate {
    const uint8_t *code;
    uint32_t *cursor;
    uint64_t budget;
    uint32_t flags; /* as tb_emit_read_flags() gives them */
    uint32_t may_load_vectors;
    uint32_t has_vectors[TB_VECTOR_LEVELS];
    uint64_t segment_bases[2];
    uint32_t has_segment[2];
    uint32_t host_mxcsr;
    uint64_t host_sp;

    /* On leaving: TB_ENTRY and TB_ADDRESS, and whether they mean a site and what it missed. */
    uint64_t entry, address;
    uint32_t is_inside;

    void (*enter)(void);
    const uint8_t *leave_inside;  /* before the site in TB_ENTRY */
    const uint8_t *leave_for;     /* the superblock at TB_ADDRESS. TB_ENTRY may hold a link to it */
    const uint8_t *leave_by_link; /* in TB_ENTRY */
    const uint8_t *load_vectors[TB_VECTOR_LEVELS]; /* to be called. RCX is 0 if it could not */
};
extern struct tb_gate tb_gate;

/* A host register, or a word of the frame. */
struct tb_rm tb_home_of(unsigned guest_register);

static inline struct tb_rm tb_in_frame(int offset)
{
    return tb_at(TB_RSP, offset);
}

/* With `is_wide`, the host holds all of AVX-512's registers. */
void tb_gate_emit(struct tb_code *code, const struct tb_guest *guest, bool is_wide);

#endif
