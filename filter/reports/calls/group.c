/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "filter/profile/report_group.h"

#include "reports.h"

static const struct tf_report reports[] = {
    { TF_KIND_REPORT, TF_REPORT_NO_COUNTS, "functions",
      "self and inclusive instructions, and calls, of each function", tf_report_functions },
    { TF_KIND_REPORT, TF_REPORT_NO_COUNTS, "calls", "calls from each caller to each callee",
      tf_report_calls },
    { TF_KIND_EXPORT, TF_REPORT_NO_COUNTS, "callgrind",
      "a profile for KCachegrind and callgrind_annotate", tf_export_callgrind },
    { TF_KIND_EXPORT, TF_REPORT_NO_COUNTS | TF_REPORT_BINARY, "pprof", "a profile for pprof",
      tf_export_pprof },
    { TF_KIND_EXPORT, TF_REPORT_NO_COUNTS, "folded", "call stacks for a flame graph",
      tf_export_folded },
    { 0 },
};

const struct tf_report_group tf_calls_group = { .reports = reports };
