/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The files on disk that are the very build of a module that was recorded. */
#ifndef FILTER_SOURCE_BUILD_H
#define FILTER_SOURCE_BUILD_H

#include "debug_info.h"
#include "filter/profile/profile.h"

struct tf_build {
    const tf_elf_file *code;    /* or NULL */
    const tf_elf_file *symbols; /* the fullest symbol table at hand; NULL only if all else is */
    struct tf_debug_info *debug_info; /* or NULL */
    char *problem;                    /* why no file was accepted, or NULL */
    GPtrArray *files;
};

struct tf_build *tf_build_find(const tf_profile *profile, uint32_t module);
void tf_build_free(struct tf_build *build);

#endif
