/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* An instruction's registers as ChampSim numbers them, which also tell it the kind of a branch. */
#ifndef FILTER_REPORTS_STUDY_REGISTERS_H
#define FILTER_REPORTS_STUDY_REGISTERS_H

#include "filter/base/failure.h"
#include "libtrace/include/model.h"

/* Unused slots are 0. */
struct tf_registers {
    uint8_t written[2], read[4];
};

typedef struct tf_register_decoder tf_register_decoder;

/* NULL on failure. */
tf_register_decoder *tf_register_decoder_new(GError **error);
void tf_register_decoder_free(tf_register_decoder *decoder);
/* False if Capstone does not know the instruction, which then has only those of its branch kind. */
bool tf_registers_decode(tf_register_decoder *decoder, const struct tr_insn *insn,
                         struct tf_registers *registers);

#endif
