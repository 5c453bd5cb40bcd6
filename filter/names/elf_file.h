/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* One ELF file on disk: what identifies it, and its code and symbols. */
#ifndef FILTER_NAMES_ELF_FILE_H
#define FILTER_NAMES_ELF_FILE_H

#include <gelf.h>
#include <sys/stat.h>

#include "filter/base/failure.h"
#include "libtrace/include/model.h"

typedef struct tf_elf_file {
    char *path;
    GBytes *contents;
    Elf *elf;
    char *build_id; /* hexadecimal, or "" */
    int64_t modified_ns;
    uint8_t bits;
    bool is_fetched;  /* from debuginfod */
    GArray *segments; /* GElf_Phdr: the loaded ones; none in a file of debug information alone */
} tf_elf_file;

/* NULL on failure. */
tf_elf_file *tf_elf_file_open(const char *path, GError **error);
/* The compressed symbol table in its .gnu_debugdata, as a file of its own. NULL without one. */
tf_elf_file *tf_elf_file_mini_debug_info(const tf_elf_file *file);
void tf_elf_file_free(tf_elf_file *file);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(tf_elf_file, tf_elf_file_free)

bool tf_elf_file_has_sha256(const tf_elf_file *file, const char *hex);
/* The bytes loaded at `address`, and how many follow in their segment. NULL when there are none. */
const uint8_t *tf_elf_file_bytes(const tf_elf_file *file, uint64_t address, size_t *nbytes);
bool tf_elf_file_holds(const tf_elf_file *file, const struct tr_insn *insn, uint64_t address);
/* A new array of struct tr_symbol: the functions that have a size. Names point into the file. */
GArray *tf_elf_file_functions(const tf_elf_file *file);

static inline int64_t tf_modified_ns(const struct stat *status)
{
    return (int64_t)((uint64_t)status->st_mtim.tv_sec * 1000000000 + status->st_mtim.tv_nsec);
}

#endif
