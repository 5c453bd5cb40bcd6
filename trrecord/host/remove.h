/* SPDX-License-Identifier: LGPL-2.1-or-later */
#ifndef TRRECORD_HOST_REMOVE_H
#define TRRECORD_HOST_REMOVE_H

/* Removes a file, or a folder with all that is in it. It follows no link. */
void rec_remove_tree(const char *path);

#endif
