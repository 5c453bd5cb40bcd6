/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "filter/family.h"

#include "views.h"

static const struct tr_view views[] = {
    { TR_VIEW_REPORT, 0, "lines", "instructions of each source line", tr_report_lines },
    { 0 },
};

const struct tr_family tr_code_family = { .views = views };
