/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* One function for each row of views.c, and what they share. */
#ifndef TR_REPORTS_H
#define TR_REPORTS_H

#include "filter/table.h"
#include "filter/views.h"

tr_view_writer tr_report_overview;
tr_view_writer tr_report_summary;
tr_view_writer tr_report_insns;
tr_view_writer tr_report_blocks;
tr_view_writer tr_report_labels;
tr_view_writer tr_report_spaces;
tr_view_writer tr_report_threads;

#endif
