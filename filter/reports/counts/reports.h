/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* One function for each row of views.c, and what they share. */
#ifndef FILTER_REPORTS_COUNTS_REPORTS_H
#define FILTER_REPORTS_COUNTS_REPORTS_H

#include "filter/print/table.h"
#include "filter/profile/report.h"

tr_report_writer tr_report_overview;
tr_report_writer tr_report_summary;
tr_report_writer tr_report_insns;
tr_report_writer tr_report_blocks;
tr_report_writer tr_report_labels;
tr_report_writer tr_report_spaces;
tr_report_writer tr_report_threads;

#endif
