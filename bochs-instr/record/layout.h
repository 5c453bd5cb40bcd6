/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Where a process's code comes from, and so its names and whether it is in range. */
#ifndef TR_RECORD_LAYOUT_H
#define TR_RECORD_LAYOUT_H

#include "binary.h"
#include "bochs-instr/channel.h"
#include "bochs-instr/trace/writer.h"

/* What all layouts share: the ranges, and the modules and symbols written so far. */
struct tr_catalog;
/* One process's executable mappings. */
struct tr_layout;

/* Borrows `writer`, and `ranges`: strings that common/range.h accepts. */
struct tr_catalog *tr_catalog_new(struct tr_writer *writer, const GPtrArray *ranges);
void tr_catalog_free(struct tr_catalog *catalog);
const char *tr_catalog_unused_range(const struct tr_catalog *catalog);

/* A copy of `parent`, or empty when that is NULL. */
struct tr_layout *tr_layout_new(struct tr_catalog *catalog, const struct tr_layout *parent);
void tr_layout_free(struct tr_layout *layout);

/* As tr_recorder_map(). Returns whether any address now means something else. */
bool tr_layout_map(struct tr_layout *layout, uint64_t vaddr, uint64_t nbytes,
                   const struct tr_binary *file, uint64_t offset);
/* "" until a file is mapped. */
const char *tr_layout_program(const struct tr_layout *layout);

/* False when `insn->vaddr` is out of range. Otherwise fills in the module and symbol. */
bool tr_layout_locate(struct tr_layout *layout, struct tr_insn *insn);
/* For any address, logged or not. It leaves no mark on the trace. */
void tr_layout_describe(const struct tr_layout *layout, uint64_t vaddr,
                        struct tr_code_place *place);

#endif
