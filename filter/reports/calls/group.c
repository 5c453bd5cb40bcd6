/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "filter/profile/report_group.h"

#include "reports.h"

static const struct tr_report reports[] = {
    { TR_KIND_REPORT, TR_REPORT_NO_COUNTS, "functions",
      "self and inclusive instructions, and calls, of each function", tr_report_functions },
    { TR_KIND_REPORT, TR_REPORT_NO_COUNTS, "calls", "calls from each caller to each callee",
      tr_report_calls },
    { TR_KIND_EXPORT, TR_REPORT_NO_COUNTS, "callgrind",
      "a profile for KCachegrind and callgrind_annotate", tr_export_callgrind },
    { TR_KIND_EXPORT, TR_REPORT_NO_COUNTS | TR_REPORT_BINARY, "pprof", "a profile for pprof",
      tr_export_pprof },
    { TR_KIND_EXPORT, TR_REPORT_NO_COUNTS, "folded", "call stacks for a flame graph",
      tr_export_folded },
    { 0 },
};

const struct tr_report_group tr_calls_group = { .reports = reports };
