/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* An instruction's registers as ChampSim numbers them, which also tell it the kind of a branch. */
#ifndef FILTER_REPORTS_STUDY_REGISTERS_H
#define FILTER_REPORTS_STUDY_REGISTERS_H

#include "libtrace/include/model.h"

/* Unused slots are 0. */
struct tf_registers {
    uint8_t written[2], read[4];
};

/* An x87 instruction's registers count from the top of the stack, which it may move. */
struct tf_dependences {
    struct tf_registers registers;
    bool is_x87;
    int8_t npushed, npopped; /* between its reads and its writes, and after both */
};

/* False if Zydis does not know it; a branch still gets the registers that show its kind. */
bool tf_dependences_decode(const struct tr_insn *insn, struct tf_dependences *dependences);
/* The registers of one execution. `*x87_top` starts as 0, and is the stream's. */
struct tf_registers tf_dependences_next(const struct tf_dependences *dependences, uint8_t *x87_top);

#endif
