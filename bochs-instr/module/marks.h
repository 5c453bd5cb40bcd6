/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Recognises the instructions of docs/marks.md, and turns them into events when they run. */
#ifndef BOCHS_INSTR_MODULE_MARKS_H
#define BOCHS_INSTR_MODULE_MARKS_H

#include "bochs-instr/ring/events.h"

/* An instruction, and the registers as it starts. */
struct tb_mark_insn {
    uint64_t vaddr;
    unsigned nbytes, bits;
    uint64_t ax, bx, cx, dx, di;
    bool is_recorded;
};

/* When decoding: whether these bytes are one of trmark.h's no-ops, and if so what they hold. */
bool tb_marks_decode_own(const uint8_t *bytes, unsigned nbytes, unsigned *form,
                         int32_t *displacement);
/* Whether they may be part of another tool's mark. `bytes` lies in the host's copy of its page,
 * unless the instruction crosses the end of that. The registers are not needed. */
bool tb_marks_may_be_foreign(const uint8_t *bytes, const struct tb_mark_insn *insn);

/* When running. Either may fault, before it stores any event. A mark must end its superblock. */
void tb_marks_run_own(const struct tb_mark_insn *insn, unsigned form, int32_t displacement);
/* Returns whether it was one. */
bool tb_marks_run_foreign(const struct tb_mark_insn *insn);

#endif
