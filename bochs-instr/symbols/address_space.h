/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Where a process's code comes from, and so its names and whether it is in range. */
#ifndef INSTR_SYMBOLS_ADDRESS_SPACE_H
#define INSTR_SYMBOLS_ADDRESS_SPACE_H

#include "binary.h"
#include "common/code_location.h"
#include "libtrace/write/writer.h"

/* What all layouts share: the ranges, and the modules and symbols written so far. */
struct tb_catalog;
/* One process's executable mappings. */
struct tb_layout;

/* Borrows `writer`, and `ranges`: strings that common/range.h accepts. */
struct tb_catalog *tb_catalog_new(struct tr_writer *writer, const GPtrArray *ranges);
void tb_catalog_free(struct tb_catalog *catalog);
const char *tb_catalog_unused_range(const struct tb_catalog *catalog);

/* A copy of `parent`, or empty when that is NULL. */
struct tb_layout *tb_layout_new(struct tb_catalog *catalog, const struct tb_layout *parent);
void tb_layout_free(struct tb_layout *layout);

/* As tb_recorder_map(). Returns whether any address now means something else. */
bool tb_layout_map(struct tb_layout *layout, uint64_t vaddr, uint64_t nbytes,
                   const struct tb_binary *file, uint64_t offset);
/* "" until a file is mapped. */
const char *tb_layout_program(const struct tb_layout *layout);

/* False when `insn->vaddr` is out of range. Otherwise fills in the module and symbol. */
bool tb_layout_locate(struct tb_layout *layout, struct tr_insn *insn);
/* For any address, logged or not. It leaves no mark on the trace. */
void tb_layout_describe(const struct tb_layout *layout, uint64_t vaddr,
                        struct tr_code_place *place);

#endif
