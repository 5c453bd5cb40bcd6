/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The views of what a program marked. */
#ifndef FILTER_REPORTS_MARKS_REPORTS_H
#define FILTER_REPORTS_MARKS_REPORTS_H

#include "filter/print/cell.h"
#include "filter/profile/report.h"

enum tr_ir_grouping { TR_IR_BY_BLOCK, TR_IR_BY_FUNCTION, TR_IR_BY_OPCODE };

struct tr_marks_settings {
    GPtrArray *regions; /* char *; NULL when not given */
    enum tr_ir_grouping ir_by;
    bool has_ir_by;
};

tr_report_writer tr_report_regions, tr_report_events, tr_report_ir, tr_export_chrome;

/* How many LLVM IR instructions are selected. */
bool tr_ir_total(const tr_profile *profile, uint64_t *total, GError **error);

static inline bool tr_mark_is_event(const struct tr_mark *mark)
{
    return mark->type == TR_MARK_EVENT || mark->type == TR_MARK_VALUE ||
           mark->type == TR_MARK_UNSIGNED_VALUE;
}

#endif
