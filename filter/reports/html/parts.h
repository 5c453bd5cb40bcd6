/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Each adds keys to `side`, the object that holds all that the page shows of one trace. */
#ifndef FILTER_REPORTS_HTML_PARTS_H
#define FILTER_REPORTS_HTML_PARTS_H

#include "analysis.h"
#include "filter/print/cell.h"

/* functions, calls, flame */
void tf_html_add_calls(json_t *side, const tf_profile *profile, const tf_analysis *analysis);
/* listings, sources */
void tf_html_add_code(json_t *side, tf_code_map *map, const tf_flow *flow);
/* tables */
bool tf_html_add_tables(json_t *side, tf_code_map *map, GError **error);

/* Unlike those, a new object: from each long name in the whole page's `data` to a short one. */
json_t *tf_html_short_names(json_t *data);

#endif
