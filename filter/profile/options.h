/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The command line, checked and converted. */
#ifndef FILTER_PROFILE_OPTIONS_H
#define FILTER_PROFILE_OPTIONS_H

#include <stdint.h>

#include "filter/base/failure.h"
#include "filter/names/disassembler.h"
#include "filter/print/cell.h"
#include "filter/print/output.h"
#include "libtrace/include/model.h"

struct tr_tables;

enum tf_cr3_choice { TF_CR3_AUTO, TF_CR3_ALL, TF_CR3_VALUE };

struct tf_options {
    char *reply; /* the text of --help or --version; nothing below is then meaningful */
    char **traces;
    char *output_path, *elf_path, *old_path; /* or NULL */
    const struct tf_report *report;
    const struct tf_report *subject; /* the report whose rows `report` compares or saves; or NULL */
    const struct tf_report *implied_report; /* by an option, for when none is named; or NULL */
    enum tf_format format;
    enum tf_syntax syntax;
    uint64_t top; /* 0 when not given */
    enum tf_cr3_choice cr3_choice;
    uint64_t cr3;
    uint64_t process, thread; /* as shown, so from 1; 0 when not given */
    /* If those number another run's rows, whose partners are meant: its tables. Else NULL. */
    const struct tr_tables *numbering;
    enum tr_mode mode; /* 0 when not given */
    gboolean partial, verify;
    bool skims; /* only a late part of the trace may be wanted, so the rest need not be read */
    uint64_t first_wanted; /* a guess at the first instruction that a walk will show */
    bool selects_by_name;
    /* In a suite of functions, by each name of --function: whether some trace has it. Else NULL. */
    json_t *found_functions;
    GArray *renames; /* struct tf_rename; only for the old side of a diff, and borrowed */
    gboolean help, version;
    GHashTable *settings; /* by report group */
};

/* Call tf_options_clear() whether or not it succeeds. */
bool tf_options_parse(struct tf_options *options, char **argv, GError **error);
void tf_options_clear(struct tf_options *options);

#endif
