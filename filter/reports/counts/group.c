/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "filter/profile/report_group.h"

#include "reports.h"

static const struct tr_view views[] = {
    { TR_VIEW_REPORT, TR_VIEW_SHOWS_CAVEATS, "summary",
      "totals, how the run ended, and what it depended on", tr_report_summary },
    { TR_VIEW_REPORT, 0, "insns", "executions of each instruction", tr_report_insns },
    { TR_VIEW_REPORT, 0, "blocks", "executions of each basic block", tr_report_blocks },
    { TR_VIEW_REPORT, 0, "labels", "times each label was reached", tr_report_labels },
    { TR_VIEW_REPORT, TR_VIEW_ALL_SPACES, "spaces", "instructions of each process",
      tr_report_spaces },
    { TR_VIEW_REPORT, 0, "threads", "instructions of each thread", tr_report_threads },
    { 0 },
};

static const struct tr_view overview = { .flags = TR_VIEW_SHOWS_CAVEATS,
                                         .name = "overview",
                                         .write = tr_report_overview };

const struct tr_family tr_basic_family = { .views = views, .overview = &overview };
