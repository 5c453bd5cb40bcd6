/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The reports and exports that look at the code itself. */
#ifndef TR_CODE_VIEWS_H
#define TR_CODE_VIEWS_H

#include "filter/table.h"
#include "filter/views.h"

tr_view_writer tr_report_lines;

#endif
