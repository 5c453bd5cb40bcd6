/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What the host's processor can do. */
#ifndef BOCHS_INSTR_TRANSLATOR_HOST_H
#define BOCHS_INSTR_TRANSLATOR_HOST_H

#include <Zydis/Zydis.h>
#include <stdbool.h>

struct tb_host {
    bool can_translate; /* it has what translated code assumes: x86-64-v3, but for FMA and F16C */
    bool has_avx512;
    bool runs[ZYDIS_ISA_SET_MAX_VALUE + 1]; /* and the translator may use it */
    /* The manuals leave these open. Bochs does as the processors that we know. */
    bool logic_clears_af, bit_tests_keep_flags;
};

/* `lacks` has the TB_LACKS_* flags of features to hide. */
void tb_host_examine(struct tb_host *host, unsigned lacks);

#endif
