/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Notes what the user is told after the run. */
#ifndef TRRECORD_FS_REPORT_H
#define TRRECORD_FS_REPORT_H

#include "tree.h"

void rec_report_input(struct rec_fs *fs, const struct rec_node *node);
void rec_report_refusal(struct rec_fs *fs, struct rec_node *node);
/* `error` may be 0. */
void rec_report_failed_write(struct rec_node *node, int error);
/* The entry, which may be NULL, or its node has changed. */
void rec_report_change(struct rec_fs *fs, struct rec_entry *entry);

#endif
