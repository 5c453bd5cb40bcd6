/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "filter/profile/report_group.h"

#include "reports.h"

static const struct tr_report reports[] = {
    { TR_KIND_REPORT, TR_REPORT_SHOWS_WARNINGS, "summary",
      "totals, how the run ended, and what it depended on", tr_report_summary },
    { TR_KIND_REPORT, 0, "insns", "executions of each instruction", tr_report_insns },
    { TR_KIND_REPORT, 0, "blocks", "executions of each basic block", tr_report_blocks },
    { TR_KIND_REPORT, 0, "labels", "times each label was reached", tr_report_labels },
    { TR_KIND_REPORT, TR_REPORT_ALL_PROCESSES, "spaces", "instructions of each process",
      tr_report_spaces },
    { TR_KIND_REPORT, 0, "threads", "instructions of each thread", tr_report_threads },
    { 0 },
};

static const struct tr_report overview = { .flags = TR_REPORT_SHOWS_WARNINGS,
                                         .name = "overview",
                                         .write = tr_report_overview };

const struct tr_report_group tr_counts_group = { .reports = reports, .overview = &overview };
