/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The reports of what a program marked. */
#ifndef FILTER_REPORTS_MARKS_REPORTS_H
#define FILTER_REPORTS_MARKS_REPORTS_H

#include "filter/print/cell.h"
#include "filter/profile/report.h"

enum tf_ir_grouping { TF_IR_BY_BLOCK, TF_IR_BY_FUNCTION, TF_IR_BY_OPCODE };

struct tf_marks_settings {
    GPtrArray *regions; /* char *; NULL when not given */
    enum tf_ir_grouping ir_by;
    bool has_ir_by;
};

tf_report_writer tf_report_regions, tf_report_events, tf_report_ir, tf_export_chrome;

/* How many LLVM IR instructions are selected. */
bool tf_ir_total(const tf_profile *profile, uint64_t *total, GError **error);

static inline bool tf_mark_is_event(const struct tr_mark *mark)
{
    return mark->type == TR_MARK_EVENT || mark->type == TR_MARK_VALUE ||
           mark->type == TR_MARK_UNSIGNED_VALUE || mark->type == TR_MARK_PROBE;
}

#endif
