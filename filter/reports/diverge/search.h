/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Finds the first instruction at which a thread and its partner differ. */
#ifndef FILTER_REPORTS_DIVERGE_SEARCH_H
#define FILTER_REPORTS_DIVERGE_SEARCH_H

#include "lockstep.h"

/* Of several threads' differences, it finds the one that the new run reaches first. */
bool tf_divergence_find(const tf_sides *sides, struct tf_divergence *divergence, GError **error);

#endif
