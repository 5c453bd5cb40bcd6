/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What trrecord --check-clock does, and trfilter must know to explain the result. */
#ifndef COMMON_FAST_CLOCK_H
#define COMMON_FAST_CLOCK_H

/* More than the step between a harness's trials of 2 and 5, so that it cannot pick the same one. */
#define TR_FAST_CLOCK_FACTOR 4

#endif
