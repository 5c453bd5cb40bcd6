/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The options of the reports that look at code. */
#ifndef FILTER_SOURCE_SETTINGS_H
#define FILTER_SOURCE_SETTINGS_H

#include "filter/profile/report_group.h"

enum tf_mix_by { TF_MIX_BY_MNEMONIC, TF_MIX_BY_CLASS, TF_MIX_BY_EXTENSION, TF_MIX_WAYS };

extern const char *const tf_mix_words[TF_MIX_WAYS];

struct tf_code_settings {
    char *annotate, *source_dir; /* or NULL */
    enum tf_mix_by mix_by;
};

static inline struct tf_code_settings *tf_code_settings(const struct tf_options *options)
{
    return tf_options_settings(options, &tf_code_group);
}

#endif
