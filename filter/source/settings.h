/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The options of the views that look at code. */
#ifndef FILTER_SOURCE_SETTINGS_H
#define FILTER_SOURCE_SETTINGS_H

#include "filter/profile/report_group.h"

enum tr_mix_by { TR_MIX_BY_MNEMONIC, TR_MIX_BY_CLASS, TR_MIX_BY_EXTENSION, TR_MIX_WAYS };

extern const char *const tr_mix_words[TR_MIX_WAYS];

struct tr_code_settings {
    char *annotate, *source_dir; /* or NULL */
    enum tr_mix_by mix_by;
};

static inline struct tr_code_settings *tr_code_settings(const struct tr_options *options)
{
    return tr_options_settings(options, &tr_code_group);
}

#endif
