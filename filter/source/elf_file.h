/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* One ELF file on disk: what identifies it, and its code and symbols. */
#ifndef FILTER_SOURCE_ELF_FILE_H
#define FILTER_SOURCE_ELF_FILE_H

#include <gelf.h>
#include <sys/stat.h>

#include "filter/base/failure.h"
#include "libtrace/include/model.h"

typedef struct tr_elf_file {
    char *path;
    GBytes *contents;
    Elf *elf;
    char *build_id; /* hexadecimal, or "" */
    int64_t modified_ns;
    uint8_t bits;
    GArray *segments; /* GElf_Phdr: the loaded ones; none in a file of debug information alone */
} tr_elf_file;

/* NULL on failure. */
tr_elf_file *tr_elf_file_open(const char *path, GError **error);
void tr_elf_file_free(tr_elf_file *file);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(tr_elf_file, tr_elf_file_free)

bool tr_elf_file_has_sha256(const tr_elf_file *file, const char *hex);
/* The bytes loaded at `address`, and how many follow in their segment. NULL when there are none. */
const uint8_t *tr_elf_file_bytes(const tr_elf_file *file, uint64_t address, size_t *nbytes);
bool tr_elf_file_holds(const tr_elf_file *file, const struct tr_insn *insn, uint64_t address);
/* A new array of struct tr_symbol: the functions that have a size. Names point into the file. */
GArray *tr_elf_file_functions(const tr_elf_file *file);

static inline int64_t tr_modified_ns(const struct stat *status)
{
    return (int64_t)((uint64_t)status->st_mtim.tv_sec * 1000000000 + status->st_mtim.tv_nsec);
}

#endif
