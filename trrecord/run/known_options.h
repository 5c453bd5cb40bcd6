/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Each of trrecord's options: its name, its line of help, and how its value is checked. */
#ifndef TRRECORD_RUN_KNOWN_OPTIONS_H
#define TRRECORD_RUN_KNOWN_OPTIONS_H

#include "options.h"

#define REC_MIB (UINT64_C(1) << 20)

struct rec_known_option {
    char letter;
    const char *name, *value_name, *summary;
    /* Returns NULL, what is wrong with the value, or rec_option_answered once it has printed. */
    const char *(*set)(struct rec_options *options, const char *value);
};

extern const struct rec_known_option rec_known_options[];
extern const size_t rec_nknown_options;
extern const char rec_option_answered[];

#endif
