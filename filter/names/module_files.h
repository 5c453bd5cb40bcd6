/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Finds the files that are the very build of a module that was recorded, or its debug files. */
#ifndef FILTER_NAMES_MODULE_FILES_H
#define FILTER_NAMES_MODULE_FILES_H

#include "elf_file.h"
#include "libtrace/include/marks.h"

/* Where the system's packages keep their debug files. */
#define TF_DEBUG_ROOT "/usr/lib/debug"

struct tf_file_search {
    const struct tr_tables *tables;
    const char *trace_path;
    const char *elf_path;    /* of --elf, or NULL */
    uint32_t *first_modules; /* as tf_find_first_modules() gives them */
    /* A list of each file's instructions, which TR_NONE ends. By first module, and by instruction.
     */
    uint32_t *first_insns, *next_insns;
};

/* Borrows its arguments. */
struct tf_file_search *tf_file_search_new(const struct tr_tables *tables, const char *trace_path,
                                          const char *elf_path);
void tf_file_search_free(struct tf_file_search *search);

/* Takes `file`. Returns whether the debug information that is wanted has now been found. */
typedef bool tf_file_taker(tf_elf_file *file, void *data);

/*
 * Offers files until one has had the module's code and `take` is content. Asks debuginfod last, if
 * the user has set it up. Returns NULL, or for the caller to free the path of another build that
 * lay where this one was looked for.
 */
char *tf_module_files_find(const struct tf_file_search *search, uint32_t module,
                           tf_file_taker *take, void *data);

/* Whether tf_module_files_find() takes the file of --elf for that module. */
bool tf_module_files_use_elf_option(const struct tf_file_search *search, uint32_t module);

#endif
