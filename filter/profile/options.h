/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The command line, checked and converted. */
#ifndef FILTER_PROFILE_OPTIONS_H
#define FILTER_PROFILE_OPTIONS_H

#include <stdint.h>

#include "filter/base/failure.h"
#include "filter/names/disassembler.h"
#include "filter/print/output.h"

enum tr_cr3_choice { TR_CR3_AUTO, TR_CR3_ALL, TR_CR3_VALUE };

struct tr_options {
    char *reply; /* the text of --help or --version; nothing below is then meaningful */
    char **traces;
    char *output_path, *elf_path, *old_path; /* or NULL */
    const struct tr_report *report;
    enum tr_format format;
    enum tr_syntax syntax;
    uint64_t top; /* 0 when not given */
    enum tr_cr3_choice cr3_choice;
    uint64_t cr3;
    uint64_t process, thread; /* as shown, so from 1; 0 when not given */
    gboolean partial, verify;
    bool skims; /* only a late part of the trace may be wanted, so the rest need not be read */
    gboolean help, version;
    GHashTable *settings; /* by family */
};

/* Call tr_options_clear() whether or not it succeeds. */
bool tr_options_parse(struct tr_options *options, char **argv, GError **error);
void tr_options_clear(struct tr_options *options);

#endif
