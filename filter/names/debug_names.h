/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Names from debug files, for the code that a trace leaves nameless. */
#ifndef FILTER_NAMES_DEBUG_NAMES_H
#define FILTER_NAMES_DEBUG_NAMES_H

#include "module_files.h"

struct tf_debug_names {
    /* The base names of modules that had nameless code. */
    GHashTable *named;    /* a set: a debug file named some of it */
    GHashTable *stripped; /* none did; to NULL, or the path of a file that is another build */
    GStringChunk *texts;  /* of the symbols that were added */
};

/*
 * Adds to the search's tables the symbols that recording the unstripped files would have given.
 * A trace of format 1 `lacks_ifuncs`: the names that their routines answer to.
 */
struct tf_debug_names *tf_debug_names_add(const struct tf_file_search *search, bool lacks_ifuncs);
void tf_debug_names_free(struct tf_debug_names *names);

#endif
