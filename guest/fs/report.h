/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Notes what the user is told after the run. */
#ifndef TR_FS_REPORT_H
#define TR_FS_REPORT_H

#include "tree.h"

void tr_report_input(struct tr_fs *fs, const struct tr_node *node);
void tr_report_refusal(struct tr_fs *fs, struct tr_node *node);
/* `error` may be 0. */
void tr_report_failed_write(struct tr_node *node, int error);
/* The entry, which may be NULL, or its node has changed. */
void tr_report_change(struct tr_fs *fs, struct tr_entry *entry);

#endif
