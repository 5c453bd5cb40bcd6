/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The regions that Callgrind's client requests make. Only regions.c uses it. */
#ifndef FILTER_REPORTS_MARKS_CLIENT_REQUESTS_H
#define FILTER_REPORTS_MARKS_CLIENT_REQUESTS_H

#include "regions.h"

/* Adds those regions, and fills in the requests of each process. */
bool tf_regions_add_callgrind(tf_regions *regions, const tf_profile *profile, GError **error);

#endif
