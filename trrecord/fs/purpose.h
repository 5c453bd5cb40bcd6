/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Tells from the guest's requests what it is doing, where that changes what it is shown. */
#ifndef TRRECORD_FS_PURPOSE_H
#define TRRECORD_FS_PURPOSE_H

#include "tree.h"

/* Whether the guest must ask each time that it uses this name. */
bool rec_purpose_watches(const struct rec_fs *fs, const struct rec_node *node);
void rec_purpose_note_lookup(struct rec_fs *fs, uint32_t thread, struct rec_entry *entry);
void rec_purpose_free_lookups(void *lookups);
/* One call goes before the file is opened, and the other after. */
void rec_purpose_begin_open(struct rec_fs *fs, uint32_t thread, const struct rec_node *node,
                            unsigned flags);
void rec_purpose_end_open(struct rec_fs *fs, uint32_t thread, int error);

#endif
