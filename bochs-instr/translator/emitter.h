/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* One translation in the making, and the parts that emit it. */
#ifndef BOCHS_INSTR_TRANSLATOR_EMITTER_H
#define BOCHS_INSTR_TRANSLATOR_EMITTER_H

#include "decode.h"
#include "translations.h"

/* An instruction can stop five times, and be emitted twice. */
#define TB_MAX_STUBS (10 * TB_SUPERBLOCK_MAX_LENGTH)

/* What the code so far has done to the ring and the stack pointer. */
struct tb_progress {
    unsigned nth;       /* the instruction in hand */
    unsigned naccesses; /* events that lie beyond the cursor, until an exit moves it */
    int64_t sp_move;    /* since the translation's start */
    bool is_sp_unknown;
    enum tb_vectors vectors; /* that are known to be loaded */
};

struct tb_emitter {
    struct tb_code code;
    const struct tb_source *source;
    struct tb_translation *translation;
    bool is_user, logs_exits, logs_accesses;
    unsigned word_nbytes;
    struct tb_progress at;
    unsigned naccesses_before; /* the instruction in hand */

    /* Code for what seldom happens goes after the rest. */
    unsigned nstubs, nexits;
    struct tb_stub {
        struct tb_label label;
        union tb_site site;
        struct tb_rm address;
        enum tb_vectors vectors; /* to load, and if that works to resume with */
        const uint8_t *resume;
    } stubs[TB_MAX_STUBS];
    struct tb_late_exit {
        struct tb_label label;
        struct tb_progress at;
        uint64_t target;
    } exits[TB_SUPERBLOCK_MAX_LENGTH];

    /* Where a group's check fails, a detour runs the same instructions with a check for each. */
    bool is_in_detour;
    unsigned ndetours;
    struct tb_detour {
        struct tb_label label;
        unsigned first_nth, last_nth;
    } detours[TB_FRAME_NGROUPS];
};

/* In exits.c. A stop leaves the instruction in hand, which has had no effect, to the interpreter.
 */
void tb_emit_entrances(struct tb_emitter *e);
void tb_emit_stop(struct tb_emitter *e, enum tb_stop why);
/* `address` is what missed the TLB. */
void tb_emit_stop_if_rcx_zero(struct tb_emitter *e, enum tb_stop why, struct tb_rm address);
/* Makes RCX 0 unless it is less than a page's size. */
void tb_emit_is_offset(struct tb_emitter *e);
void tb_emit_exit(struct tb_emitter *e, bool is_taken, uint64_t target);
void tb_emit_branch(struct tb_emitter *e, enum tb_condition condition, uint64_t target);
/* Finds the code for the target in TB_ADDRESS, or stops. Returns the word that holds it. */
struct tb_rm tb_emit_look_up(struct tb_emitter *e);
void tb_emit_indirect_exit(struct tb_emitter *e, struct tb_rm code);
void tb_emit_late_exits(struct tb_emitter *e);
void tb_emit_stubs(struct tb_emitter *e);

/* In operands.c. Returns the host register that holds it: its home, or else `scratch`. */
unsigned tb_emit_get(struct tb_emitter *e, unsigned guest_register, unsigned scratch);
void tb_emit_set(struct tb_emitter *e, unsigned guest_register, unsigned reg);
/* Puts the address of the memory operand, without its segment, in `reg`. */
void tb_emit_address(struct tb_emitter *e, const struct tb_insn *insn, unsigned nbytes,
                     unsigned reg);
/*
 * These check an access, note it for the trace, and return where the host has its bytes. They use
 * all three scratch registers, and the result needs all but RCX.
 */
struct tb_rm tb_emit_access(struct tb_emitter *e, const struct tb_insn *insn);
struct tb_rm tb_emit_stack_access(struct tb_emitter *e, const struct tb_insn *insn);
/* The same, or the home of a register operand. */
struct tb_rm tb_emit_source(struct tb_emitter *e, const struct tb_insn *insn, unsigned nth);
/* Only notes it for the trace: it cannot fault. */
void tb_emit_prefetch(struct tb_emitter *e, const struct tb_insn *insn);

/* In copy.c. */
void tb_emit_copy(struct tb_emitter *e, const struct tb_insn *insn);

/* In forms.c. Any instruction that is not left to its handler. */
void tb_emit_insn(struct tb_emitter *e, const struct tb_insn *insn);

#endif
