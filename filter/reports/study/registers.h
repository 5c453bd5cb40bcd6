/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* An instruction's registers as ChampSim numbers them, which also tell it the kind of a branch. */
#ifndef FILTER_REPORTS_STUDY_REGISTERS_H
#define FILTER_REPORTS_STUDY_REGISTERS_H

#include "filter/names/disassembler.h"

/* Unused slots are 0. */
struct tf_registers {
    uint8_t written[2], read[4];
};

/* False if Capstone does not know it; a branch still gets the registers that show its kind. */
/* `intel` has Intel's syntax, and is left in Capstone's detail mode. */
bool tf_registers_decode(struct tf_disassembler *intel, const struct tr_insn *insn,
                         struct tf_registers *registers);

#endif
