/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* An instruction's registers as ChampSim numbers them, which also tell it the kind of a branch. */
#ifndef FILTER_REPORTS_STUDY_REGISTERS_H
#define FILTER_REPORTS_STUDY_REGISTERS_H

#include "filter/base/failure.h"
#include "libtrace/include/model.h"

/* Unused slots are 0. */
struct tr_registers {
    uint8_t written[2], read[4];
};

typedef struct tr_register_decoder tr_register_decoder;

/* NULL on failure. */
tr_register_decoder *tr_register_decoder_new(GError **error);
void tr_register_decoder_free(tr_register_decoder *decoder);
/* False if Capstone does not know the instruction, which then has only those of its branch kind. */
bool tr_registers_decode(tr_register_decoder *decoder, const struct tr_insn *insn,
                         struct tr_registers *registers);

#endif
