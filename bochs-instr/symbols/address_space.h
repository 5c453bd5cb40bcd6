/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Where a process's code comes from, and so its names and whether it is in range. */
#ifndef BOCHS_INSTR_SYMBOLS_ADDRESS_SPACE_H
#define BOCHS_INSTR_SYMBOLS_ADDRESS_SPACE_H

#include "binary.h"
#include "common/code_location.h"
#include "libtrace/write/writer.h"

/* What all address spaces share: the ranges, and the modules and symbols written so far. */
struct tb_symbolizer;
/* One process's executable mappings. */
struct tb_address_space;

/* Borrows `writer`, and `ranges`: strings that common/range.h accepts. */
struct tb_symbolizer *tb_symbolizer_new(struct tr_writer *writer, const GPtrArray *ranges);
void tb_symbolizer_free(struct tb_symbolizer *symbolizer);
const char *tb_symbolizer_unused_range(const struct tb_symbolizer *symbolizer);

/* A copy of `parent`, or empty when that is NULL. */
struct tb_address_space *tb_address_space_new(struct tb_symbolizer *symbolizer,
                                              const struct tb_address_space *parent);
/* All its code is logged. */
void tb_address_space_ignore_ranges(struct tb_address_space *space);
void tb_address_space_free(struct tb_address_space *space);

/* As tb_recorder_map() and tb_recorder_move(). They return whether any address now means something
 * else. */
bool tb_address_space_map(struct tb_address_space *space, uint64_t vaddr, uint64_t nbytes,
                          const struct tb_binary *file, uint64_t offset);
bool tb_address_space_move(struct tb_address_space *space, const struct tb_move *move);
/* "" until a file is mapped. */
const char *tb_address_space_program(const struct tb_address_space *space);

/* What is mapped at an address. `file` is NULL for anonymous memory. */
struct tb_mapped {
    const struct tb_binary *file;
    uint64_t bias;
    bool is_program;
};

struct tb_mapped tb_address_space_at(const struct tb_address_space *space, uint64_t vaddr);

/* False when `insn->vaddr` is out of range. Otherwise fills in the module and symbol. */
bool tb_address_space_identify_insn(struct tb_address_space *space, struct tr_insn *insn);
bool tb_address_space_starts_function(const struct tb_address_space *space, uint64_t vaddr);
/* For any address, logged or not. It adds nothing to the trace. */
void tb_address_space_describe(const struct tb_address_space *space, uint64_t vaddr,
                               struct tr_code_location *location);

#endif
