/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "filter/profile/report_group.h"

#include "reports.h"

static const struct tf_report reports[] = {
    { TF_KIND_REPORT, TF_REPORT_SHOWS_WARNINGS | TF_REPORT_NO_NAMES, "summary",
      "totals, how the run ended, and what it depended on", tf_report_summary },
    { TF_KIND_REPORT, 0, "insns", "executions of each instruction", tf_report_insns },
    { TF_KIND_REPORT, 0, "blocks", "executions of each basic block", tf_report_blocks },
    { TF_KIND_REPORT, 0, "labels", "times each label was reached", tf_report_labels },
    { TF_KIND_REPORT, TF_REPORT_ALL_PROCESSES | TF_REPORT_NO_NAMES, "spaces",
      "instructions of each process", tf_report_spaces },
    { TF_KIND_REPORT, TF_REPORT_NO_NAMES, "threads", "instructions of each thread",
      tf_report_threads },
    { TF_KIND_REPORT, TF_REPORT_NO_NAMES, "syscalls",
      "the kernel's instructions for each system call and fault", tf_report_syscalls },
    { 0 },
};

static const struct tf_report overview = { .flags = TF_REPORT_SHOWS_WARNINGS,
                                           .name = "overview",
                                           .write = tf_report_overview };

const struct tf_report_group tf_counts_group = { .reports = reports, .overview = &overview };
