/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Between the files that gather the page's data. page/model.js reads what they add. */
#ifndef FILTER_REPORTS_HTML_PARTS_H
#define FILTER_REPORTS_HTML_PARTS_H

#include "analysis.h"
#include "filter/print/cell.h"
#include "filter/source/listing.h"

/* One trace. */
struct tf_html_side {
    json_t *data; /* all that the page shows of it */
    const tf_profile *profile;
    tf_code_map *map;
    const tf_analysis *analysis;
    tf_lister *lister;
    bool *is_linked;          /* by function: a table's row leads to its listing */
    GHashTable *file_numbers; /* by interned path: its index in `files`, plus 1 */
};

/* Each adds the keys that are named to the side's data. They run in this order. */

/* functions, calls, flame, flameThreshold */
void tf_html_add_calls(struct tf_html_side *side);
/* tables, top */
bool tf_html_add_tables(struct tf_html_side *side, GError **error);
/* files */
void tf_html_add_files(struct tf_html_side *side);
/* listings, texts */
void tf_html_add_listings(struct tf_html_side *side);

/* Gives each row that is about an address or a line a `place`: [function, address]. */
void tf_html_place_rows(struct tf_html_side *side, const json_t *rows);
/* A new [file, number] for a line of `module`'s source, whose text `files` then has; or []. */
json_t *tf_html_quote(struct tf_html_side *side, uint32_t module, struct tf_line line);

/* A new object: from each long name in the whole page's `data` to a short one. */
json_t *tf_html_short_names(json_t *data);

#endif
