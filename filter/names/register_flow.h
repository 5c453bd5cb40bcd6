/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Traces the register of an indirect call back to its load, through the code that ran. */
#ifndef FILTER_NAMES_REGISTER_FLOW_H
#define FILTER_NAMES_REGISTER_FLOW_H

#include "functions.h"

struct tf_register_flow;

/* A number for what an instruction loads, or TR_NONE if that is of no interest. */
typedef uint32_t tf_load_judge(const struct tr_insn *insn, const void *data);

/* Borrows `functions` and `data`. `insns` holds the numbers of whole functions' instructions. */
struct tf_register_flow *tf_register_flow_new(const struct tf_functions *functions,
                                              const GArray *insns, tf_load_judge *judge,
                                              const void *data);
void tf_register_flow_free(struct tf_register_flow *flow);

/* For a call or jump through a register: what every path to it loads there. Else TR_NONE. */
uint32_t tf_register_flow_target(struct tf_register_flow *flow, uint32_t insn);

#endif
