/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The summary, for the reports that build on it. */
#ifndef TR_SUMMARY_H
#define TR_SUMMARY_H

#include "filter/cell.h"
#include "filter/profile.h"

/* A new object. Every trace gives the same keys, in the same order. NULL on failure. */
json_t *tr_summary_new(const tr_profile *profile, GError **error);
/* As text. `brief` leaves out the machine and the inputs. */
void tr_summary_print(const json_t *summary, bool brief, FILE *file);

#endif
