/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* --export html. The C side gathers data as JSON, and the scripts in page/ draw it. */
#ifndef TR_HTML_H
#define TR_HTML_H

#include "filter/views.h"

tr_view_writer tr_export_html;

#endif
