/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * The guest's /etc/ld.so.cache. The loader's search of the host's would cost more or less with each
 * library that is installed, so this one names only the C library, and the loader looks for the
 * rest in its own folders. There, a library from any other configured folder has a link.
 */
#ifndef TRRECORD_FS_LOADER_CACHE_H
#define TRRECORD_FS_LOADER_CACHE_H

#include "own_files.h"

#define REC_LOADER_CACHE_PATH REC_OWN_DIR "/" REC_LOADER_CACHE_NAME

/* A new descriptor, or ENOENT if the host's cache is to serve as it is. */
int rec_loader_cache_open(void);
/* The target of the link at this path, which the host lacks, or NULL. */
const char *rec_loader_cache_link(const char *path);
/* Whether the loader looks in this folder if it exists. Then it does, whatever is installed. */
bool rec_loader_cache_adds_folder(const char *path);
/* From now on the host's cache serves, for a program that asks what is installed. */
void rec_loader_cache_show_all(void);
void rec_loader_cache_forget(void);

#endif
