/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The reports and exports that rest on call stacks. */
#ifndef TR_CALLS_VIEWS_H
#define TR_CALLS_VIEWS_H

#include "filter/views.h"

tr_view_writer tr_report_functions;
tr_view_writer tr_report_calls;
tr_view_writer tr_export_callgrind;
tr_view_writer tr_export_pprof;
tr_view_writer tr_export_folded;

#endif
