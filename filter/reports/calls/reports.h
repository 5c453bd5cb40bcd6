/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The reports and exports that rest on call stacks. */
#ifndef FILTER_REPORTS_CALLS_REPORTS_H
#define FILTER_REPORTS_CALLS_REPORTS_H

#include "filter/profile/report.h"

tr_report_writer tr_report_functions;
tr_report_writer tr_report_calls;
tr_report_writer tr_export_callgrind;
tr_report_writer tr_export_pprof;
tr_report_writer tr_export_folded;

#endif
