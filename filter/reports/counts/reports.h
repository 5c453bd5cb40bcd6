/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The reports that need only counts. Each has a row in group.c. */
#ifndef FILTER_REPORTS_COUNTS_REPORTS_H
#define FILTER_REPORTS_COUNTS_REPORTS_H

#include "filter/print/table.h"
#include "filter/profile/report.h"

tf_report_writer tf_report_overview;
tf_report_writer tf_report_summary;
tf_report_writer tf_report_insns;
tf_report_writer tf_report_blocks;
tf_report_writer tf_report_labels;
tf_report_writer tf_report_spaces;
tf_report_writer tf_report_threads;
tf_report_writer tf_report_syscalls;

#endif
