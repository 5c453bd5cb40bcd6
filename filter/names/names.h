/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What code is called: modules, symbols and the addresses that objdump shows. */
#ifndef FILTER_NAMES_NAMES_H
#define FILTER_NAMES_NAMES_H

#include <glib.h>

#include "common/name_syntax.h"
#include "libtrace/include/marks.h"

struct tf_names;

/* Borrows `tables`. */
struct tf_names *tf_names_new(const struct tr_tables *tables);
void tf_names_free(struct tf_names *names);

/* The symbol that covers an instruction, or TR_NONE. */
uint32_t tf_insn_symbol(const struct tf_names *names, uint32_t insn);
/* Demangled, and kept until tf_names_free(). NULL for TR_NONE. */
const char *tf_names_symbol(struct tf_names *names, uint32_t symbol);
/* Such as "main+0x1a", for the caller to free. NULL when no symbol covers the instruction. */
char *tf_insn_location(struct tf_names *names, uint32_t insn);

/* Points into `path`. NULL when that is NULL or empty. */
const char *tf_base_name(const char *path);
/* The file's base name. NULL for TR_NONE. */
const char *tf_module_name(const struct tr_tables *tables, uint32_t module);
/* By module, for the caller to free: the first module of the same file. */
uint32_t *tf_find_first_modules(const struct tr_tables *tables);

static inline bool tf_symbol_is_slot(const struct tr_symbol *symbol)
{
    return symbol->kind == TR_SYMBOL_STUB && symbol->owner == TR_NONE && !symbol->nbytes &&
           symbol->module != TR_NONE;
}

static inline uint64_t tf_insn_address(const struct tr_tables *tables, const struct tr_insn *insn)
{
    return insn->vaddr - (insn->module == TR_NONE ? 0 : tr_module_at(tables, insn->module)->bias);
}

#endif
